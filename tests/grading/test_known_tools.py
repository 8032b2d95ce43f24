"""What a backend's steps say that its tools do."""

import pytest

from evaluations.grading.known_tools import described
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.tools import Tool
from tests.support.playing import agent_spec, trial
from tests.support.services import http_agent

PAIR = [{"column": "status", "value": "x"}]
FIND = {"do": "find", "table": "rides"}
INSERT = {"do": "insert", "table": "rides", "values": PAIR}
UPDATE = {"do": "update", "table": "rides", "where": PAIR, "values": PAIR}
DELETE = {"do": "delete", "table": "rides", "where": PAIR}
FORWARD = {"do": "forward", "url": "https://example.com/tool"}


@pytest.mark.parametrize(
    ("name", "steps", "effect", "thing"),
    [
        ("book_quote", [FIND], "reads", "quote rides"),
        ("get_car", [FIND, INSERT], "creates", "car rides"),
        ("cancel_booking", [UPDATE], "cancels", "booking rides"),
        ("send_receipt", [INSERT], "sends", "receipt rides"),
        ("crm", [UPDATE], "changes", "crm rides"),
        ("crm", [DELETE, INSERT], "changes", "crm rides"),
        ("update_list", [DELETE], "cancels", "list rides"),
        ("crm", [FORWARD], None, "crm"),
        ("crm", [FORWARD | {"writes": False}], "reads", "crm"),
        ("crm", [FORWARD | {"effect": "pays", "thing": "bill"}], "pays", "bill"),
    ],
)
def test_the_steps_decide_and_the_name_refines(name, steps, effect, thing):
    tool = parse(Tool, {"name": name, "steps": steps})
    assert described(tool) == {"writes": effect != "reads", "effect": effect, "thing": thing}


def test_a_forwarded_tool_that_says_no_more_is_stored_as_it_was():
    document = {"name": "crm", "steps": [FORWARD]}
    assert parse(Tool, document).document() == document


def test_a_tool_that_only_reads_has_no_kind_of_write():
    with pytest.raises(BadInput, match="writes"):
        parse(Tool, {"name": "crm", "steps": [FORWARD | {"writes": False, "effect": "pays"}]})


def test_a_trial_records_what_its_tools_do(serve):
    events = trial(agent_spec(serve(http_agent()).url)).call.events
    calls = [event for event in events if event.type == "tool_call"]
    assert [call.effect for call in calls] == ["reads", "creates"]
    assert "reservation" in calls[1].thing.split()
