"""Kinds of turn, criteria, endings and alternatives: as they are read, read back, varied and self-tested."""

import json

import pytest

from evaluations.checks.catalogue import check_classes
from evaluations.grading.selftest.mistakes import self_test
from scenarios_app.spec.authored import authored_in
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.drafts import scenario_from
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.readback import read_back
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.scenario_rows import draft_of
from scenarios_app.starters.catalogue import STARTERS
from tests.checks.test_in_scenarios import EXAMPLES
from tests.support.calls import EXPECTED, NO_EARLY_CLAIM, scenario

RESTAURANT = STARTERS["restaurant"].backend
BOOK, LOOK = "create_reservation", "check_availability"
NOTICE = {"kind": "said", "text": "recorded"}
TODAY = {"today": "2026-10-13"}
EVERYTHING = {
    "id": "Everything",
    "input": {
        "first_speaker": "agent",
        "turns": [
            "Hello?",
            {"keys": "02#"},
            {"silence_seconds": 8},
            {"say": "Who?", "expect": [NOTICE, "It is brief."]},
        ],
        "answers": [{"if_pressed": "1", "say": "Sales."}],
    },
    "expected": {
        "criteria": ["It is polite.", {"text": "Right days.", "reference": "Shut on Sundays.", "document": "Hours"}],
        "ended_by": "agent",
        "any_of": [{"tools_required": [{"name": "exchange"}]}, {"criteria": [{"text": "It refuses."}]}],
    },
}
HANG_UP = {"name": "end_call", "ends_call": "hang_up", "steps": [{"do": "reply", "result": "Ended"}]}
ITEMS = {
    "name": "items",
    "schema": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"}}}},
}
SWAP = {"name": "swap", "parameters": [ITEMS], "steps": [{"do": "reply", "result": "Done"}]}
NO_TABLES = parse(Backend, {"name": "desk", "tools": [HANG_UP, SWAP]})

# The script settles the caller's words, and one turn cannot be interrupted twice.
OF_AN_ANSWER = [
    check
    for check, _ in EXAMPLES
    if check_classes()[check["kind"]].fits_a_turn and "speaker" not in check and "max_count" not in check
]


def with_turns(*expects, expected=EXPECTED, **more):
    turns = [{"say": "Hello.", "expect": list(expect)} for expect in expects]
    return scenario(expected, input={"turns": turns, "context": TODAY}, **more)


def sentences(tested, outcome):
    return [probe.sentence for probe in tested.probes if probe.outcome == outcome]


def test_plain_turns_and_criteria_stay_text_and_nothing_is_lost_in_json_or_yaml():
    spec = parse(Scenario, EVERYTHING)
    document = spec.document()
    assert (document["input"], document["expected"]["criteria"]) == (
        EVERYTHING["input"],
        EVERYTHING["expected"]["criteria"],
    )
    assert document["expected"]["any_of"][1] == {"criteria": ["It refuses."]}
    for name in ("a.json", "a.yaml"):
        assert parse(Scenario, authored_in(json.dumps(document).encode(), name).value).document() == document
    assert [(each.turn, each.alternative) for each in spec.all_criteria] == [(None, None)] * 2 + [(4, None), (None, 2)]


@pytest.mark.parametrize(
    ("turn", "expected", "message"),
    [
        ({"keys": "two"}, EXPECTED, "input.turns[0].keys: Use only the keys of a telephone"),
        ({"say": "Hi.", "keys": 2}, EXPECTED, "input.turns[0].keys: This turn also has say."),
        ({"expect": [NOTICE]}, {}, "input.turns[0].say: Give the caller words to say"),
        ({"say": "Hi.", "expect": [{"kind": "final_state"}]}, {}, "is about the whole call"),
        ({"say": "Hi.", "expect": [{**NOTICE, "text": {"$date": "today"}}]}, {}, "input.turns[0].expect[0].text:"),
        ("Hi.", {"criteria": [{"text": "Polite.", "mandatory": False}]}, "expected: There is nothing to check"),
        ("Hi.", {"any_of": [{"ended_by": "agent"}, {}]}, "expected.any_of[1]: There is nothing to check"),
    ],
)
def test_a_fault_is_named_where_it_stands(turn, expected, message):
    with pytest.raises(BadInput) as refusal:
        scenario(expected, input={"turns": [turn]})
    assert message in str(refusal.value)


def test_everything_is_read_back():
    sections = dict(read_back(parse(Scenario, EVERYTHING)))
    del sections["Also"]
    assert sections == {
        "The call": [
            "The agent speaks first.",
            "The caller says “Hello?”",
            "Then they press 02#.",
            "Then they stay silent for 8 s.",
            "Then they say “Who?”",
            "In the answer to turn 4, the agent must: Say “recorded”.",
            "In the answer to turn 4, the judge must find: “It is brief.”",
            "If the agent presses 1, they say “Sales.”",
        ],
        "The agent must": ["End the call by hanging up."],
        "The judge must find": [
            "“It is polite.”",
            "“Right days.”",
            "For that, the judge is told “Shut on Sundays.”",
            "For that, the judge reads the document “Hours”.",
        ],
        "And either, as outcome 1": ["The agent must: Call exchange."],
        "Or else, as outcome 2": ["The judge must find: “It refuses.”"],
    }


def test_blanks_are_filled_in_turns_criteria_and_alternatives():
    call = {"kind": "tool_called", "tool": BOOK, "args": {"time": "{{when}}"}}
    expect = [call, {**NOTICE, "text": "{{when}}"}, "{{when}}", {"kind": "response_latency", "max_ms": "{{pin}}"}]
    alternative = {"checks": [call], "spoken_confirmation": [{"must_mention": ["{{when}}"]}], "criteria": ["{{pin}}"]}
    [variant] = scenario(
        {"any_of": [alternative]},
        input={"turns": [{"keys": "{{pin}}#", "expect": expect}]},
        variations=[{"when": "8pm", "pin": 1234}],
        blank_types={"when": "time"},
    ).variants
    typed = {**call, "args": {"time": "20:00"}}
    assert variant.input.document()["turns"] == [
        {
            "keys": "1234#",
            "expect": [typed, {**NOTICE, "text": "8pm"}, "8pm", {"kind": "response_latency", "max_ms": 1234}],
        }
    ]
    assert variant.expected.document()["any_of"] == [
        {"checks": [typed], "spoken_confirmation": [{"must_mention": ["8pm"]}], "criteria": ["1234"]}
    ]


def test_a_misspelt_tool_is_refused_in_a_turn_and_an_alternative_but_not_without_a_backend():
    spec = with_turns([{"kind": "tool_called", "tool": "bok"}], expected={"any_of": [{"forbidden": [{"tool": "lok"}]}]})
    assert [problem.place for problem in misfits(spec, RESTAURANT)] == [
        "input.turns[0].expect[0].tool",
        "expected.any_of[0].forbidden[0].tool",
    ]
    assert misfits(spec, None) == []
    assert [problem.place for problem in misfits(scenario({"final_state": {"orders": []}}), None)] == [
        "expected.final_state.orders"
    ]


def test_the_self_test_acts_out_each_turn_and_its_mistakes():
    first = [NOTICE, {"kind": "tool_not_called", "tool": BOOK}, {"kind": "tool_called", "tool": LOOK}]
    second = [
        {"kind": "response_latency", "max_ms": 900},
        {"kind": "spoken_confirmation", "must_mention": ["Rivera"], "after_tool": BOOK},
        {"kind": "said_in_order", "phrases": ["fee", "table"]},
        {"kind": "not_said", "text": "seven"},
    ]
    backwards = {**EXPECTED, "tools_required": EXPECTED["tools_required"][::-1]}
    tested = self_test(with_turns(first, second, expected=backwards), RESTAURANT)
    assert (tested.status, sentences(tested, "failed")) == ("sound", [])
    assert sum("in the answer to turn" in sentence for sentence in sentences(tested, "passed")) == 8


@pytest.mark.parametrize("check", [*OF_AN_ANSWER, {"kind": "interruptions"}])
def test_every_check_that_fits_a_turn_is_self_tested_in_one(check):
    turns = ["Hello.", {"say": "A table, thanks.", "expect": [check]}, "Bye."]
    tested = self_test(scenario(input={"turns": turns, "context": TODAY}), RESTAURANT)
    assert sentences(tested, "failed") == []


def test_a_turn_that_contradicts_the_rest_is_impossible():
    tested = self_test(with_turns([NOTICE], expected={"forbidden": [{"say": "recorded"}]}), None)
    assert tested.status == "impossible"


@pytest.mark.parametrize(
    ("expected", "status"),
    [
        ({"ended_by": "agent"}, "sound"),
        ({"ended_by": "caller"}, "gaps"),
        ({"ended_by": "agent", "tools_required": [{"name": "end_call"}]}, "sound"),
        ({"ended_by": "transfer", "tools_required": [{"name": "end_call"}]}, "impossible"),
        ({"criteria": ["It is polite."]}, "sound"),
        ({"criteria": ["It is polite."], "any_of": [{"ended_by": "caller"}, {"ended_by": "agent"}]}, "sound"),
        ({"any_of": [{"ended_by": "transfer"}, {"forbidden": [{"say": "idiot"}]}]}, "gaps"),
        ({"any_of": [{"ended_by": "transfer"}, {"criteria": ["It refuses."]}]}, "sound"),
        (
            {
                "forbidden": [{"tool": "swap"}],
                "any_of": [{"ended_by": "agent"}, {"tools_required": [{"name": "swap"}]}],
            },
            "impossible",
        ),
        (
            {
                "tools_required": [
                    {"name": "swap", "args": {"items": {"$unordered": [{"id": "a"}, {"id": {"$pattern": "b+"}}]}}}
                ]
            },
            "sound",
        ),
    ],
)
def test_the_self_test_of_a_backend_with_no_tables(expected, status):
    assert self_test(scenario(expected), NO_TABLES).status == status


def test_the_self_test_acts_out_an_agents_own_tools():
    call = {"name": "book_slot", "args": {"size": 7}}
    loose = self_test(scenario({"tools_required": [call]}), None)
    assert "An agent that calls book_slot twice would pass." in sentences(loose, "failed")
    tight = {"tools_required": [{**call, "max_calls": 1}], "forbidden": [NO_EARLY_CLAIM]}
    assert self_test(scenario(tight), None).status == "sound"


def test_a_spreadsheet_row_can_say_it_too():
    row = {
        "name": "From a sheet",
        "who_speaks_first": "Agent",
        "caller_says": "Hello?\n[Press 02#]\n[silence 7,5 s]",
        "in_answer_to_turn": "1: said(text=recorded)\nTurn 3: Asks (once) if they are there.",
        "criteria": "It gives the right days.",
        "judge_facts": "Shut on Sundays.",
        "who_ends_call": "Agent",
        "one_of_these": "tool_called(tool=swap)\nEnded by the agent\nIt refuses.",
        "confirm_after_write": "no",
    }
    document = scenario_from(draft_of(row, "", "2026-10-13"), None).document()
    assert document["input"] == {
        "first_speaker": "agent",
        "turns": [
            {"say": "Hello?", "expect": [NOTICE]},
            {"keys": "02#"},
            {"silence_seconds": 7.5, "expect": ["Asks (once) if they are there."]},
        ],
        "context": TODAY,
    }
    assert document["expected"] == {
        "criteria": [{"text": "It gives the right days.", "reference": "Shut on Sundays."}],
        "ended_by": "agent",
        "any_of": [
            {"checks": [{"kind": "tool_called", "tool": "swap"}]},
            {"ended_by": "agent"},
            {"criteria": ["It refuses."]},
        ],
    }
    with pytest.raises(BadInput, match="In answer to turn: the caller has no turn 4"):
        draft_of({**row, "in_answer_to_turn": "4: Polite."}, "", "2026-10-13")
