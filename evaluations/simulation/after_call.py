"""What can be learnt only once a call is over: the platform's own record of it, and what the caller had left to say."""

import asyncio
from collections.abc import Sequence

from evaluations.connectors.base import Connector, Session
from evaluations.connectors.reports import PlatformRecord
from evaluations.net.outage import Outage
from evaluations.simulation.callers import Caller, Turn
from evaluations.simulation.recorder import Recorder
from evaluations.simulation.reporter import Reporter
from evaluations.simulation.toolbox import Toolbox

RECORD_SECONDS = 120
NO_TOOLS = "The platform's record of the call does not show its tools."


def is_being_stopped() -> bool:
    """Then there is no time to wait for anything."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())


async def add_platform_record(session: Session, connector: Connector, toolbox: Toolbox) -> None:
    """A record that cannot be had leaves the tools and the cost unknown, and the rest of the call as it was."""
    recorder, trouble = toolbox.recorder, NO_TOOLS
    try:
        async with asyncio.timeout(RECORD_SECONDS):
            record = await session.platform_record()
    except Outage as outage:
        record, trouble = PlatformRecord(), f"The platform's record of the call could not be had. {outage.message}"
    except TimeoutError:
        record, trouble = PlatformRecord(), f"The platform's record of the call did not come in {RECORD_SECONDS} s."
    recorder.skip_waiting()
    if record:
        Reporter(toolbox).add_tools_of(record)
        recorder.platform_billed(record.cost_usd)
        if record.failure:
            recorder.fault("infrastructure", record.failure, "outage", unfinished=True)
        if record.call_id:
            recorder.metadata["platform_call_id"] = record.call_id
    if record and record.tools is not None:
        return
    if connector.own_tools == "recorded":
        recorder.tools_unread(trouble)
    elif connector.own_tools == "unseen" and not toolbox.sandbox.stage.tools:
        recorder.facts["tools_recorded"] = False


async def note_unsaid(caller: Caller, recorder: Recorder, cut_off: Sequence[Turn] = ()) -> None:
    """`cut_off` is any turn that the caller had begun, or was about to."""
    if recorder.ended_by == "agent":
        turns = [*cut_off, *await caller.turns_left()]
        recorder.facts["unsaid"] = [turn.written for turn in turns if not turn.silence_seconds]
