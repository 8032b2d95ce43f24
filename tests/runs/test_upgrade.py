"""What an earlier release stored opens whole after an upgrade."""

import json
import sqlite3

from tests.support.calls import scenario_file
from tests.support.services import http_agent

PAGES = """
from django.test import Client
from portal import startup
startup.start()
client = Client(HTTP_HOST="localhost")
client.force_login(Membership.objects.create(team=Team.objects.get(), user=User.objects.create(username="u")).user)
pages = [client.get(f"/evaluations/{kind}/1/change/").status_code for kind in ("run", "call", "agent")]
print(json.dumps([pages, Run.objects.get().stages, RunItem.objects.get().disfluency, Call.objects.get().verdict]))
"""


def test_a_run_from_before_voice_opens_and_gains_its_disfluencies(local, serve):
    scenario = scenario_file()
    scenario["input"]["disfluency"] = ["self_correction", "filler"]
    agent = {"name": "A", "connector": "http", "url": serve(http_agent()).url, "backend": "restaurant"}
    local.run("run", local.file("s.json", scenario), "--agent", local.file("a.json", agent), "--repeats", 1)
    assert local.run("manage", "migrate", "evaluations", "0002").returncode == 0
    with sqlite3.connect(local.folder / "home/voiceproof.sqlite3") as database:
        assert "stage" not in json.dumps(database.execute("PRAGMA table_info(evaluations_call)").fetchall())
    assert local.python(PAGES) == [[200] * 3, [], "filler self_correction", "passed"]
