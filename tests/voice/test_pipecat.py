"""A real Pipecat bot completes a call with us."""

import asyncio
import json
import subprocess
from pathlib import Path

import pytest

from evaluations.audio.sound import to_pcm
from evaluations.connectors.agent import AgentSpec
from evaluations.simulation.plan import Plan, Task
from evaluations.simulation.trial_runner import TrialRunner
from portal.launcher import is_listening
from tests.support import programs
from tests.support.calls import BOOKING, CONFIRMATION, SLOT
from tests.support.live_calls import ALL_SET, WAIT, booking
from tests.support.playing import RESTAURANT
from tests.support.servers import free_port, wait_for
from tests.support.sounds import spoken


@pytest.fixture
def bot(tmp_path):
    for name, text in {"wait": WAIT, "all_set": ALL_SET, "confirmation": CONFIRMATION}.items():
        (tmp_path / name).write_bytes(to_pcm(spoken(text, rate=8000)) + bytes(1600))
    (tmp_path / "tools.json").write_text(json.dumps([["check_availability", SLOT], ["create_reservation", BOOKING]]))
    port, script = free_port(), Path(programs.__file__).with_name("pipecat_bot.py")
    process = subprocess.Popen([programs.peer("pipecat") / "python", "-I", script, str(port), tmp_path])
    try:
        wait_for(lambda: is_listening("127.0.0.1", port) or process.poll() is not None, 120)
        yield f"ws://127.0.0.1:{port}/ws"
    finally:
        process.terminate()
        process.wait()


def test_a_pipecat_bot_passes_when_it_waits_for_the_write_and_fails_when_it_does_not(bot):
    async def call(line):
        agent = AgentSpec(
            name="Pipecat", connector="twilio", url=bot, greeting_seconds=2, parameters={"while_writing": line}
        )
        async with TrialRunner(Plan(agent)) as runner:
            return await runner.play(1, Task(booking(), RESTAURANT), "seed")

    async def both():
        return await asyncio.gather(call("wait"), call("all_set"))

    waits, hurries = asyncio.run(both())
    assert (waits.grade.verdict, waits.grade.deciding, waits.call.end_reason) == ("passed", [], "caller_hangup")
    assert [check.title for check in hurries.grade.deciding] == ["Success was claimed before the write"]
