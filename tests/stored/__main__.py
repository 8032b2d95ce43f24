"""`python -m tests.stored NAME` keeps what this release stores as NAME.tar.xz, for later releases to open."""

import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.installation import Installation
from tests.support.scoring import judge_answers
from tests.support.services import Service

KEY = "the key of the stored data, which guards nothing"
FILL = """
from decimal import Decimal
from django.test import Client
from evaluations.calls import recordings, deliveries, inboxes, receiving
from evaluations.storage import audio_files
from evaluations.alerts import notifying
from evaluations.review import scenario_from_call
from evaluations.scoring import regrades, scoring
from evaluations.storage import tallying
from evaluations.authoring.authoring import Author
from evaluations.audio.stored import Audio
from scenarios_app import vault
team, user = Team.objects.get(), User.objects.get()
call, author = Call.objects.filter(kind="production", verdict="failed").first(), Author(team, user, 3)
agent, ours = call.agent, {"team": team}
inboxes.set_up_inbox(author, agent, "retell", "a stored key")
for body in (call.evidence.document.encode(), b'{"events": ['):
    receiving.receive(agent, "Your own code", body)
deliveries.digest_deliveries()
regrades.start(team, regrades.plan(team, Call.objects.filter(pk=call.pk), []), user, batched=False)
scoring.score_regrades()
scenario = scenario_from_call.scenario_from(author, call)[0]
recordings.attach_if_missing(call, Audio(b"a recording", 1000, [[1], [1]]))
take = audio_files.save_file(team.pk, b"a take", "flac")
Take.objects.create(**ours, scenario=scenario, speaker="A", file=take, duration_ms=1)
notifying.save_channel(Channel(**ours, name="Hook"), "http://127.0.0.1:1/alerts", [agent])
Price.objects.create(**ours, model="our-model", input=Decimal("1.5"), output=3)
Review.objects.create(**ours, call=call, fault="grader", graded_as="failed", correction="passed", why="Made by a test.")
Comment.objects.create(**ours, call=call, author="demo", text="Made by a test.")
rubric = Metric.objects.filter(kind="judge").first()
RubricLabel.objects.create(**ours, metric=rubric, call=call, reviewer="a test", mark=1)
token = ApiToken(**ours, name="CI")
token.mint(), token.save()
Team.objects.update(time_zone="Europe/Madrid", claims="está reservado", mask_patterns="POL-[0-9]+")
receiving.receive(agent, "Your own code", b'{"id": "waiting", "events": []}')
tallying.catch_up(Team.objects.get(), 60)
"""


def main(name):
    judge = Service(judge_answers())
    variables = {"VOICEPROOF_SECRET_KEY": KEY, "ANTHROPIC_BASE_URL": judge.url, "ANTHROPIC_API_KEY": "none"}
    with tempfile.TemporaryDirectory() as folder, closing(Installation(folder, **variables)) as here:
        demo = here.portal("demo", "--days", 2)
        here.wait_until_idle()
        demo.terminate()
        demo.wait()
        here.python(FILL)
        here.run("backup", "backup")
        shutil.make_archive(str(Path(__file__).with_name(name)), "xztar", Path(folder, "backup"))


if __name__ == "__main__":
    main(sys.argv[1])
