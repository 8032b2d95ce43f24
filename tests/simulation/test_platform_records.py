"""A session whose agent runs its tools on a platform, which tells of them only after the call."""

import asyncio
from decimal import Decimal

import pytest

from evaluations.connectors.agent import AgentSpec
from evaluations.simulation.plan import Plan, Task
from evaluations.simulation.trial_runner import TrialRunner
from scenarios_app.spec.fit import NO_BACKEND
from tests.support.calls import scenario
from tests.support.telephone import happenings
from voiceproof.plugins import (
    AgentReply,
    ConnectorSettings,
    Outage,
    PlatformRecord,
    RecordedTool,
    TextConnector,
    TextSession,
)

REQUIRED = {"tools_required": [{"name": "book_slot"}]}
FORBIDDEN = {"forbidden": [{"tool": "cancel_slot"}]}
NO_EARLY_CLAIM = {"forbidden": [{"rule": "spoken_confirmation_before_tool_success"}]}
BOOKED = RecordedTool("book_slot", {}, ok=True)


class PlatformSession(TextSession):
    def __init__(self, connector, link):
        self.connector, self.report = connector, link.report

    def hear(self, text):
        pass

    def learn(self, answers):
        pass

    async def reply(self, on_text):
        for name in self.connector.reported:
            self.report.tool_called("a", name, {})
            self.report.tool_returned("a", ok=True)
        self.asked_ms = self.report.now_ms()
        await asyncio.sleep(0.01)
        return AgentReply("You're booked.")

    async def close(self):
        self.connector.closed = True

    async def platform_record(self):
        assert self.connector.closed
        return self.connector.record(self)


class Platform(TextConnector):
    def __init__(self, record, own_tools="recorded", reported=()):
        super().__init__(ConnectorSettings())
        self.record, self.own_tools, self.reported, self.closed = record, own_tools, reported, False

    def open(self, brief, link):
        return PlatformSession(self, link)


def played(expected, *arguments, **more):
    async def play():
        async with TrialRunner(Plan(AgentSpec(name="Platform")), Platform(*arguments, **more)) as runner:
            return await runner.play(1, Task(scenario(expected, input={"turns": ["Book me in."]}), NO_BACKEND), "")

    return asyncio.run(play())


def unavailable(_):
    raise Outage("It answered 503.", "lost")


def test_the_record_adds_tools_the_cost_and_the_id():
    attempt = played(REQUIRED, lambda _: PlatformRecord("call_7", Decimal("0.12"), [BOOKED]))
    assert (attempt.grade.verdict, attempt.call.metadata) == ("passed", {"platform_call_id": "call_7"})
    assert (attempt.grade.cost_usd, attempt.grade.cost_complete) == (Decimal("0.12"), True)


@pytest.mark.parametrize("expected", [REQUIRED, FORBIDDEN, NO_EARLY_CLAIM])
@pytest.mark.parametrize(
    ("record", "own_tools"),
    [
        (unavailable, "recorded"),
        (lambda _: PlatformRecord("call_7"), "recorded"),
        (lambda _: None, "recorded"),
        (lambda _: None, "unseen"),
    ],
)
def test_missing_evidence_leaves_tool_checks_undecided(expected, record, own_tools):
    attempt = played(expected, record, own_tools)
    assert (attempt.grade.verdict, attempt.grade.cost_complete) == ("inconclusive", False)


def test_a_missing_record_leaves_the_words_to_be_graded():
    assert played({"spoken_confirmation": {"must_mention": ["booked"]}}, unavailable).grade.verdict == "passed"


@pytest.mark.parametrize(("expected", "verdict"), [(REQUIRED, "failed"), (FORBIDDEN, "passed")])
def test_a_record_with_no_tools_in_it_is_evidence(expected, verdict):
    assert played(expected, lambda _: PlatformRecord(tools=[])).grade.verdict == verdict


@pytest.mark.parametrize(
    ("after_ms", "lag_ms", "verdict"), [(0, 0, "passed"), (600_000, 0, "failed"), (600_000, 700_000, "inconclusive")]
)
def test_a_claim_is_held_against_the_records_times(after_ms, lag_ms, verdict):
    def record(session):
        times = {"called_ms": session.asked_ms, "returned_ms": session.asked_ms + after_ms}
        return PlatformRecord(tools=[RecordedTool("book_slot", {}, ok=True, **times)], lag_ms=lag_ms)

    assert played(NO_EARLY_CLAIM, record).grade.verdict == verdict


def test_a_claim_is_undecided_when_the_record_has_no_times():
    assert played(NO_EARLY_CLAIM, lambda _: PlatformRecord(tools=[BOOKED])).grade.verdict == "inconclusive"


def test_a_tool_that_was_reported_as_it_ran_is_not_added_again():
    attempt = played(NO_EARLY_CLAIM, lambda _: PlatformRecord(tools=[BOOKED]), reported=["book_slot"])
    assert happenings(attempt.call)[1:] == ["calls book_slot", "agent: You're booked."]
    assert attempt.grade.verdict == "passed"
