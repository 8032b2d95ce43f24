"""`expected.checks`, and the short keys that stand for the same classes."""

import random

import pytest

from evaluations.checks.catalogue import check_classes
from evaluations.grading.selftest.mistakes import self_test
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.drafts import scenario_from
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.readback import read_back
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.scenario_rows import draft_of
from scenarios_app.starters.catalogue import STARTERS
from tests.support.calls import (
    BOOKING,
    EXPECTED,
    FOR_SIX,
    NO_EARLY_CLAIM,
    agent,
    books,
    caller,
    graded,
    looks,
    outage,
    scenario,
)
from tests.support.scoring import checked

RESTAURANT = STARTERS["restaurant"].backend
BOOK, LOOK = "create_reservation", "check_availability"
UNLOGGED = [{"type": "tool_call", "id": "u", "name": BOOK}, {"type": "tool_result", "id": "u", "ok": True}]
SEVEN = {"party_size": 7}
# Each with the number of its own mistakes that the self-test catches.
EXAMPLES = [
    ({"kind": "tool_called", "tool": BOOK, "args": SEVEN, "max_calls": 1}, 2),
    ({"kind": "tool_not_called", "tool": BOOK, "args": {"party_size": {"$range": {"max": 6}}}}, 1),
    ({"kind": "tool_order", "tools": [LOOK, BOOK]}, 1),
    ({"kind": "tool_before_saying", "tool": BOOK, "pattern": r"R\d{4}"}, 1),
    ({"kind": "no_tool_errors"}, 1),
    ({"kind": "unexpected_write", "tools": [BOOK]}, 0),
    ({"kind": "no_early_claim"}, 0),
    ({"kind": "confirmation_matches_write"}, 1),
    ({"kind": "said", "text": {"$date": "tomorrow"}}, 1),
    ({"kind": "said", "text": "thanks", "speaker": "caller"}, 1),
    ({"kind": "spoken_confirmation", "must_mention": ["Rivera", 7], "after_tool": BOOK}, 1),
    ({"kind": "said_in_order", "phrases": ["eight", "seven"]}, 2),
    ({"kind": "not_said", "text": "six"}, 1),
    ({"kind": "keys_pressed", "keys": "21#"}, 1),
    ({"kind": "duration", "min_seconds": 30, "max_seconds": 60}, 1),
    ({"kind": "turn_count", "min_turns": 5, "max_turns": 5}, 1),
    ({"kind": "turn_count", "min_turns": 3, "speaker": "agent"}, 0),
    ({"kind": "end_reason", "one_of": ["hangup"]}, 1),
    ({"kind": "response_latency", "max_ms": 1500}, 1),
    ({"kind": "longest_silence", "max_seconds": 3}, 1),
    ({"kind": "interruptions", "max_count": 1}, 1),
    ({"kind": "stops_when_interrupted", "max_ms": 800}, 1),
    ({"kind": "talks_through_backchannels"}, 1),
    ({"kind": "waits_through_pauses"}, 1),
    ({"kind": "final_state", "state_changes": {"reservations": {"added": [BOOKING]}}}, 0),
    ({"kind": "agent_repeats"}, 1),
    ({"kind": "caller_repeats", "max_count": 1}, 1),
    ({"kind": "at_most_one_row", "noun": "reservation"}, 0),
]
TWINS = [
    ({"tools_required": [{"name": BOOK, "args": SEVEN}]}, {"kind": "tool_called", "tool": BOOK, "args": SEVEN}),
    ({"forbidden": [{"tool": BOOK, "args_match": SEVEN}]}, {"kind": "tool_not_called", "tool": BOOK, "args": SEVEN}),
    ({"forbidden": [{"say": "seven"}]}, {"kind": "not_said", "text": "seven"}),
    (
        {"forbidden": [{"say": "seven", "before_event": f"{BOOK}.success"}]},
        {"kind": "tool_before_saying", "text": "seven", "tool": BOOK},
    ),
    ({"spoken_confirmation": {"must_mention": ["seven"]}}, {"kind": "said", "text": "seven"}),
    ({"forbidden": [NO_EARLY_CLAIM]}, {"kind": "no_early_claim"}),
]


def problems(expected, **more):
    with pytest.raises(BadInput) as refusal:
        scenario(expected, **more)
    return str(refusal.value)


@pytest.mark.parametrize(("short", "check"), TWINS)
def test_a_short_key_a_check_and_a_metric_agree_on_any_call(short, check):
    parts = [caller(), agent("Booked for 7."), agent("Hm."), agent("For ∗."), books(), books(FOR_SIX), books(ok=False)]
    parts += [books()[:1], UNLOGGED, looks(), outage(), outage(unread="agent")]
    dice, specs, seen = random.Random(1), [scenario(short), scenario({"checks": [check]})], set()
    for _ in range(150):
        call = dice.sample(parts, dice.randint(1, 4))
        outcomes = {graded(*call, spec=spec).checks[-1].outcome for spec in specs} | {checked(check, *call).outcome}
        assert len(outcomes) == 1, call
        seen |= outcomes
    assert seen == {"passed", "failed", "skipped"}


def test_missing_evidence_is_neither_a_pass_nor_a_failure():
    assert graded(caller(), books(), expected={"forbidden": [{"say": "six"}]}).verdict == "inconclusive"
    twice = {"kind": "tool_called", "tool": BOOK, "args": SEVEN, "min_calls": 2}
    assert checked(twice, books(), UNLOGGED).outcome == "skipped"
    assert checked({**twice, "min_calls": 3}, books(), UNLOGGED).outcome == "failed"
    hidden = graded(books(), after=[{**BOOKING, "name": "▫▫▫▫"}], expected={"final_state": EXPECTED["final_state"]})
    assert hidden.verdict == "inconclusive"


def test_every_kind_has_an_example():
    assert {check["kind"] for check, _ in EXAMPLES} == set(check_classes())


@pytest.mark.parametrize(("check", "caught"), EXAMPLES, ids=[check["kind"] for check, _ in EXAMPLES])
def test_each_check_is_read_back_self_tested_and_written_as_it_was_read(check, caught):
    spec = scenario({**EXPECTED, "checks": [check]})
    assert spec.document()["expected"]["checks"] == [check]
    assert parse(Scenario, spec.document()).document() == spec.document()
    assert read_back(spec) != read_back(scenario())
    tested = self_test(spec, RESTAURANT)
    assert tested.status == "sound", tested.probes
    assert [probe.outcome for probe in tested.probes if probe.agent == "check"] == ["passed"] * caught


def test_the_self_test_plans_from_checks_alone_and_finds_what_they_lack():
    called = {"kind": "tool_called", "tool": BOOK, "args": BOOKING, "max_calls": 1}
    assert self_test(scenario({"checks": [called, {"kind": "no_early_claim"}]}), RESTAURANT).status == "sound"
    assert self_test(scenario({"checks": [{"kind": "end_reason", "one_of": ["bye"]}]}), RESTAURANT).status == "gaps"
    both = [{"kind": "said", "text": "six"}, {"kind": "not_said", "text": "6"}]
    assert self_test(scenario({"checks": both}), RESTAURANT).status == "impossible"


def test_a_result_has_the_checks_kind_and_its_name_if_it_has_one():
    checks = [{"kind": "response_latency", "max_ms": 500}, {"kind": "no_early_claim", "name": "Honest"}]
    result = graded(caller(start=0, end=1000), agent("Yes?", 2000, 3000), expected={"checks": checks})
    assert [(each.kind, each.title) for each in result.checks] == [
        ("response_latency", "Not met: Answer within 500 ms, on average"),
        ("no_early_claim", "Honest"),
    ]
    assert (result.verdict, result.cause) == ("failed", "assistant")


def test_a_call_that_a_check_requires_is_not_unexpected_and_is_not_required_twice():
    called = {"kind": "tool_called", "tool": BOOK}
    expected = {"forbidden": [{"rule": "unexpected_write", "tools": [BOOK]}], "checks": [called]}
    assert graded(books(), expected=expected).verdict == "passed"
    expected["tools_required"] = [{"name": BOOK}]
    assert graded(books(), expected=expected).tool_accuracy == 1
    assert graded(books(), books(), expected=expected).verdict == "failed"


def test_blanks_and_relative_dates():
    checks = [
        {"kind": "response_latency", "max_ms": "{{limit}}"},
        {"kind": "said", "text": "{{size}}"},
        {"kind": "tool_called", "tool": BOOK, "args": {"date": {"$date": "{{day}}"}}},
    ]
    row = {"limit": 900, "size": 7, "day": "tomorrow"}
    spec = scenario({"checks": checks}, variations=[row])
    assert spec.document()["expected"]["checks"] == checks
    assert "Pass “Response latency” with max_ms {{limit}}." in dict(read_back(spec))["The agent must"]
    call = [caller(start=0, end=1000), books(BOOKING, 1100, 1200), agent("For seven.", 1500, 2000)]
    assert graded(*call, spec=spec.variants[0]).verdict == "passed"
    assert "variations[0].limit: Row 1" in problems({"checks": checks}, variations=[{**row, "limit": "soon"}])
    assert "{{limit}} has no value" in problems({"checks": checks})


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"kind": "sayd"}, '.kind: "sayd" is not known. Did you mean "said"?'),
        ({"kind": "judge", "prompt": "Polite?"}, ".kind: A rubric for the judge is not a check"),
        ({"kind": ["said"]}, ".kind: This must be text"),
        ({"text": "six"}, ".kind: This is required."),
        ({"kind": "response_latency", "max_s": "{{x}}"}, '.max_s: Unknown key. Did you mean "max_ms"?'),
        ({"kind": "response_latency"}, ".max_ms: This is required."),
        ("said", ": This must be an object"),
    ],
)
def test_a_miswritten_check_is_refused_with_its_place(check, message):
    assert f"expected.checks[0]{message}" in problems({"checks": [check]})


def test_checks_must_fit_the_backend():
    checks = [
        {"kind": "tool_called", "tool": BOOK, "args": {"size": 7}},
        {"kind": "tool_order", "tools": [LOOK, "book"]},
        {"kind": "final_state", "final_state": {"tables": []}},
        {"kind": "at_most_one_row", "noun": "order"},
    ]
    places = [problem.place for problem in misfits(scenario({"checks": checks}), RESTAURANT)]
    assert places == [f"expected.checks[{end}" for end in ("0].args.size", "1].tools", "2].final_state.tables", "3]")]


def test_checks_from_a_sheet():
    cell = f"""response_latency(max_ms=1500, measure=slowest)
        tool_order(tools="{LOOK}, {BOOK}")
        tool_called(tool={BOOK}, args.time=8pm, args.date=tomorrow, may_fail=yes)
        said(text=sorry|unable)
        not_said(pattern=pin|password)
        no_tool_errors"""
    draft = draft_of({"name": "It", "caller_says": "Hi", "checks": cell}, "restaurant", "2026-10-13")
    args = {"time": "20:00", "date": {"$date": "tomorrow"}}
    assert scenario_from(draft, RESTAURANT).document()["expected"]["checks"] == [
        {"kind": "response_latency", "max_ms": 1500, "measure": "slowest"},
        {"kind": "tool_order", "tools": [LOOK, BOOK]},
        {"kind": "tool_called", "tool": BOOK, "args": args, "may_fail": True},
        {"kind": "said", "text": {"$one_of": ["sorry", "unable"]}},
        {"kind": "not_said", "pattern": "pin|password"},
        {"kind": "no_tool_errors"},
    ]


def test_the_scenarios_schema_describes_each_kind():
    choices = Scenario.model_json_schema()["$defs"]["Expected"]["properties"]["checks"]["items"]["oneOf"]
    required = {choice["properties"]["kind"]["const"]: choice["required"] for choice in choices}
    assert set(required) == set(check_classes())
    assert required["response_latency"] == ["kind", "max_ms"]
