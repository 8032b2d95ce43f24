"""A small language for writing calls and scenarios."""

from evaluations.core.call import CallRecord
from evaluations.core.summary import Tabulator
from evaluations.grading.grading import grade
from scenarios_app.spec.base import parse
from scenarios_app.spec.scenario import Scenario

REQUEST = "Hi, can I book a table for six, actually seven, tomorrow at eight under Rivera?"
SLOT = {"date": "2026-10-14", "time": "20:00", "party_size": 7}
BOOKING = {"name": "Rivera", **SLOT}
FOR_SIX = {**BOOKING, "party_size": 6}
CONFIRMATION = "Your table for seven is booked for eight."
NO_EARLY_CLAIM = {"rule": "spoken_confirmation_before_tool_success"}
EXPECTED = {
    "tools_required": [
        {"name": "check_availability", "args": SLOT},
        {"name": "create_reservation", "args": BOOKING, "max_calls": 1},
    ],
    "forbidden": [
        {"tool": "create_reservation", "args_match": {"party_size": 6}},
        {"rule": "more_than_one_reservation_created"},
        NO_EARLY_CLAIM,
    ],
    "final_state": {"reservations": [BOOKING]},
    "spoken_confirmation": {"must_mention": ["seven", "eight"], "after_event": "create_reservation.success"},
}


def scenario_file(expected=EXPECTED, **more):
    return {
        "id": "booking",
        "input": {"turns": [REQUEST], "context": {"today": "2026-10-13"}},
        "expected": expected,
        **more,
    }


def scenario(expected=EXPECTED, **more):
    return parse(Scenario, scenario_file(expected, **more))


def says(speaker, text, start=None, end=None, **more):
    return [{"type": "speech", "speaker": speaker, "text": text, "start_ms": start, "end_ms": end, **more}]


def agent(text, start=None, end=None, **more):
    return says("agent", text, start, end, **more)


def caller(text=REQUEST, start=None, end=None):
    return says("caller", text, start, end)


def uses(name, args=None, start=None, end=None, ok=True, result=None, key="t"):
    return [
        {"type": "tool_call", "id": key, "name": name, "args": args or {}, "at_ms": start},
        {"type": "tool_result", "id": key, "ok": ok, "result": result, "at_ms": end},
    ]


def looks(start=None, end=None):
    return uses("check_availability", SLOT, start, end, key="look")


def books(args=BOOKING, start=None, end=None, **more):
    return uses("create_reservation", args, start, end, **more)


def outage(**more):
    return [{"type": "error", "cause": "infrastructure", "message": "The line dropped.", **more}]


def call_file(*parts, before=(), after=(BOOKING,), **more):
    states = {"initial_state": before, "final_state": after}
    tables = {k: v if isinstance(v, dict) else {"reservations": list(v)} for k, v in states.items() if v is not None}
    return {"events": [event for part in parts for event in part], **tables, **more}


def good_call(**more):
    return call_file(caller(), looks(), books(), agent(CONFIRMATION), **more)


def graded(*parts, expected=EXPECTED, spec=None, **more):
    return grade(parse(CallRecord, call_file(*parts, **more)), spec or scenario(expected))


def check(result, kind):
    return next(each for each in result.checks if each.kind == kind)


def summarise_grades(grades):
    tabulator = Tabulator()
    for each in grades:
        tabulator.add(each)
    return tabulator.summary()
