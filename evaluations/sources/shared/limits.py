"""Limits on one call as it is read. They are far beyond any real call, and keep the work of grading it bounded."""

from evaluations.core.call import MAX_EVENTS, CallRecord, Speech, ToolCall
from scenarios_app.spec.base import BadInput

MAX_ENTRIES = 250_000  # events, timed words and rows of data
MAX_SPEECH = 2_000_000  # characters; three hours of talk is a tenth of that
A_UNIX_TIME = 10**9  # eleven days of milliseconds
MAX_TOOLS = 200
LONGEST_TOOL_NAME = 200


def check_turns(count: int) -> None:
    """For readers that can tell before they have built the events."""
    if count > MAX_EVENTS:
        raise BadInput(f"The call has more than {MAX_EVENTS:,} turns. Split it.")


def within_limits(call: CallRecord) -> CallRecord:
    if sum(len(event.text) for event in call.events if type(event) is Speech) > MAX_SPEECH:
        raise BadInput(f"The call has more than {MAX_SPEECH:,} characters of speech. Split it.")
    if any((event.at_ms or 0) > A_UNIX_TIME for event in call.events):
        raise BadInput("An event has what looks like a Unix time. Give milliseconds from the call's start.")
    names = {event.name for event in call.events if type(event) is ToolCall}
    if len(names) > MAX_TOOLS:
        raise BadInput(f"The call uses more than {MAX_TOOLS} different tools. Keep ids out of the tools' names.")
    if any(len(name) > LONGEST_TOOL_NAME for name in names):
        raise BadInput(f"A tool's name is longer than {LONGEST_TOOL_NAME} characters. Shorten it.")
    return call
