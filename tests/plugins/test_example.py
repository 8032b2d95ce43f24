"""The example package of docs/plugins.md, built, installed and used."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import programs
from tests.support.installation import ROOT

EXAMPLE = ROOT / "docs/examples/plugin"
LINES = [{"who": "guest", "words": "Are you open?"}, {"who": "bot", "words": "Yes, we are open until ten."}]
CALL = {"acme_call_id": "a-1", "state": "ended", "lines": LINES}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """uv has the example's build backend inside it, so this needs no network."""
    folder = tmp_path_factory.mktemp("packages")
    alone = ["--offline", "--no-index", "--no-cache", "--no-config"]
    subprocess.run(
        [programs.uv(), "pip", "install", *alone, "--python", sys.executable, "--target", folder, EXAMPLE], check=True
    )
    return folder


@pytest.fixture
def installed(local, packages):
    local.env["PYTHONPATH"] = str(packages)
    return local


def scenario(installation, max_words):
    expected = {"checks": [{"kind": "short_turns", "max_words": max_words}]}
    return installation.file(
        "scenario.json", {"id": "hours", "input": {"turns": ["Are you open?"]}, "expected": expected}
    )


def test_the_command_reads_its_calls_and_grades_them_by_its_check(installed):
    brief = CALL | {"acme_call_id": "a-2", "lines": [LINES[0], {"who": "bot", "words": "Yes."}]}
    cut_off = CALL | {"acme_call_id": "a-3", "lines": LINES[:1], "error": "The line dropped."}
    calls = installed.file("calls.json", [CALL, brief, cut_off, CALL | {"state": "ringing"}])
    report = json.loads(installed.run("grade", calls, "--scenario", scenario(installed, 3), "--json").stdout)
    verdicts = {call["id"]: call["verdict"] for call in report["calls"]}
    assert verdicts == {"a-1": "failed", "a-2": "passed", "a-3": "inconclusive"}


def test_the_command_plays_an_agent_through_its_connector(installed, serve):
    acme = serve(lambda _: {"words": "Yes, until ten."})
    agent = {"name": "Desk", "connector": "acme", "url": acme.url, "flow": "night", "backend": "restaurant"}
    installed.env["ACME_KEY"] = "sesame"
    agent_file = installed.file("agent.json", agent | {"api_key_env": "ACME_KEY"})
    done = installed.run("run", scenario(installed, 10), "--agent", agent_file, "--repeats", 1, "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["passed"] == 1
    assert (acme.bodies[0]["flow"], acme.bodies[0]["words"]) == ("night", "Are you open?")
    assert acme.requests[0].headers["authorization"] == "Bearer sesame"


def test_the_portal_offers_all_three_and_still_opens_once_they_are_removed(installed):
    def visit(name):
        visits = f"__import__('runpy').run_path({str(Path(__file__).with_name('portal_visits.py'))!r})"
        return installed.python(f"print(json.dumps({visits}[{name!r}]({CALL!r})))")

    assert visit("with_the_plug_in") == [401, 200, 200]
    del installed.env["PYTHONPATH"]
    assert visit("without_it") == 503


def test_the_manual_quotes_the_example_as_it_is():
    files = "".join(path.read_text() for path in [EXAMPLE / "pyproject.toml", *EXAMPLE.rglob("*.py")])
    quoted = re.findall(r"```(?:python|toml)\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
    assert quoted
    assert [block for block in quoted if block not in files] == []
