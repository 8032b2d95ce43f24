"""Blanks, and the rows that fill them."""

import pytest

from evaluations.grading.selftest.mistakes import self_test
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.drafts import scenario_from
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.table_files import read_pasted_variations
from scenarios_app.starters.catalogue import STARTERS
from tests.support.calls import scenario

BACKEND = STARTERS["restaurant"].backend
ROW = {"time": "8pm", "day": "14 Oct 2026", "size": "4"}


def varied(*rows):
    args = {"time": "{{time}}", "date": "{{day}}", "party_size": "{{size}}"}
    draft = {
        "id": "Varied",
        "input": {"turns": ["{{size}} at {{time}} on {{day}}"], "context": {"today": "2026-10-13"}},
        "expected": {"tools_required": [{"name": "check_availability", "args": args}]},
        "variations": list(rows),
    }
    return scenario_from(draft, BACKEND)


@pytest.mark.parametrize("day", ["2026-10-14", "Tomorrow", "14/10/2026", "October 14, 2026"])
def test_a_day_can_be_written_as_in_any_other_box(day):
    assert varied({**ROW, "day": day}).variants[0].expectations.tools_required[0].args["date"] == "2026-10-14"


def test_a_value_is_said_as_typed_and_compared_in_its_type():
    spec = varied(ROW, {**ROW, "time": "19:30", "day": "tomorrow"})
    stored = Scenario.model_validate(spec.document())
    assert stored.variants[0].input.spoken_turns == ["4 at 8pm on 14 Oct 2026"]
    assert [each.expectations.tools_required[0].args for each in stored.variants] == [
        {"time": time, "date": "2026-10-14", "party_size": 4} for time in ("20:00", "19:30")
    ]
    assert scenario_from(spec.document(), BACKEND).document() == spec.document()


@pytest.mark.parametrize(
    ("name", "cell"), [("time", "late"), ("time", "8"), ("size", "few"), ("size", "2.5"), ("day", "soon"), ("day", "")]
)
def test_a_fault_stands_at_its_cell_and_names_the_row(name, cell):
    with pytest.raises(BadInput) as error:
        varied(ROW, {**ROW, name: cell})
    [(path, message)] = error.value.problems
    assert (path, message[:7], "expected" in message) == (("variations", 1, name), "Row 2: ", False)


@pytest.mark.parametrize(
    "more",
    [
        {"input": {"turns": ["I am {{name}}"]}},
        {"input": {"turns": ["I am {{first name}}"]}},
        {"input": {"turns": ["Hi"], "answers": [{"if_asked": ["name"], "say": "{{ name }}"}]}},
        {"input": {"simulated_caller": {"goal": "Book", "facts": ["You are {{name}}"]}}},
        {"input": {"turns": ["Hi"], "context": {"caller": "{{name}}"}}},
        {"input": {"turns": ["I am {{name}}"]}, "variations": [{"name": "{{other}}"}]},
        {"phrases": {"claims": ["booked for {{name}}"]}},
    ],
)
def test_a_scenario_with_an_unfilled_blank_opens_but_is_neither_sound_nor_saved_nor_played(more):
    stored = scenario(**more)
    assert "has no value" in misfits(stored, BACKEND)[0].message
    tested = self_test(stored, BACKEND)
    assert (tested.status, "has no value" in tested.probes[0].sentence) == ("impossible", True)
    with pytest.raises(BadInput, match="has no value"):
        scenario_from(stored.document(), BACKEND)


@pytest.mark.parametrize(
    "text", ["Name\tTime\r\nIto, Jr\t8pm\r\n", "Ito, Jr\t8pm", 'time,name\n8pm,"Ito, Jr"', '"Ito, Jr", 8pm\n\n']
)
def test_a_paste_is_read_with_or_without_headings(text):
    assert read_pasted_variations(text, ["name", "time"]) == ([{"name": "Ito, Jr", "time": "8pm"}], [])


@pytest.mark.parametrize("heading", ["", "Words\n"])
def test_a_pasted_column_keeps_its_commas(heading):
    rows, _ = read_pasted_variations(f"{heading}Six, no, seven\nTwo", ["words"])
    assert rows == [{"words": "Six, no, seven"}, {"words": "Two"}]
