import io
from datetime import UTC, datetime, time

import openpyxl
import pytest

from scenarios_app.spec.base import BadInput
from tests.sources.reading import calls, one, said


def sheet(heading, first, second):
    return f"Speaker;Text;{heading}\nAgent;Hello;{first}\nCustomer;Hi;{second}\n"


@pytest.mark.parametrize(
    ("heading", "first", "second", "step"),
    [
        ("start", "0", "2,000", 1000),
        ("start_ms", "0", "2000", 1000),
        ("Start (ms)", "0", "2.000", 1000),
        ("time", "0:00", "0:02", 1000),
        ("time", "23:59:59", "00:00:01", 1000),
        ("begin", "1800000000000", "1800000002000", 1000),
        ("timestamp", "2027-01-15T08:00:00.5Z", "2027-01-15T09:00:02.5+01:00", 0),
    ],
)
def test_times_in_any_form_become_offsets(heading, first, second, step):
    call = one(sheet(heading, first, second))
    assert said(call) == [("agent", "Hello", 0, None), ("caller", "Hi", 2000, None)]
    assert (call.source, call.clock_step_ms, call.tools_recorded) == ("sheet", step, False)


def test_a_workbook_holds_many_calls():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [
        ["Calls"],
        ["Call ID", "Role", "Message", "Start", "End"],
        [1, "Sam", "Hello", time(0, 0, 1), time(0, 0, 2)],
        [2, "Kim", "Hello"],
        [1, "Lee", "Hi", time(0, 0, 3), time(0, 0, 4)],
        [2, "Pat", "Hi"],
    ]:
        book.active.append(row)
    book.save(stream)
    first, second = calls(stream.getvalue(), agent_speaker="Sam, Kim")
    assert (first.id, first.duration_ms, said(first)) == (
        "1",
        4000,
        [("agent", "Hello", 1000, 2000), ("caller", "Hi", 3000, 4000)],
    )
    assert (second.id, [turn[0] for turn in said(second)]) == ("2", ["agent", "caller"])
    with pytest.raises(BadInput, match=r'Call "2": The speakers are "Kim", "Pat"'):
        calls(stream.getvalue(), agent_speaker="Sam")


def test_like_turns_in_one_second_both_count():
    assert len(one("speaker,text,time\nagent,Ready?,1\nuser,Yes,2\nuser,Yes,2\n").events) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (sheet("start", 0, 4200), "unit in the heading"),
        (sheet("time", "14:05", "14:06"), "hours and minutes"),
        (sheet("start", 1, "soon"), 'Row 3: "soon"'),
        (sheet("start", 5, 9) + "Agent;Hello;0\n", "Row 4: the time goes back"),
        (sheet("call_id", "a", ""), "Row 3 has no call id"),
        ("text,start\nHello,1\n", '"speaker"'),
        ("Dear all,\nhello", "not JSON"),
    ],
)
def test_what_is_in_doubt_is_refused(content, message):
    with pytest.raises(BadInput, match=message):
        calls(content)


def dated(headings, cells, *days):
    rows = (f"{n},agent,Hi,{cells.format(day=day, second=second)}" for n, day in enumerate(days) for second in (0, 5))
    return "\n".join([f"call id,speaker,text,{headings}", *rows])


@pytest.mark.parametrize(
    ("headings", "cells", "hour"),
    [
        ("timestamp", "{day} 18:00:0{second}", 18),
        ("timestamp", "6:00:0{second} PM {day}", 18),
        ("timestamp", "{day}", 0),
        ("date,time", "{day},18:00:0{second}", 18),
        ("date,start", "{day},{second}", 0),
        ("started at,offset", "{day} 18:00,{second}", 18),
    ],
)
def test_a_column_of_dates_is_read_in_one_order(headings, cells, hour):
    for days in (("13/10/2026", "04/10/2026"), ("10/13/26", "10/4/26"), ("2026-10-13", "04.10.2026")):
        starts = [call.started_at for call in calls(dated(headings, cells, *days))]
        assert starts == [datetime(2026, 10, day, hour, tzinfo=UTC) for day in (13, 4)]
    for days, message in {
        ("03/10/2026", "04/10/2026"): "Row 2.*day or the month first",
        ("13/10/2026", "10/14/2026"): "some dates have the day first",
        ("13/10/2026", "31/02/2026"): "Row 4.*is not a",
    }.items():
        with pytest.raises(BadInput, match=message):
            calls(dated(headings, cells, *days))
