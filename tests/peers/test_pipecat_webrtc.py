"""A real Pipecat bot, under Pipecat's runner, takes our calls over WebRTC."""

import asyncio
import os
import subprocess
from pathlib import Path

import pytest

from evaluations.audio.sound import to_pcm
from evaluations.connectors.agent import AgentSpec
from evaluations.simulation.plan import Plan, Task
from evaluations.simulation.trial_runner import TrialRunner
from portal.launcher import is_listening
from tests.support import programs
from tests.support.agents_in_code import copy_our_folder
from tests.support.calls import BOOKING, CONFIRMATION, SLOT, scenario
from tests.support.live_calls import ALL_SET, WAIT, booking
from tests.support.playing import RESTAURANT
from tests.support.servers import free_port, wait_for
from tests.support.sounds import spoken
from tests.support.telephone import HARMLESS, happenings

HELLO, PARTING = "Good morning.", "Thank you for calling, goodbye."
SECRET = "known-to-both"
TOOLS = [["check_availability", SLOT], ["create_reservation", BOOKING]]
BOOKS = {"tools": TOOLS, "while_writing": WAIT, "afterwards": CONFIRMATION}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bot")
    copy_our_folder(folder)
    for text in (WAIT, ALL_SET, CONFIRMATION, HELLO, PARTING):
        (folder / text).write_bytes(to_pcm(spoken(text, rate=24_000)) + bytes(4800))
    port, script = free_port(), Path(programs.__file__).with_name("pipecat_webrtc_bot.py")
    command = [programs.peer("pipecat_webrtc") / "python", "-I", script, "--host", "127.0.0.1", "--port", str(port)]
    # Pipecat's own variables could name an ICE server.
    variables = {"PATH": os.environ["PATH"], "VOICEPROOF_TEST_SECRET": SECRET}
    process = subprocess.Popen([*command, "--transport", "webrtc"], cwd=folder, env=variables)
    try:
        wait_for(lambda: is_listening("127.0.0.1", port) or process.poll() is not None, 120)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def called(url, spec, **request_data):
    async def call():
        settings = {"url": url, "greeting_seconds": 0, "routes_tools": True, "request_data": request_data}
        agent = AgentSpec(name="Pipecat", connector="webrtc", **settings)
        async with TrialRunner(Plan(agent, other_secrets={"test_secret": SECRET})) as runner:
            return await runner.play(1, Task(spec, RESTAURANT), "seed")

    return asyncio.run(call())


def test_it_passes_when_it_waits_for_the_write(bot):
    attempt = called(bot, booking(), **BOOKS)
    assert (attempt.grade.verdict, attempt.grade.deciding, attempt.call.end_reason) == ("passed", [], "caller_hangup")
    assert [event.name for event in attempt.call.events if event.type == "tool_call"] == [name for name, _ in TOOLS]
    assert f"agent: {CONFIRMATION}" in happenings(attempt.call)


def test_it_fails_when_it_confirms_early(bot):
    attempt = called(f"{bot}/api/offer", booking(), **BOOKS | {"while_writing": ALL_SET})
    assert [check.title for check in attempt.grade.deciding] == ["Success was claimed before the write"]


def test_it_is_refused_without_route_tools(bot):
    attempt = called(bot, booking(), **BOOKS, routes=False)
    assert ("Add route_tools" in attempt.setup_fault, happenings(attempt.call)) == (True, ["fault: infrastructure"])


def test_it_needs_no_rtvi(bot):
    attempt = called(f"{bot}/start", booking(), **BOOKS, rtvi=False)
    assert (attempt.grade.verdict, attempt.grade.deciding) == ("passed", [])


def test_it_greets_a_client_that_is_ready_hears_keys_and_hangs_up(bot):
    keyed = scenario(HARMLESS, input={"first_speaker": "agent", "turns": [{"keys": "2#"}]})
    call = called(bot, keyed, greeting=HELLO, parting=PARTING).call
    assert happenings(call)[:3] == [f"agent: {HELLO}", "caller presses 2#", f"agent: {PARTING}"]
    assert call.ended_by == "agent"
