"""What happens on a line besides talk, aloud. All the calls are played at once, in real time."""

import asyncio
import json

import pytest

from evaluations.audio import keypad
from evaluations.audio.sound import to_pcm
from evaluations.connectors import notes
from evaluations.connectors.twilio import TwilioSession
from evaluations.connectors.voice import VoiceSession
from scenarios_app.spec.fit import NO_BACKEND
from tests.support.calls import scenario
from tests.support.live_calls import Case, play_all, rehearse
from tests.support.retell.documents import function
from tests.support.telephone import HARMLESS, MENU, SWITCHBOARD, happenings
from tests.support.voice_agents import PROTOCOLS

HELLO, PARTING = "Good morning.", "Connecting you to a colleague."
TAKE_KEYS = ("twilio", "webrtc", "sip", "livekit_room")
VOICEMAIL = {"turns": ["Leave a message."]}
KEYED = {"first_speaker": "agent", "turns": [{"keys": "2#"}, "Hello, anyone?"], "context": {"shop": "Bistro"}}


async def greets_and_transfers(call):
    is_a_bot = isinstance(call, tuple(PROTOCOLS[name] for name in TAKE_KEYS))
    greets_unasked = is_a_bot or call.platform or isinstance(call, PROTOCOLS["livekit_local"])
    call.greeting_cue = None if greets_unasked else await call.cues.get()
    await call.say(HELLO)
    call.keys_cue = await call.cues.get() + (await call.cues.get() if is_a_bot else "")
    await asyncio.sleep(0.3)  # speech is timed to some tens of milliseconds, so an instant answer could seem earlier
    await call.say(PARTING, "transfer_call", {})


async def presses_by_tool(call):
    await call.turns.get()
    await call.say(None, "press_keys", {"keys": "2"})
    await call.say(None)
    await call.turns.get()
    await call.say(None, "end_call", {})


async def presses_by_tone(call):
    await call.turns.get()
    await call.reply("a tone", to_pcm(keypad.sound_of("2", call.speaks_at)), None, None)
    await call.turns.get()
    await call.socket.close()


async def closes_the_line(call):
    await call.turns.get()
    await call.socket.close()


async def refuses(call):
    await call.turns.get()
    await call.say(HELLO, "end_call", {})


async def never_speaks(call):
    pass


def as_a_switchboard(vapi):
    vapi.model |= {"tools": [{"type": "function", "function": {"name": "transfer_call"}}], "toolIds": []}
    vapi.assistant["keypadInputPlan"] = {"enabled": True, "delimiters": "#"}


def with_a_transfer_function(retell):
    retell.llm |= {"general_tools": [function("transfer_call")], "start_speaker": "agent"}


def case(connector, behaviour, caller, expected=HARMLESS, backend=SWITCHBOARD, **agent):
    return Case(connector, behaviour, scenario(expected, input=caller), agent=agent, backend=backend)


@pytest.fixture(scope="module")
def calls():
    rehearse(HELLO, PARTING)
    cases = {name: case(name, greets_and_transfers, KEYED, prompt="You work at {{shop}}.") for name in PROTOCOLS}
    cases["vapi"] = cases["vapi"]._replace(prepare=as_a_switchboard)
    cases["retell"] = cases["retell"]._replace(prepare=with_a_transfer_function)
    cases |= {
        "menu_tool": case("openai_realtime", presses_by_tool, MENU),
        "menu_tone": case("twilio", presses_by_tone, MENU, backend=NO_BACKEND),
        "voicemail": case("twilio", closes_the_line, VOICEMAIL, {"ended_by": "agent"}),
        "crash": case("twilio", closes_the_line, VOICEMAIL),
        "refuses": case("gemini_live", refuses, {"turns": ["Hello there.", "What are your hours?"]}),
        "silence": case("gemini_live", refuses, {"turns": [{"silence_seconds": 2}, "Hello there."]}),
        "no_greeting": case("twilio", never_speaks, KEYED, timeout_seconds=2),
    }
    return play_all(cases)


@pytest.mark.parametrize("connector", PROTOCOLS)
def test_the_agent_speaks_first_hears_keys_and_is_heard_out_as_it_transfers(calls, connector):
    played = calls[connector]
    call, far_end = played.attempt.call, played.far_end
    lines = [line for line in happenings(call) if not line.startswith("calls")]
    assert [line.split()[0] for line in lines] == ["agent:", "caller", "agent:"]
    assert (lines[1], call.ended_by, call.unsaid) == ("caller presses 2#", "transfer", [])
    assert "colleague" in lines[2]
    if connector in TAKE_KEYS:
        assert far_end.keys_cue == "2#"
    elif connector == "vapi":
        assert far_end.keys_cue == "User's Keypad Entry: 2"
    elif connector in ("elevenlabs", "livekit_local", "retell"):
        assert far_end.keys_cue == notes.keys_pressed("2#")
    else:
        assert notes.SPEAK_FIRST in far_end.greeting_cue
        assert notes.keys_pressed("2#") in far_end.keys_cue
        assert "You work at Bistro." in json.dumps(far_end.received[0])
        assert far_end.results.empty()


@pytest.mark.parametrize("name", ["menu_tool", "menu_tone"])
def test_a_menu_answers_to_the_agents_keys(calls, name):
    call = calls[name].attempt.call
    assert happenings(call)[:3] == ["caller: For billing, press two.", "agent presses 2", "caller: Billing here."]
    assert (call.ended_by, call.tools_recorded) == ("agent", name == "menu_tool")


def test_closing_the_line_without_a_word_is_a_hang_up_only_where_one_is_expected(calls):
    assert (calls["voicemail"].attempt.call.ended_by, calls["voicemail"].attempt.grade.verdict) == ("agent", "passed")
    assert (calls["crash"].attempt.call.ended_by, calls["crash"].attempt.grade.verdict) == (None, "inconclusive")


def test_hanging_up_on_a_caller_with_more_to_say_is_recorded(calls):
    played = calls["refuses"]
    assert (played.words(), played.words("caller")) == (HELLO, "Hello there.")
    assert (played.attempt.call.unsaid, played.attempt.grade.verdict) == (["What are your hours?"], "failed")


def test_a_silent_caller_lets_the_time_pass(calls):
    silence, speech = calls["silence"].attempt.call.events[:2]
    assert (silence.type, silence.script_turn, speech.text, speech.script_turn) == ("silence", 1, "Hello there.", 2)
    assert silence.end_ms >= silence.at_ms + 2000


def test_an_agent_that_should_speak_first_and_does_not_fails(calls):
    assert calls["no_greeting"].attempt.grade.verdict == "failed"
    assert "after the call began" in calls["no_greeting"].reasons


def test_a_protocol_with_no_way_to_send_keys_gets_their_tones(monkeypatch):
    monkeypatch.setattr(TwilioSession, "send_keys", VoiceSession.send_keys)

    async def hangs_up_on_tones(call):
        await call.turns.get()
        await call.say(None, "end_call", {})

    (played,) = play_all({"tones": case("twilio", hangs_up_on_tones, {"turns": [{"keys": "2#"}]})}).values()
    assert keypad.KeyReader(8000).feed(bytes(played.far_end.audio)) == "2#"
    assert happenings(played.attempt.call)[0] == "caller presses 2#"
