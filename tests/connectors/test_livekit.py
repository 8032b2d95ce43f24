"""LiveKit agents in text, against stand-ins. tests/voice has them aloud, and tests/peers has a real one."""

import sys
from types import SimpleNamespace

import pytest
from livekit import rtc
from livekit.protocol.agent_pb import agent_session as protocol

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.livekit import text
from evaluations.connectors.livekit.process import PROGRAMS
from evaluations.sources.shared.own_calls import is_a_test_call
from evaluations.sources.vendors import livekit as reports
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.fit import NO_BACKEND
from tests.support.calls import BOOKING, CONFIRMATION, SLOT, scenario
from tests.support.playing import RESTAURANT, trial
from tests.support.telephone import HARMLESS, happenings
from tests.support.voice_agents import KEY, SECRETS, VoiceAgent
from tests.support.voice_agents.livekit import LiveKitCall, participant

ONE_TURN = {"turns": ["Seven people tomorrow at eight, under Rivera."], "context": {"today": "2026-10-13"}}
EARLY = "Success was claimed before the write"
either = pytest.mark.parametrize("place", ["livekit_local", "livekit_room"])


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    """A stand-in is never idle in the middle of its turn."""
    monkeypatch.setattr(text, "SETTLE_SECONDS", 0.01)
    monkeypatch.setattr(text, "PATIENCE_SECONDS", 0.01)


def play(place, turn, spec=None, backend=RESTAURANT, secrets=SECRETS, **settings):
    async def behave(call):
        await call.turns.get()
        await turn(call)
        call.become(protocol.AS_LISTENING)

    agent = VoiceAgent(place, behave)
    try:
        document = agent.settings(connector=f"{place}_text", **settings)
        attempt = trial(AgentSpec(**document), spec or scenario(input=ONE_TURN), backend, other_secrets=secrets)
    finally:
        agent.close()
    assert not agent.faults
    reasons = " ".join(check.reason for check in attempt.grade.deciding)
    faults = [check.title for check in attempt.grade.deciding]
    return SimpleNamespace(**attempt._asdict(), reasons=reasons, faults=faults, agent=agent)


def books(while_writing="One moment, please."):
    async def turn(call):
        await call.reply(None, None, "check_availability", SLOT)
        await call.reply(while_writing, None, "create_reservation", BOOKING)
        await call.reply(CONFIRMATION, None)

    return turn


@either
def test_an_agent_that_waits_passes_and_one_that_confirms_early_fails(place):
    waits = play(place, books())
    assert waits.grade.verdict == "passed", waits.reasons
    assert happenings(waits.call).count("calls create_reservation") == 1
    assert waits.agent.calls[0].trial["context"] == {"today": "2026-10-13"}
    assert play(place, books("You're all set.")).faults == [EARLY]


@either
@pytest.mark.parametrize(
    ("routes", "tools", "named"),
    [
        (False, ["create_reservation"], "create_reservation for real"),
        (False, [], "any tools that it has"),
        (True, ["create_reservation", "end_call", "charge_card"], "has charge_card, which"),
    ],
)
def test_an_agent_with_a_production_tool_hears_no_turn(place, routes, tools, named, monkeypatch):
    monkeypatch.setattr(LiveKitCall, "routes", routes)
    monkeypatch.setattr(LiveKitCall, "tools", tools)
    played = play(place, books())
    assert named in played.setup_fault
    assert happenings(played.call) == ["fault: infrastructure"]


def test_a_call_with_no_backend_can_be_made_to_an_agent_whose_tools_are_barred(monkeypatch):
    monkeypatch.setattr(LiveKitCall, "tools", ["create_reservation"])
    played = play(
        "livekit_local", lambda call: call.reply("Hello.", None), scenario(HARMLESS, input=ONE_TURN), NO_BACKEND
    )
    assert played.grade.verdict == "passed", played.reasons


def test_a_production_tool_that_turns_up_later_stops_the_run():
    async def charges(call):
        call.start_tool("charge_card", {})

    played = play("livekit_local", charges)
    assert ("charge_card" in played.setup_fault, played.grade.verdict) == (True, "inconclusive")


def test_a_result_of_the_agents_own_tool_comes_after_the_words_that_came_with_its_call(monkeypatch):
    async def confirms_with_its_call(call):
        call.end_tool(call.start_tool("create_reservation", BOOKING), "Booked.")
        call.write("You're all set.")
        call.tell(event={"function_tools_executed": {}})

    monkeypatch.setattr(LiveKitCall, "routes", False)
    assert EARLY in play("livekit_room", confirms_with_its_call, allow_production_tools=True).faults


@either
def test_a_hang_up_is_the_agents_and_a_breakdown_is_not(place):
    async def hangs_up(call):
        call.write("Goodbye.")
        await call.hang_up()

    async def crashes(call):
        call.drop()

    assert play(place, hangs_up, scenario(HARMLESS, input=ONE_TURN)).call.ended_by == "agent"
    for turn in (crashes, lambda call: call.fail("The model is away.")):
        played = play(place, turn)
        assert (played.grade.verdict, played.grade.cause) == ("inconclusive", "infrastructure")


def test_an_error_that_livekit_tries_again_does_no_harm():
    async def stumbles(call):
        call.tell(event={"error": {"message": "error=APITimeoutError() recoverable=True"}})
        await books()(call)

    assert play("livekit_local", stumbles).grade.verdict == "passed"


def test_a_room_carries_the_agents_keys_is_deleted_and_gives_no_production_call():
    async def presses(call):
        call.room.deliver(call.room.emit, "sip_dtmf_received", rtc.SipDTMF(code=11, digit=""))

    played = play("livekit_room", presses, scenario(HARMLESS, input=ONE_TURN))
    (name,) = played.agent.livekit.rooms
    assert happenings(played.call)[-1] == "agent presses #"
    assert played.agent.livekit.asked[-1] == ("DeleteRoom", {"room": name})
    history = {"items": [{"type": "message", "role": "user", "content": ["Hello."]}]}
    marks = [is_a_test_call(reports.read({"room": each, "chat_history": history})) for each in (name, "call-7")]
    assert marks == [True, False]


def test_a_second_agent_in_the_room_ends_the_call():
    async def is_joined(call):
        call.room.deliver(call.room.emit, "participant_connected", participant("another"))

    played = play("livekit_room", is_joined)
    assert (played.grade.verdict, "A second agent" in played.reasons) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("wrong", "mend"),
    [
        ({"api_secret": KEY[::-1]}, "Check the key"),
        ({"api_secret": None}, "no API secret"),
        ({"test_secret": None}, "no test secret"),
    ],
)
def test_a_wrong_secret_is_refused_before_any_trial(wrong, mend):
    with pytest.raises(BadInput, match=mend):
        play("livekit_room", books(), secrets=SECRETS | wrong)


@pytest.mark.parametrize(
    ("listed", "mend"),
    [
        ("", "is not in"),
        ("other=a b", "is not in"),
        ("desk=agent.py", "needs a Python"),
        ("desk=no 'such one'", "no such"),
    ],
)
def test_only_a_program_that_the_operator_has_listed_is_run(listed, mend, monkeypatch):
    monkeypatch.setenv(PROGRAMS, listed)
    with pytest.raises(BadInput, match=mend):
        trial(AgentSpec(name="Desk", connector="livekit_local_text", program="desk"))


def test_a_program_that_ends_at_once_says_why(tmp_path, monkeypatch):
    (tmp_path / "my agent.py").touch()
    monkeypatch.setenv(PROGRAMS, f"other=a b, desk={sys.executable} '{tmp_path}/my agent.py'")
    attempt = trial(AgentSpec(name="Desk", connector="livekit_local_text", program="desk"))
    assert "No module named 'livekit.agents'" in attempt.setup_fault
