import pytest
from pydantic import BaseModel

from evaluations.grading.known_tools import described
from evaluations.grading.selftest.mistakes import self_test
from evaluations.grading.tool_definitions import tools_from
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.refusals import Refusal
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.schemas import validator_of
from scenarios_app.spec.steps import typed_arguments

SCHEMA = {
    "type": "object",
    "properties": {
        "size": {"type": "string", "enum": ["small", "large"], "description": "Which size."},
        "toppings": {"type": "array", "items": {"type": "string"}, "maxItems": 3},
    },
    "required": ["size"],
}
NAMED = {"name": "order_pizza", "description": "Order one."}


class Line(BaseModel):
    sku: str
    count: int


class Basket(BaseModel):
    lines: list[Line]


class Folder(BaseModel):
    name: str
    inside: list["Folder"] = []


@pytest.mark.parametrize(
    "document",
    [
        [{"type": "function", "function": {**NAMED, "parameters": SCHEMA, "strict": False}}],
        {"model": "any", "tools": [{"type": "function", **NAMED, "parameters": SCHEMA}]},
        {**NAMED, "input_schema": SCHEMA},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [{**NAMED, "inputSchema": SCHEMA}]}},
    ],
)
def test_each_format_gives_the_agent_the_same_tool(document):
    (tool,), notes = tools_from(document)
    assert (tool.name, tool.description, tool.json_schema(), notes) == (*NAMED.values(), SCHEMA, [])
    assert tool.parameters[0].choices == ["small", "large"]


def test_definitions_are_written_out_unless_they_hold_themselves():
    models = {"fill": Basket, "file": Folder}
    (fill, file), notes = tools_from([{"name": n, "parameters": m.model_json_schema()} for n, m in models.items()])
    assert (fill.parameters[0].part(0).part_names, notes) == (["sku", "count"], [])
    assert "$ref" not in str(fill.json_schema())
    deep = [{"name": "a", "inside": [{"name": "b", "inside": [{"name": name}]}]} for name in ("c", 3)]
    assert list(map(validator_of(file.json_schema()).is_valid, deep)) == [True, False]


def test_what_a_tool_does_is_guessed_and_left_open_where_its_name_says_nothing():
    names = ["get_order", "cancel_order", "transfer_funds", "transferCall", "end_call", "crm"]
    tools, _ = tools_from(
        [{"name": name} for name in names] + [{"name": "book", "annotations": {"readOnlyHint": True}}]
    )
    assert [described(tool).get("writes") for tool in tools] == [False, True, True, False, False, None, False]
    assert [tool.ends_call for tool in tools] == [None, None, None, "transfer", "hang_up", None, None]


def test_it_says_what_could_not_be_carried_over():
    properties = {"$top": {}, "where": {"$ref": "place.json"}, "day": {"type": "string"}}
    odd = {"name": "crm.find", "inputSchema": {"properties": properties, "minProperties": 1}, "outputSchema": {}}
    tools, notes = tools_from([odd, {"type": "web_search"}, {"name": "crm_find"}, 3, {"name": "x", "parameters": [1]}])
    assert [(each.name, each.type) for each in tools[0].parameters] == [("where", "any"), ("day", "text")]
    lost = [
        "crm.find",
        "minProperties",
        "$top",
        "where",
        "outputSchema",
        "web_search",
        "second",
        "Tool 4",
        "x was left",
    ]
    assert [word in note for word, note in zip(lost, notes, strict=True)] == [True] * len(lost)


@pytest.mark.parametrize("document", [[], {}, "text", {"tools": None}, [{"name": "a"}] * 200])
def test_a_document_with_no_usable_tools_is_refused(document):
    with pytest.raises(BadInput, match="There"):
        tools_from(document)


def test_the_self_test_fills_in_what_a_schema_requires_and_the_scenario_leaves_out():
    tools, _ = tools_from({"name": "place_order", "parameters": Basket.model_json_schema()})
    wanted = {"name": "place_order", "args": {"lines": {"$unordered": [{"sku": "a"}, {"count": 2}]}}}
    scenario = parse(Scenario, {"id": "Two", "input": {"turns": ["Hello."]}, "expected": {"tools_required": [wanted]}})
    probes = {probe.agent: probe.outcome for probe in self_test(scenario, Backend(name="shop", tools=tools)).probes}
    assert (probes["ideal"], probes["wrong_argument"], probes["double_write"]) == ("passed", "passed", "failed")


def test_a_required_argument_can_be_blank_or_null_if_its_schema_allows():
    properties = {"line_2": {"type": "string"}, "floor": {"type": ["integer", "null"]}}
    (tool,), _ = tools_from({"name": "move", "parameters": {"properties": properties, "required": list(properties)}})
    assert typed_arguments(tool, {"line_2": "", "floor": None}) == {"line_2": ""}
    for args in ({"floor": 1}, {"line_2": None, "floor": 1}):
        with pytest.raises(Refusal, match="line_2"):
            typed_arguments(tool, args)
