"""A transcript in CSV or xlsx: one turn a row, and any number of calls."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

from evaluations.core.call import Call
from evaluations.importers.base import assemble, left_out
from evaluations.importers.sheet_times import Column, Time, offsets, read_time
from evaluations.importers.speakers import NOT_SPEAKERS, Turn, folded, named_agents, spoken_events
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.cells import Habits, text_of
from scenarios_app.spec.sheets import Sheet, key_of, read_sheet

# Where a sheet has two of a kind, the earlier name here is the one read.
HEADINGS = {
    "speaker": "role speakerrole participantrole speaker speakername speakerlabel speakerid participant party who from "
    "sender author channel name",
    "text": "text utterance transcript message content speech dialogue said transcription words line",
    "start": "start starttime startoffset begin begintime beginoffset offset timestamp time timeincall "
    "secondsfromstart startedat createdat datetime timecode",
    "end": "end endtime endoffset stop stoptime finish endedat",
    "call": "callid conversationid sessionid contactid interactionid transcriptid callsid callnumber call conversation "
    "session",
}
NAMES = {kind: names.split() for kind, names in HEADINGS.items()}
NEEDED = 'A transcript needs a "speaker" and a "text" column, with one turn in each row.'
_UNIT = re.compile(r"(?:_in)?(?:_?(ms|msec|millis|milliseconds)|_s|_?(?:secs?|seconds)|_utc|_(?:h+_)?mm_ss)$")
Rows = list[tuple[int, list[Any]]]


def read(data: bytes, agent_speaker: str | None) -> Iterator[Call]:
    try:
        sheet = read_sheet(data, "", lambda key: any(_name(key) in names for names in NAMES.values()))
    except BadInput as error:
        if str(error).startswith("No row of column headings"):
            raise BadInput(f"This is not JSON, WebVTT, SRT or a sheet with known headings. {NEEDED}") from None
        raise
    speaker, text, call = (next(iter(_columns(sheet, kind)), None) for kind in ("speaker", "text", "call"))
    if speaker is None or text is None:
        why = "The agent's words cannot be told from the caller's. " if text is not None else ""
        raise BadInput(f"{why}{NEEDED} The columns are: {', '.join(sheet.headings)[:300]}.")
    calls = _by_call([(number, cells) for number, cells in sheet.rows if text_of(cells[text])], call)
    starts, ends = (_times(sheet, kind, calls) for kind in ("start", "end"))
    agents = named_agents({text_of(cells[speaker]) for _, cells in sheet.rows}, agent_speaker)
    for key, rows in calls.items():
        times = offsets([(starts.get(number), ends.get(number)) for number, _ in rows])
        spans = zip(rows, times.spans, strict=True)
        turns = [Turn(text_of(cells[speaker]), text_of(cells[text]), *span) for (_, cells), span in spans]
        known = [turn.start_ms for turn in turns if turn.start_ms is not None]
        if known and known[0] > known[-1] and all(a >= b for a, b in pairwise(known)):  # newest first
            turns.reverse()
        elif call is None:
            _require_one_call(turns, rows)
        try:
            events = spoken_events(turns, agents)
        except BadInput as error:
            raise BadInput(f'Call "{key}": {error}' if key else error.problems) from None
        if times.step_ms:  # on a coarse clock, two like turns in one tick would be taken for one logged twice
            events = [event | {"id": str(n)} for n, event in enumerate(events, 1)]
        others = left_out(name for turn in turns if (name := folded(turn.name)) in NOT_SPEAKERS and name not in agents)
        fields = {
            "source": "sheet",
            "id": key,
            "started_at": times.started_at if any(known) else None,
            "duration_ms": max((turn.end_ms or 0 for turn in turns), default=0) or None if turns[-1].end_ms else None,
            "clock_step_ms": times.step_ms if any(known) else 0,
            "tools_recorded": False,
            "metadata": {"left_out": others} if others else {},
        }
        yield assemble(events, fields)


def _name(key: str) -> str:
    return _UNIT.sub("", key[:100]).replace("_", "")


def _columns(sheet: Sheet, kind: str) -> list[int]:
    names = [_name(key_of(heading)) for heading in sheet.headings]
    return [index for wanted in NAMES[kind] for index, name in enumerate(names) if name == wanted]


def _by_call(rows: Rows, column: int | None) -> dict[str | None, Rows]:
    if not rows:
        raise BadInput("The file holds no calls: no row has any text.")
    calls: dict[str | None, Rows] = {}
    for number, cells in rows:
        calls.setdefault(None if column is None else text_of(cells[column]) or None, []).append((number, cells))
    if None in calls and len(calls) > 1:
        raise BadInput(f"Row {calls[None][0][0]} has no call id. Fill it in on every row.")
    return calls


def _times(sheet: Sheet, kind: str, calls: dict[str | None, Rows]) -> dict[int, Time | None]:
    """By row number. A column that never changes within a call is about the call, not about its turns."""
    for index in _columns(sheet, kind):
        if any(len({text_of(cells[index]) for _, cells in rows}) > 1 for rows in calls.values()):
            heading = sheet.headings[index]
            cells = {number: row[index] for rows in calls.values() for number, row in rows}
            column = Column(heading, _unit(key_of(heading)), Habits.of(cells.values(), sheet.decimal_mark))
            return {number: read_time(cell, column, number) for number, cell in cells.items()}
    return {}


def _unit(key: str) -> Literal["ms", "s"] | None:
    if (unit := _UNIT.search(key)) and unit[1]:
        return "ms"
    return "s" if re.search(r"_s$|sec", key) else None


def _require_one_call(turns: list[Turn], rows: Rows) -> None:
    """Sorted by their times, several calls in one sheet would be shuffled into one."""
    latest: dict[str, int] = {}
    for (number, _), turn in zip(rows, turns, strict=True):
        if turn.start_ms is not None:
            if turn.start_ms < latest.get(turn.name, 0):
                raise BadInput(
                    f"Row {number}: the time goes back. If another call starts here, add a call_id column. "
                    "If not, sort the rows by time."
                )
            latest[turn.name] = turn.start_ms
