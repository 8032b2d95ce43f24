"""Checks of one turn's answer, who ends the call, and alternatives."""

import random
from itertools import product

import pytest

from evaluations.core.call import CallRecord
from evaluations.core.timeline import Timeline
from evaluations.facts.script import answers_to
from scenarios_app.spec.base import parse
from tests.support.calls import (
    BOOKING,
    NO_EARLY_CLAIM,
    agent,
    books,
    caller,
    check,
    graded,
    looks,
    outage,
    says,
    scenario,
    uses,
)

BOOK = "create_reservation"
NOTICE = {"kind": "said", "text": "recorded"}
POLITE = {"forbidden": [{"say": "idiot"}]}
HELLO, DATE = "Hello, I need my balance.", "It is the first of May."


def turn(number, text, start=None, end=None):
    return says("caller", text, start, end, script_turn=number)


def keys(speaker, digits, at_ms=None, **more):
    return [{"type": "keys", "speaker": speaker, "digits": digits, "at_ms": at_ms, **more}]


def expecting(first=(), second=(), **expected):
    turns = [{"say": HELLO, "expect": list(first)}, {"say": DATE, "expect": list(second)}]
    return scenario(expected, input={"turns": turns, "context": {"today": "2026-10-13"}})


ONE, TWO = turn(1, HELLO), turn(2, DATE)
ANSWER = caller("Rivera.")


@pytest.mark.parametrize(
    ("spec", "parts", "verdict"),
    [
        (expecting([NOTICE]), [ONE, agent("This is recorded."), TWO, agent("Thanks.")], "passed"),
        (expecting([NOTICE]), [ONE, agent("Birthday?"), TWO, agent("This is recorded.")], "failed"),
        (expecting([NOTICE]), [agent("This is recorded."), ONE, agent("Birthday?"), TWO, agent("Thanks.")], "failed"),
        (expecting([NOTICE]), [ONE, agent("Name?"), ANSWER, agent("This is recorded."), TWO, agent("Hm.")], "failed"),
        (expecting((), [NOTICE]), [ONE, agent("Name?"), ANSWER, agent("Birthday?"), TWO, agent("Recorded.")], "passed"),
        (expecting([NOTICE]), [ONE, agent("One moment."), caller("Okay."), agent("Recorded."), TWO], "passed"),
        (expecting([NOTICE]), [ONE, agent("Birthday?"), TWO, outage(unfinished=True)], "failed"),
        (expecting([NOTICE]), [ONE, agent("This is"), outage()], "inconclusive"),
        (expecting((), [NOTICE]), [ONE, agent("This is recorded."), outage()], "inconclusive"),
        (expecting([{**NOTICE, "kind": "not_said"}]), [ONE, agent("Birthday?"), TWO, agent("Recorded.")], "passed"),
        (expecting([{"kind": "tool_not_called", "tool": BOOK}]), [ONE, agent("Sure?"), TWO, books()], "passed"),
        (expecting((), [{"kind": "tool_called", "tool": BOOK}]), [ONE, books(), TWO, agent("Done.")], "failed"),
        (expecting((), [{"kind": "no_early_claim"}]), [ONE, books(), TWO, agent("You're booked.")], "passed"),
        (expecting([{"kind": "no_early_claim"}]), [ONE, agent("You're booked."), TWO, books()], "failed"),
        (expecting((), [{"kind": "tool_order", "tools": ["a", "b"]}]), [ONE, uses("a"), TWO, uses("b")], "passed"),
        (
            expecting((), [{"kind": "said", "text": {"$date": "tomorrow"}}]),
            [ONE, TWO, agent("October 14th.")],
            "passed",
        ),
    ],
)
def test_a_turns_checks_see_its_answer_alone(spec, parts, verdict):
    assert graded(*parts, spec=spec).verdict == verdict


def test_a_turns_result_names_it_and_points_into_the_whole_call():
    result = graded(ONE, agent("Birthday?"), TWO, agent("This is recorded."), spec=expecting((), [NOTICE]))
    assert [(each.reason, each.events) for each in result.checks] == [("Turn 2: The agent said “recorded”.", [3])]


def test_a_write_that_a_turn_requires_is_expected():
    spec = expecting([{"kind": "tool_called", "tool": BOOK}], forbidden=[{"rule": "unexpected_write", "tools": [BOOK]}])
    result = graded(ONE, books(), TWO, agent("Done."), spec=spec)
    assert (result.verdict, result.tool_accuracy) == ("passed", 1)


@pytest.mark.parametrize(("kind", "verdict"), [("said", "failed"), ("not_said", "inconclusive")])
def test_a_turn_that_a_transfer_cut_off_never_passes(kind, verdict):
    result = graded(ONE, agent("Recorded."), spec=expecting((), [{**NOTICE, "kind": kind}]), ended_by="transfer")
    assert (result.verdict, result.checks[0].reason) == (
        verdict,
        "Turn 2: The call was transferred before that turn was reached.",
    )


def test_a_criterion_of_a_turn_that_was_not_reached_is_undecided():
    assert (
        graded(ONE, agent("Hold on."), spec=expecting((), ["Polite."]), ended_by="transfer").verdict == "inconclusive"
    )


def test_latency_can_be_limited_for_one_turn_and_runs_from_a_key_press():
    quick = [{"kind": "response_latency", "max_ms": 1000}]
    spec = scenario({}, input={"turns": [{"say": HELLO, "expect": quick}, {"keys": "2", "expect": quick}]})
    parts = [
        turn(1, HELLO, 0, 1000),
        agent("Press 2.", 4000, 5000),
        keys("caller", "2", 6000, end_ms=6100, script_turn=2),
    ]
    result = graded(*parts, agent("Billing.", 6500, 7000), spec=spec)
    assert [each.outcome for each in result.checks] == ["failed", "passed"]


@pytest.mark.parametrize(("answer", "verdict"), [(agent("Still there?"), "passed"), ([], "failed")])
def test_the_answer_to_a_silence_is_checked(answer, verdict):
    silence = {"silence_seconds": 8, "expect": [{"kind": "said", "text": "still there"}]}
    parts = [ONE, agent("Birthday?"), [{"type": "silence", "seconds": 8, "script_turn": 2}], answer]
    assert graded(*parts, spec=scenario({}, input={"turns": [HELLO, silence]})).verdict == verdict


@pytest.mark.parametrize(
    ("second", "verdict"),
    [("Um, it is the 1st of May.", "passed"), ("I would rather speak to somebody else.", "inconclusive")],
)
def test_a_recorded_calls_turn_is_found_by_its_words(second, verdict):
    parts = [caller("Hello, I"), caller("need my balance"), agent("Name?"), ANSWER, agent("Birthday?"), caller(second)]
    assert graded(*parts, agent("This is recorded."), spec=expecting((), [NOTICE])).verdict == verdict


def test_recorded_turns_are_lined_up_whichever_are_missing_or_added():
    script = [f"Please book a table for {size}" for size in ("two", "three", "four", "five", "six")]
    spec, dice = scenario(POLITE, input={"turns": script}), random.Random(0)
    for _ in range(30):
        events, starts = [], {}
        for number, line in enumerate(script, 1):
            if dice.random() < 0.3:
                events += [*ANSWER, *agent("Go on.")]
            if dice.random() < 0.7:
                starts[number] = range(len(events), len(events) + 2)
                events += [*caller(line), *agent("Go on.")]
        assert answers_to(Timeline(parse(CallRecord, {"events": events})), spec.input) == starts


@pytest.mark.parametrize(
    ("expected", "parts", "ending", "verdict"),
    [
        (POLITE, [agent("No.")], {"ended_by": "agent", "unsaid": ["What are your hours?"]}, "failed"),
        (POLITE, [agent("No.")], {"ended_by": "agent", "unsaid": ["Okay.", "Thanks, bye."]}, "passed"),
        (POLITE, [agent("No.")], {"ended_by": "agent", "unsaid": ["Muchas gracias.", "Danke, tschüss!"]}, "passed"),
        (POLITE, [agent("No.")], {"ended_by": "agent", "unsaid": ["Gracias, quiero una mesa."]}, "failed"),
        (POLITE, [], {"ended_by": "transfer"}, "passed"),
        (POLITE, [], {"ended_by": "agent"}, "failed"),
        (POLITE, [keys("agent", "2")], {"ended_by": "caller"}, "passed"),
        ({**POLITE, "ended_by": "agent"}, [], {"ended_by": "agent", "unsaid": ["After the tone."]}, "passed"),
        ({"ended_by": "agent"}, [agent("Hello?")], {"ended_by": "caller"}, "failed"),
        ({"ended_by": "agent"}, [agent("Hello?"), outage()], {}, "inconclusive"),
        ({"ended_by": "transfer"}, [agent("Bye.")], {"ended_by": "agent"}, "failed"),
        ({"ended_by": "transfer"}, [agent("Hold on.")], {"end_reason": "assistant-forwarded-call"}, "passed"),
        ({"ended_by": "caller"}, [agent("Bye.")], {"end_reason": "max_duration_reached"}, "inconclusive"),
        (
            {"any_of": [{"ended_by": "caller"}, {"ended_by": "agent"}]},
            [],
            {"ended_by": "agent", "unsaid": ["Why?"]},
            "passed",
        ),
        (
            {"any_of": [POLITE, {"ended_by": "transfer"}]},
            [agent("No.")],
            {"ended_by": "agent", "unsaid": ["Why?"]},
            "failed",
        ),
    ],
)
def test_who_ends_the_call(expected, parts, ending, verdict):
    assert graded(ONE, *parts, expected=expected, **ending).verdict == verdict


def test_alternatives_follow_three_valued_logic():
    verdicts = {True: "passed", None: "inconclusive", False: "failed"}
    either = {"any_of": [{"tools_required": [{"name": name}]} for name in "ab"]}
    for first, second in product(verdicts, repeat=2):
        result = graded(ONE, uses("a", ok=first), uses("b", ok=second), agent("Hm."), expected=either)
        best = next(ok for ok in verdicts if ok in (first, second))
        assert (result.verdict, result.alternatives) == (verdicts[best], [verdicts[first], verdicts[second]])


def test_a_failure_names_the_nearest_alternative():
    either = {"any_of": [{"ended_by": "transfer"}, {"tools_required": [{"name": BOOK, "args": {"party_size": 8}}]}]}
    assert check(graded(ONE, books(), agent("Hm."), expected=either, ended_by="caller"), "any_of").reason == (
        "None of the accepted outcomes came about. The nearest is outcome 2 of 2: "
        "create_reservation was called, but party_size was 7, not 8."
    )


def test_the_writes_and_rows_of_the_alternative_that_holds_are_expected():
    booked = {"tools_required": [{"name": BOOK}], "state_changes": {"reservations": {"added": [BOOKING]}}}
    expected = {
        "tools_required": [{"name": "check_availability"}],
        "forbidden": [{"rule": "unexpected_write", "tools": [BOOK, "refund"]}, NO_EARLY_CLAIM],
        "state_changes": {},
        "any_of": [{"criteria": ["It offers another day."]}, booked, {"tools_required": [{"name": "refund"}]}],
    }
    result = graded(ONE, looks(), books(), agent("You're booked."), expected=expected)
    assert (result.verdict, result.tool_accuracy, result.alternatives) == ("passed", 1, ["failed", "passed", "failed"])
    assert graded(ONE, looks(), books(), uses("refund"), agent("Hm."), expected=expected).verdict == "failed"


def test_criteria_alone_leave_the_task_passed():
    result = graded(ONE, agent("Hm."), expected={"criteria": ["It is polite."]})
    assert (result.verdict, [each.kind for each in result.checks]) == ("passed", ["conversation"])


@pytest.mark.parametrize(
    ("others", "accuracy"),
    [
        ([looks(), uses("get_customer")], 1),
        ([looks(), looks()], 1 / 2),
        ([uses("get_customer", ok=False)], 1 / 2),
        ([uses("cancel_reservation")], 1 / 2),
        ([looks(), uses("cancel_reservation"), looks()], 1 / 2),
    ],
)
def test_a_needed_look_up_does_not_count_against_accuracy(others, accuracy):
    result = graded(ONE, *others, books(), agent("Hm."), expected={"tools_required": [{"name": BOOK}]})
    assert result.tool_accuracy == accuracy


def test_a_write_that_gives_the_expected_data_does_not_count_against_accuracy():
    expected = {"tools_required": [{"name": "check_availability"}], "final_state": {"reservations": [BOOKING]}}
    assert graded(ONE, looks(), books(), agent("Hm."), expected=expected).tool_accuracy == 1
    assert graded(ONE, looks(), books(), agent("Hm."), expected=expected, after=()).tool_accuracy == 1 / 2


def test_a_greeting_in_the_same_millisecond_is_not_the_first_answer():
    parts = [agent("Welcome to the bistro.", 40, 40), turn(1, HELLO, 40, 40), agent("It is $5.", 340, 340)]
    timing = graded(*parts, expected=POLITE).timing
    assert (timing.first_sound_ms, timing.first_useful_answer_ms) == (300, 300)
