"""A test call's tools and cost, from the platform's own record of it."""

import asyncio

from evaluations.connectors.hosted.client import NotFound, PlatformClient
from evaluations.connectors.reports import PlatformRecord, RecordedTool
from evaluations.core.call import CallRecord, Fault
from evaluations.core.timeline import Timeline, ToolUse
from evaluations.net.outage import NotUnderstood
from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.base import BadInput

FIRST_WAIT = 0.1
LONGEST_WAIT = 5


async def fetch_record(client: PlatformClient, call_id: str, began_ms: int | None) -> PlatformRecord:
    return record_of(await finished_call(client, call_id), began_ms)


async def finished_call(client: PlatformClient, call_id: str) -> CallRecord:
    """It waits until the record is ready, for as long as the trial allows."""
    wait = FIRST_WAIT
    while True:
        try:
            return client.read(await client.call(call_id))
        except (NotACall, NotFound):
            await asyncio.sleep(wait)
            wait = min(wait * 2, LONGEST_WAIT)
        except BadInput as error:
            raise NotUnderstood(client.label, str(error)) from None


def record_of(call: CallRecord, began_ms: int | None) -> PlatformRecord:
    """`began_ms` is the time on our clock at which the platform's clock began, or None if they cannot be matched."""
    has_gap = any(isinstance(event, Fault) and event.unread in ("tools", "anything") for event in call.events)
    tools = [_recorded(use, began_ms) for use in Timeline(call).tools]
    return PlatformRecord(
        call_id=call.id,
        cost_usd=call.cost.agent_usd if call.cost else None,
        tools=tools if call.tools_recorded and not has_gap else None,
        lag_ms=call.result_lag_ms + call.clock_step_ms,
    )


def _recorded(use: ToolUse, began_ms: int | None) -> RecordedTool:
    def on_our_clock(at_ms: int | None) -> int | None:
        return None if at_ms is None or began_ms is None else began_ms + at_ms

    return RecordedTool(
        name=use.name,
        arguments=use.call.unreadable_args or use.call.args,
        ok=use.ok,
        result=use.result.result if use.result else None,
        called_ms=on_our_clock(use.call.at_ms),
        returned_ms=on_our_clock(use.returned.latest if use.returned else None),
    )
