"""A voice connector with no socket and no JSON: the agent is a coroutine at the other end of two queues."""

import asyncio

import numpy as np

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.base import ToolRequest
from evaluations.connectors.settings import VoiceSettings
from evaluations.connectors.voice import VoiceConnector, VoiceSession
from evaluations.net.outage import Outage
from evaluations.simulation.plan import Plan, Task
from evaluations.simulation.trial_runner import TrialRunner
from tests.support.calls import BOOKING, SLOT, scenario
from tests.support.live_calls import ALL_SET
from tests.support.playing import RESTAURANT
from tests.support.sounds import spoken

RATE = 16_000
WRITES = [ToolRequest("1", "check_availability", SLOT), ToolRequest("2", "create_reservation", BOOKING)]
SCENARIO = scenario(
    input={"turns": ["Seven people, under Rivera."], "context": {"today": "2026-10-13"}},
    expected={"tools_required": [{"name": "create_reservation"}]},
)


class QueueSession(VoiceSession):
    hears_at = speaks_at = RATE
    is_teams_own = True

    async def connect(self):
        self.to_agent, self.from_agent = asyncio.Queue(), asyncio.Queue()
        self.agent = asyncio.create_task(answer(self.to_agent, self.from_agent, self.connector.steps))

    async def send(self, pcm):
        self.to_agent.put_nowait(pcm)

    async def listen(self):
        while step := await self.from_agent.get():
            if isinstance(step, Outage):
                raise step
            if isinstance(step, ToolRequest):
                await self.phone.use(step)
            else:
                self.phone.caption(step)
                self.phone.play(pcm_of(step))

    async def close(self):
        self.agent.cancel()
        self.connector.closed += 1


class QueueConnector(VoiceConnector):
    session_class = QueueSession

    def __init__(self, steps):
        super().__init__(VoiceSettings())
        self.steps, self.closed = steps, 0


def pcm_of(text):
    return (spoken(text, rate=RATE) * 32767).astype("<i2").tobytes()


async def answer(heard, said, steps):
    """When the caller has spoken and paused, take the steps, and hang up two seconds later."""
    has_spoken, quiet_frames = False, 0
    while not has_spoken or quiet_frames < 30:
        is_loud = np.frombuffer(await heard.get(), "<i2").max() > 2000
        has_spoken |= is_loud
        quiet_frames = 0 if is_loud else quiet_frames + 1
    for step in steps:
        said.put_nowait(step)
    for _ in range(100):
        await heard.get()
    said.put_nowait(None)


def test_a_call_over_queues_is_played_recorded_and_graded():
    pcm_of(ALL_SET)
    connectors = [QueueConnector(steps) for steps in ([*WRITES, ALL_SET], [ALL_SET], [Outage("It broke.", "lost")])]

    async def play(connector):
        async with TrialRunner(Plan(AgentSpec(name="Queues")), connector) as runner:
            return await runner.play(1, Task(SCENARIO, RESTAURANT), "seed")

    async def play_all():
        return await asyncio.gather(*map(play, connectors))

    right, wrong, broken = asyncio.run(play_all())
    assert [each.grade.verdict for each in (right, wrong, broken)] == ["passed", "failed", "inconclusive"]
    assert [event.text for event in right.call.events if getattr(event, "speaker", "") == "agent"] == [ALL_SET]
    assert right.call.end_reason == "agent_hangup"
    assert right.audio
    assert [connector.closed for connector in connectors] == [1, 1, 1]
