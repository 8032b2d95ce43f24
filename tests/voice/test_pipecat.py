"""A real Pipecat bot completes a call with us."""

import asyncio
import json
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
from tests.support.agents_in_code import copy_our_folder, documented_lines, lines_of
from tests.support.calls import BOOKING, CONFIRMATION, SLOT
from tests.support.live_calls import ALL_SET, WAIT, booking
from tests.support.playing import RESTAURANT
from tests.support.servers import free_port, wait_for
from tests.support.sounds import spoken

BOT = Path(programs.__file__).with_name("pipecat_bot.py")
SECRET = "the test secret"


@pytest.fixture
def bot(tmp_path):
    for name, text in {"wait": WAIT, "all_set": ALL_SET, "confirmation": CONFIRMATION}.items():
        (tmp_path / name).write_bytes(to_pcm(spoken(text, rate=8000)) + bytes(1600))
    (tmp_path / "tools.json").write_text(json.dumps([["check_availability", SLOT], ["create_reservation", BOOKING]]))
    copy_our_folder(tmp_path)
    port, environment = free_port(), {**os.environ, "VOICEPROOF_TEST_SECRET": SECRET}
    process = subprocess.Popen([programs.peer("pipecat") / "python", "-I", BOT, str(port), tmp_path], env=environment)
    try:
        wait_for(lambda: is_listening("127.0.0.1", port) or process.poll() is not None, 120)
        yield f"ws://127.0.0.1:{port}/ws"
    finally:
        process.terminate()
        process.wait()


def test_the_bot_has_the_lines_of_the_manual():
    assert set(documented_lines("Pipecat")) <= set(lines_of(BOT))


def test_a_pipecat_bot_passes_when_it_waits_for_the_write_and_fails_when_it_does_not(bot, tmp_path):
    async def call(line):
        agent = AgentSpec(
            name="Pipecat", connector="twilio", url=bot, greeting_seconds=2, parameters={"while_writing": line}
        )
        async with TrialRunner(Plan(agent, other_secrets={"test_secret": SECRET})) as runner:
            return await runner.play(1, Task(booking(), RESTAURANT), "seed")

    async def both():
        return await asyncio.gather(call("wait"), call("all_set"))

    waits, hurries = asyncio.run(both())
    assert (waits.grade.verdict, waits.grade.deciding, waits.call.end_reason) == ("passed", [], "caller_hangup")
    assert [check.title for check in hurries.grade.deciding] == ["Success was claimed before the write"]
    assert not (tmp_path / "production").exists()
