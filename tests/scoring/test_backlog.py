"""A worker that falls behind starts a helper, which scores on several cores."""

import subprocess
import sys

import psutil

from evaluations.calls import intake
from evaluations.calls.arrivals import Arrival
from evaluations.core.chunks import FEWEST_TO_SHARE
from evaluations.jobs.helper import Helper
from evaluations.models import Call
from evaluations.scoring import scoring
from evaluations.scoring.scorecards import live_scorecard
from portal import launcher
from scenarios_app.models import Team
from tests.support.masking import talk
from tests.support.scoring import binary, judge_answers

MANY_CALLS = f"""
from evaluations.calls import arrivals, intake
from evaluations.connectors.agent import AgentSpec
from evaluations.core.call import CallRecord
from evaluations.grading.scorecard import Scorecard
from evaluations.scoring import scorecards
from scenarios_app import publishing, teams
team = teams.team_named(None)
agent = publishing.freeze(Agent, team, AgentSpec(name="Line")).owner
card = Scorecard.model_validate({{"agent": {{"metrics": [{{"name": "Hello", "kind": "said", "text": "hello"}}]}}}})
events = [{{"type": "speech", "speaker": "agent", "text": "Hello."}}]
calls = (CallRecord.model_validate({{"id": str(number), "events": events}}) for number in range({FEWEST_TO_SHARE}))
intake.take_in(agent, list(arrivals.arrivals_of(calls)), scorecards.freeze(team, card))
"""
PASSED_AND_GRADINGS = "[Call.objects.filter(verdict='passed').count(), Grading.objects.count()]"


def test_a_helper_scores_each_waiting_call_once_and_ends_with_its_worker(local):
    local.python(MANY_CALLS)
    worker = local.spawn("worker")
    assert local.wait_until(f"not GradingTask.objects.exists() and {PASSED_AND_GRADINGS}") == [FEWEST_TO_SHARE] * 2
    helpers = psutil.Process(worker.pid).children(recursive=True)
    assert {each.cmdline()[-1] for each in helpers} == {"--as-helper"}
    worker.terminate()
    assert worker.wait() == 0
    assert not any(each.is_running() for each in helpers)
    assert worker.log.read_text() == ""


def test_a_helper_is_started_when_needed_and_not_again_at_once_if_it_fails():
    started, needs = [], [False, True, True]
    helper = Helper(is_needed=lambda: needs.pop(0))

    def start():
        started.append(
            subprocess.Popen([sys.executable, "-Sc", "raise SystemExit(int(input()))"], stdin=subprocess.PIPE)
        )
        return started[-1]

    assert not helper.takes_over()
    with helper.allowed(start, launcher.end):
        assert [helper.takes_over() for _ in range(3)] == [False, True, True]
        started[0].communicate(b"0")
        assert helper.takes_over()
        started[1].communicate(b"1")
        assert not helper.takes_over()
    assert len(started) == 2


def test_a_pattern_that_is_added_while_a_call_waits_is_hidden_from_the_judge(line, anthropic):
    line.use(binary("Polite"))
    anthropic.answer = judge_answers()
    intake.take_in(line, [Arrival(talk("It is POL-77.", ">It is booked."))], live_scorecard(line))
    Team.objects.update(mask_patterns=r"POL-\d+")
    scoring.score_new_calls()
    assert Call.objects.get().verdict == "passed"
    assert "It is booked." in str(anthropic.bodies)
    assert "POL-77" not in str(anthropic.bodies)
