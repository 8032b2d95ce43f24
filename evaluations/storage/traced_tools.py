"""Production calls whose traces show a tool that their own record leaves out."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from evaluations.core.call import CallRecord, ToolCall
from evaluations.core.tool_effects import guess
from evaluations.models import Call, Trace


def tools_in(trace: Trace) -> set[str]:
    """A tool that ends the call is left out, since a record is often sent before it has run."""
    names = {step.name for step in trace.steps.values() if step.stage == "tool"}
    return {name for name in names if guess(name).effect or guess(name).writes is None}


def traced_tools(call_ids: Collection[int]) -> dict[int, set[str]]:
    tools: defaultdict[int, set[str]] = defaultdict(set)
    for trace in Trace.objects.filter(call__in=call_ids, call__kind=Call.Kind.PRODUCTION):
        tools[trace.call_id or 0] |= tools_in(trace)
    return dict(tools)


def leaves_out(record: CallRecord, traced: set[str]) -> bool:
    """A span may give its tool no name, and any call in the record may then be that one."""
    called = {event.name for event in record.events if isinstance(event, ToolCall)}
    return record.tools_recorded and bool(traced - called - {""} if called else traced)


def as_graded(records: Mapping[int, CallRecord]) -> dict[int, CallRecord]:
    """By call. The stored record stays as it was sent, so that a later delivery can still bring its tools."""
    graded = dict(records)
    for call_id, traced in traced_tools(records.keys()).items():
        if leaves_out(records[call_id], traced):
            graded[call_id] = records[call_id].model_copy(update={"tools_recorded": False})
    return graded
