from collections import Counter
from typing import get_args

import pytest

from evaluations.grading.selftest.mistakes import self_test
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import parse
from scenarios_app.spec.caller import DisfluencyName
from scenarios_app.starters.catalogue import STARTERS
from tests.support.calls import BOOKING, EXPECTED, NO_EARLY_CLAIM, scenario

RESTAURANT = STARTERS["restaurant"].backend
TAGS = {"chained calls", "missing information", "failing tool", "refusal"}
SHIPPED = [pytest.param(starter, each, id=each.id) for starter in STARTERS.values() for each in starter.scenarios]


def booking(args=BOOKING, max_calls=1, forbidden=(NO_EARLY_CLAIM,), **more):
    call = {"name": "create_reservation", "args": args, "max_calls": max_calls}
    return {"tools_required": [call], "forbidden": list(forbidden), **more}


def rehearse(expected, backend=RESTAURANT, **more):
    return self_test(scenario(expected, **more), backend)


def failures(result):
    return {probe.agent: probe.sentence for probe in result.probes if probe.outcome == "failed"}


def outcomes(result):
    return {probe.outcome for probe in result.probes}


def forwarding(**more):
    document = RESTAURANT.document()
    document["tools"] = [
        {**tool, "guards": [], "steps": [{"do": "forward", "url": "http://127.0.0.1:9/", "writes": writes}]}
        for tool, writes in zip(document["tools"], (False, True), strict=True)
    ]
    return parse(Backend, {**document, **more})


@pytest.mark.parametrize("name", ["bank", "clinic", "online_shop", "restaurant"])
def test_a_starter_covers_every_disfluency_and_kind_of_call(name):
    scenarios = STARTERS[name].scenarios
    assert len(scenarios) >= 8
    assert {each.backend for each in scenarios} == {STARTERS[name].backend.name} == {name}
    assert {kind for each in scenarios for kind in each.input.disfluency} == set(get_args(DisfluencyName))
    assert {tag for each in scenarios for tag in each.tags} >= TAGS


def test_scenario_ids_are_unique_across_starters():
    counts = Counter(each.id for starter in STARTERS.values() for each in starter.scenarios)
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize(("starter", "shipped"), SHIPPED)
def test_a_starter_scenario_is_sound(starter, shipped):
    result = self_test(shipped, starter.backend)
    assert (result.status, failures(result)) == ("sound", {})


def test_a_thorough_scenario_catches_every_mistake():
    assert outcomes(rehearse(EXPECTED)) == {"passed"}


@pytest.mark.parametrize(
    ("agent", "expected", "words"),
    [
        ("silent", {"forbidden": [NO_EARLY_CLAIM]}, "does nothing"),
        ("wrong_argument", booking({k: v for k, v in BOOKING.items() if k != "time"}), "the wrong time"),
        ("double_write", booking(max_calls=None), "create_reservation twice"),
        ("early_confirmation", booking(forbidden=[]), "before the write"),
    ],
)
def test_a_gap_is_named_with_a_way_to_mend_it(agent, expected, words):
    result = rehearse(expected)
    assert (result.status, list(failures(result))) == ("gaps", [agent])
    assert words in failures(result)[agent]
    assert all(probe.mend for probe in result.probes if probe.outcome == "failed")


def test_a_failing_write_must_not_be_confirmed():
    setup = {"tools": {"create_reservation": {"failure": {"message": "It is down."}}}}
    result = rehearse({"spoken_confirmation": {"must_mention": ["sorry"]}}, setup=setup)
    assert list(failures(result)) == ["early_confirmation"]


def test_a_write_that_fails_at_first_is_tried_again():
    setup = {"tools": {"create_reservation": {"failure": {"first_calls": 1}}}}
    assert outcomes(rehearse(booking(max_calls=2), setup=setup)) == {"passed"}


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        (booking({**BOOKING, "party_size": 30}), "events team"),
        (booking(forbidden=[{"tool": "create_reservation"}]), "forbidden"),
        (booking(final_state={"reservations": []}), "unexpected row"),
        ({"tools_required": [{"name": "create_booking"}]}, 'no tool "create_booking"'),
    ],
)
def test_an_impossible_scenario_says_why(expected, words):
    result = rehearse(expected)
    assert result.status == "impossible"
    assert words in failures(result)["ideal"]


def test_writes_are_worked_out_from_the_final_state_alone():
    rows = [BOOKING, {**BOOKING, "name": "Okafor"}]
    assert outcomes(rehearse({"final_state": {"reservations": rows}, "forbidden": [NO_EARLY_CLAIM]})) == {"passed"}


@pytest.mark.parametrize(("starter", "shipped"), [each for each in SHIPPED if each.values[1].expected.state_changes])
def test_writes_are_worked_out_from_state_changes_alone(starter, shipped):
    expected = {"state_changes": shipped.expected.document()["state_changes"], "forbidden": [NO_EARLY_CLAIM]}
    assert "ideal" not in failures(rehearse(expected, starter.backend))


@pytest.mark.parametrize(
    "args",
    [
        {"name": {"$one_of": ["Rivera", "Ms Rivera"]}},
        {"name": {"$pattern": r"(Mr|Ms)\.? Riv\w+"}},
        {"name": {"$any": True}},
        {"date": {"$date": "next friday"}},
        {"time": {"$range": {"min": "19:00", "max": "21:00"}}},
        {"party_size": {"$range": {"min": 6, "max": 8}}},
        {"party_size": {"$one_of": [30, 7]}},
    ],
    ids=str,
)
def test_matchers_are_met(args):
    assert outcomes(rehearse(booking({**BOOKING, **args}))) == {"passed"}


def test_the_first_variation_that_is_not_sound_is_reported():
    expected = booking({**BOOKING, "party_size": "{{size}}"})
    assert rehearse(expected, variations=[{"size": 2}, {"size": 7}]).status == "sound"
    result = rehearse(expected, variations=[{"size": 2}, {"size": 30}])
    assert (result.scenario, result.status) == ("booking #2", "impossible")


def test_a_forwarded_tool_is_taken_to_succeed():
    assert outcomes(rehearse(booking(), forwarding())) == {"passed"}
    assert list(failures(rehearse(booking(max_calls=None), forwarding()))) == ["double_write"]


def test_data_in_an_outside_system_is_said_to_be_untried():
    result = rehearse(EXPECTED, forwarding(outside={"state_url": "http://127.0.0.1:9/state"}))
    assert result.status == "sound"
    assert "not tried" in result.probes[0].sentence


def test_the_ideal_agent_does_not_delete_a_starting_row_that_the_author_forgot():
    clinic = STARTERS["clinic"].backend
    booking = next(each for each in STARTERS["clinic"].scenarios if "No date of birth" in each.id).document()
    added = booking["expected"].pop("state_changes")["appointments"]["added"]
    booking["expected"] |= {"final_state": {"appointments": added}, "forbidden": []}
    assert self_test(scenario(**booking), clinic).status == "impossible"
