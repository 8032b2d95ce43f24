"""A transcript in CSV or xlsx: one turn a row, and any number of calls."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import Any, Literal

from evaluations.core.call import CallRecord
from evaluations.sources.formats.sheet_times import Column, Time, Times, holds_a_date, offsets, read_date, read_time
from evaluations.sources.shared.limits import within_limits
from evaluations.sources.shared.payloads import assemble
from evaluations.sources.shared.speakers import Turn, left_out_turns, named_agents, obvious_role, spoken_events
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.cells import Habits, text_of
from scenarios_app.spec.sheets import Sheet, key_of, read_uneven_sheet

# Where a sheet has two of a kind, the earlier name here is the one read.
HEADINGS = {
    "speaker": "role speakerrole participantrole speaker speakername speakerlabel speakerid participant party who from "
    "sender author channel name",
    "text": "text utterance transcript message content speech dialogue said transcription words line",
    "start": "start starttime startoffset begin begintime beginoffset offset timestamp time timeincall "
    "secondsfromstart startedat createdat datetime timecode",
    "end": "end endtime endoffset stop stoptime finish endedat",
    "date": "date calldate startdate conversationdate callstart callstarttime callstartedat",
    "call": "callid conversationid sessionid contactid interactionid transcriptid callsid callnumber call conversation "
    "session",
}
NAMES = {kind: names.split() for kind, names in HEADINGS.items()}
NEEDED = 'A transcript needs a "speaker" and a "text" column, with one turn in each row.'
_UNIT = re.compile(r"(?:_in)?(?:_?(ms|msec|millis|milliseconds)|_s|_?(?:secs?|seconds)|_utc|_(?:h+_)?mm_ss)$")
Rows = list[tuple[int, list[Any]]]


def call_readers(data: bytes, agent_speaker: str | None) -> Iterator[Callable[[], CallRecord]]:
    """A way to read each call. A fault that cannot be put down to one call refuses the whole sheet."""
    try:
        sheet = read_uneven_sheet(data, lambda key: any(_name(key) in names for names in NAMES.values()))
    except BadInput as error:
        if str(error).startswith("No row of column headings"):
            raise BadInput(f"This is not JSON, WebVTT, SRT or a sheet with known headings. {NEEDED}") from None
        raise
    if any(_columns(other, "speaker") and _columns(other, "text") for other in sheet.other_headings):
        raise BadInput("More than one sheet of the workbook holds turns. Put them in one sheet, or each in a file.")
    transcript = _Transcript(sheet, agent_speaker)
    return (partial(transcript.call, key) for key in transcript.calls)


class _Transcript:
    def __init__(self, sheet: Sheet, agent_speaker: str | None) -> None:
        self.sheet, self.texts = sheet, _columns(sheet.headings, "text")
        speakers, ids = _columns(sheet.headings, "speaker"), _columns(sheet.headings, "call")
        if not (speakers and self.texts):
            why = "The agent's words cannot be told from the caller's. " if self.texts else ""
            raise BadInput(f"{why}{NEEDED} The columns are: {', '.join(sheet.headings)[:300]}.")
        self.speaker = speakers[0]
        # An id that stands after a stray separator has slipped too, and then the row could be any call's.
        if sheet.slipped and not (ids and ids[0] < min(self.speaker, *self.texts)):
            raise BadInput(next(iter(sheet.slipped.values())))
        names = {text_of(cells[self.speaker]) for _, cells in sheet.rows}
        self.agents = named_agents(names, agent_speaker)
        self.calls = _by_call(self._turn_rows(names), ids[0] if ids else None)
        self.has_ids = bool(ids)
        self.times = self._time_columns()
        self.start, self.end = self._turns_column("start"), self._turns_column("end")

    def call(self, key: str | None) -> CallRecord:
        try:
            return within_limits(self._call(key, self.calls[key]))
        except BadInput as error:
            raise BadInput(f'Call "{key[:200]}": {error}' if key else error.problems) from None

    def _call(self, key: str | None, rows: Rows) -> CallRecord:
        if slipped := next((self.sheet.slipped[number] for number, _ in rows if number in self.sheet.slipped), None):
            raise BadInput(slipped)
        times = offsets([(self._time(self.start, *row), self._time(self.end, *row)) for row in rows])
        spans = zip(rows, times.spans, strict=True)
        turns = [Turn(text_of(cells[self.speaker]), self._text(cells), *span) for (_, cells), span in spans]
        known = [turn.start_ms for turn in turns if turn.start_ms is not None]
        if known and known[0] > known[-1] and all(a >= b for a, b in pairwise(known)):  # newest first
            turns.reverse()
        elif not self.has_ids:
            _require_one_call(turns, rows)
        events = spoken_events(turns, self.agents)
        if times.step_ms:  # on a coarse clock, two like turns in one tick would be taken for one logged twice
            events = [event | {"id": str(n)} for n, event in enumerate(events, 1)]
        last_end = max(turn.end_ms or 0 for turn in turns)
        fields = {
            "source": "sheet",
            "id": key,
            "started_at": times.started_at or self._started_at(rows, times),
            "duration_ms": last_end if turns[-1].end_ms else None,
            "clock_step_ms": times.step_ms if any(known) else 0,
            "tools_recorded": False,
            "metadata": left_out_turns(turns, self.agents),
        }
        return assemble(events, fields)

    def _turn_rows(self, names: set[str]) -> Rows:
        """A row that looks like units or a total is a turn all the same if someone says it."""
        rows = list(self.sheet.rows)
        for number, cells in self.sheet.left_out:
            name = text_of(cells[self.speaker])
            if name and (name in names or obvious_role(name)):
                rows.append((number, cells))
        return sorted((number, cells) for number, cells in rows if self._text(cells) or number in self.sheet.slipped)

    def _text(self, cells: list[Any]) -> str:
        """Words can stand in a second text column. A number there is only a count, under "line" or "words"."""
        first, *others = (text_of(cells[index]) for index in self.texts)
        return first or next((text for text in others if re.search(r"[^\W\d]", text)), "")

    def _time_columns(self) -> dict[int, Column]:
        """One column that shows the order of day and month settles it for the others."""
        headings = self.sheet.headings
        cells = {
            index: [row[index] for rows in self.calls.values() for _, row in rows]
            for kind in ("date", "start", "end")
            for index in _columns(headings, kind)
        }
        habits = {index: Habits.of(column, self.sheet.decimal_mark) for index, column in cells.items()}
        orders = {each.day_first for each in habits.values()} - {None}
        if len(orders) == 1:
            habits = {index: replace(each, day_first=next(iter(orders))) for index, each in habits.items()}
        return {index: Column(headings[index], _unit(key_of(headings[index])), habits[index]) for index in cells}

    def _turns_column(self, kind: str) -> int | None:
        """A column that never changes within a call is about the call, not about its turns."""
        for index in _columns(self.sheet.headings, kind):
            if any(len({text_of(cells[index]) for _, cells in rows}) > 1 for rows in self.calls.values()):
                return index
        return None

    def _time(self, index: int | None, number: int, cells: list[Any]) -> Time | None:
        return None if index is None else read_time(cells[index], self.times[index], number)

    def _started_at(self, rows: Rows, times: Times) -> datetime | None:
        """For a call whose turns have no dates. A date alone takes its time of day from the first turn."""
        dates, starts = _columns(self.sheet.headings, "date"), _columns(self.sheet.headings, "start")
        for index in starts + dates:
            number, cell = next(((n, cells[index]) for n, cells in rows if text_of(cells[index])), (0, None))
            is_given = index in dates and ":" not in text_of(cell)  # a time alone is no date
            if (is_given or holds_a_date(cell)) and (day := read_date(cell, self.times[index], number)):
                return day + timedelta(seconds=0 if ":" in text_of(cell) else times.time_of_day)
        return None


def _name(key: str) -> str:
    return _UNIT.sub("", key[:100]).replace("_", "")


def _columns(headings: list[str], kind: str) -> list[int]:
    names = [_name(key_of(heading)) for heading in headings]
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
