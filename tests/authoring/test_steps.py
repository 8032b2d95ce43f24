"""Schemas, formulas and the steps that use them."""

import random
import re
from datetime import date
from pathlib import Path

import pytest

from scenarios_app.spec.backend import Backend, Column
from scenarios_app.spec.backend_readback import read_back
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.field_problems import wanted_problems
from scenarios_app.spec.refusals import BrokenTool, Refusal
from scenarios_app.spec.sandbox import Sandbox, Stage
from scenarios_app.spec.scenario import Setup
from scenarios_app.spec.schemas import validator_of
from scenarios_app.spec.table_files import read_table
from scenarios_app.starters.catalogue import STARTERS

SHOP = STARTERS["online_shop"].backend
STAYS = {
    "name": "stays",
    "columns": [
        {"name": "guest"},
        {"name": "start", "type": "date"},
        {"name": "end", "type": "date"},
        {"name": "extras", "type": "list"},
    ],
    "rows": [
        {"guest": "Ana Ito", "start": "2026-10-10", "end": "2026-10-12", "extras": ["cot"]},
        {"guest": "Raj Bose", "start": "2026-10-12", "end": "2026-10-15", "extras": [{"meal": "dinner"}]},
        {"start": "2026-11-01", "end": "2026-11-02"},
    ],
}
TREE = {
    "$ref": "#/$defs/Node",
    "$defs": {
        "Node": {"type": "object", "properties": {"size": {"type": "integer"}, "next": {"$ref": "#/$defs/Node"}}}
    },
}


def backend(*steps, **parameters):
    listed = [{"name": name, "required": False, **more} for name, more in parameters.items()]
    return parse(
        Backend,
        {"name": "inn", "tables": [STAYS], "tools": [{"name": "t", "parameters": listed, "steps": list(steps)}]},
    )


def sandbox(of):
    return Sandbox(Stage(of, Setup(), date(2026, 10, 13)))


def worked_out(formula, **args):
    step = {"do": "compute", "name": "answer", "formula": formula}
    return sandbox(backend(step, **{name: {"type": "any"} for name in args})).call("t", args)["answer"]


def test_a_wrong_argument_is_refused_with_its_place_and_changes_nothing():
    shop = sandbox(SHOP)
    for items, message in [
        ([{"sku": "HW-11", "quantity": 0}], r"items\[0\].quantity: 0 is less than the minimum of 1"),
        ([{"sku": "HW-11"}], r'items\[0\]: "quantity" is a required property'),
        ("a mug", 'items: "a mug" is not of type "array"'),
        ([{"sku": "HW-99", "quantity": 1}], "None of the products has sku HW-99"),
        ([{"sku": "HW-20", "quantity": 5}] * 2, "There are not enough in stock"),
    ]:
        with pytest.raises(Refusal, match=message) as refusal:
            shop.call("order_gift_box", {"surname": "Ito", "items": items})
        assert refusal.type is Refusal
    assert shop.state == shop.stage.state


def test_an_exchange_charges_or_refunds_the_difference_once():
    shop = sandbox(SHOP)
    assert shop.call("exchange_order", {"order_number": 7035, "new_sku": "HW-42"})["charge"] == 13.08
    told = shop.call("exchange_order", {"order_number": 7063, "new_sku": "HW-41"})
    assert (told["charge"], "product" in told) == (-25.01, False)
    with pytest.raises(Refusal, match="only once"):
        shop.call("exchange_order", {"order_number": 7035, "new_sku": "HW-42"})


def test_the_manuals_example_gives_its_discount():
    manual = (Path(__file__).parents[2] / "docs/backends.md").read_text()
    cafe = Backend.model_validate_json(re.search(r"```json formulas\n(.*?)```", manual, re.DOTALL)[1])
    assert sandbox(cafe).call("quote", {"code": "ten", "items": [{"dish": "soup", "quantity": 3}]}) == {"total": 11.75}


def test_money_adds_up_to_the_cent():
    dice = random.Random(1)
    for _ in range(100):
        cents = [(dice.randrange(100_000), dice.randrange(1, 50)) for _ in range(dice.randrange(1, 9))]
        items = [{"price": price / 100, "n": n} for price, n in cents]
        assert worked_out("sum(i.price * i.n for i in items)", items=items) == sum(p * n for p, n in cents) / 100


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("round(2.675, 2)", 2.68),
        ("round(10 / 4)", 3),
        ("days(today, row('stays', guest='raj bose').end)", 2),
        ("max(stay.end for stay in rows('stays'))", "2026-11-02"),
        ("'Order ' + text(2 * 3)", "Order 6"),
        ("order.items[count(order.items) - 1]", "b"),
        ("order.missing or 5", 5),
        ("order.__class__", None),
        ("'yes' if 'A' in order.items and not 3 < 2 else 'no'", "yes"),
        (
            "[{'old': a, 'new': b} for a, b in zip(order.items, [1, 2])]",
            [{"old": "a", "new": 1}, {"old": "b", "new": 2}],
        ),
    ],
)
def test_what_a_formula_gives(formula, answer):
    assert worked_out(formula, order={"items": ["a", "b"]}) == answer
    assert read_back(backend({"do": "compute", "name": "answer", "formula": formula}, order={"type": "any"}))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1 / (n - n)", "divides by zero"),
        ("'a' * n", "a is not a number"),
        ("n * n * n * n", "not a number that can be used"),
        ("today.upper", "has no upper"),
        ("count([[many, many] for a in many for b in many])", "too much work"),
    ],
)
def test_a_formula_that_cannot_be_worked_out_is_the_backends_fault(formula, cause):
    with pytest.raises(BrokenTool, match=cause):
        worked_out(formula, n=10**6, many=list(range(90)))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("price *", "cannot be read"),
        ("9 ** 9", "cannot be used"),
        ("today.upper()", "no function"),
        ("summ([1])", 'Did you mean "sum"'),
        ("-" * 500 + "1", "too many parts"),
        ("stey.guest", 'Did you mean "stay"'),
        ("stay.gest", 'Did you mean "guest"'),
        ("row('stay').guest", 'no table "stay"'),
        ("rows('stays', gest=1)", 'no column "gest"'),
        ("each", "no argument or earlier step"),
    ],
)
def test_a_faulty_formula_is_refused_when_it_is_written(formula, message):
    first = {"do": "get", "table": "stays", "where": [{"column": "guest", "value": "Ana Ito"}], "name": "stay"}
    with pytest.raises(BadInput, match=rf"steps\[1\].formula: .*{message}"):
        backend(first, {"do": "compute", "name": "answer", "formula": formula})


@pytest.mark.parametrize(
    ("where", "guests"),
    [
        ([("guest", "contains", "'BOS'")], ["Raj Bose"]),
        ([("extras", "contains", "'Cot'")], ["Ana Ito"]),
        ([("extras", "contains", "{'$any': true}")], []),
        ([("guest", "is_in", "['ana ito', 'Ana']")], ["Ana Ito"]),
        ([("start", "less_than", "'2026-10-13'"), ("end", "more_than", "'2026-10-12'")], ["Raj Bose"]),
        ([("guest", "is", "null")], [None]),
    ],
)
def test_searching(where, guests):
    conditions = [{"column": column, "compare": compare, "formula": formula} for column, compare, formula in where]
    found = sandbox(backend({"do": "find", "table": "stays", "where": conditions})).call("t", {})
    assert [row["guest"] for row in found["stays"]] == guests


def test_a_tool_answers_by_its_argument():
    tool = backend(
        {"do": "refuse", "when": [{"arg": "size", "compare": "more_than", "value": 8}], "message": "Too many."},
        {"do": "reply", "when": [{"arg": "size", "compare": "is_in", "value": [1, 2]}], "result": "At the bar"},
        {"do": "reply", "result": {"table": 4}},
        size={"type": "integer"},
    )
    assert [sandbox(tool).call("t", args) for args in ({"size": 2}, {"size": 3}, {})] == [
        "At the bar",
        *[{"table": 4}] * 2,
    ]
    with pytest.raises(Refusal, match="Too many"):
        sandbox(tool).call("t", {"size": 9})
    assert "If the size given is one of [1, 2]: answers with At the bar, and stops there." in read_back(tool)[1][1]


def test_steps_and_schemas_are_read_back():
    lines = dict(read_back(SHOP))["Tool order_gift_box"]
    assert "each object with sku (text) and quantity (whole number, at least 1)" in lines[2]
    assert lines[3] == (
        "Works out total as the total of item’s quantity times the price of the row of products whose sku is "
        "item’s sku, for each item in items."
    )


@pytest.mark.parametrize("schema", [{"type": "lst"}, {"$ref": "#/$defs/Gone"}, {"pattern": "("}])
def test_a_schema_that_is_not_valid_is_refused(schema):
    with pytest.raises(BadInput, match=r"parameters\[0\].schema"):
        backend({"do": "reply", "result": "Done"}, a={"schema": schema})


def test_a_time_needs_no_zone_but_must_be_a_time():
    for name, good in (("time", "19:00"), ("date-time", "2026-10-14T19:00")):
        validator = validator_of({"type": "string", "format": name})
        assert (validator.is_valid(good), validator.is_valid("tonight")) == (True, False)


def test_a_reference_to_another_document_is_not_followed(tmp_path):
    (other := tmp_path / "other.json").write_text("{}")
    with pytest.raises(BadInput, match="nothing is fetched"):
        backend({"do": "reply", "result": "Done"}, a={"schema": {"$ref": other.as_uri()}})


def test_a_schema_that_holds_itself_means_the_same_among_its_tools_arguments():
    tool = backend({"do": "reply", "result": "Done"}, a={"schema": TREE})
    whole = validator_of(tool.tool["t"].json_schema())
    assert [whole.is_valid({"a": {"next": {"size": size}}}) for size in (1, "x")] == [True, False]
    assert "next (object with size" in read_back(tool)[1][1][0]
    assert parse(Backend, tool.document()) == tool


def test_what_is_expected_of_a_nested_argument_is_checked_against_its_schema():
    items = SHOP.tool["order_gift_box"].parameters[1]
    wanted = {"$unordered": [{"sku": {"$any": True}}, {"skew": "a"}, {"quantity": {"$one_of": [1, "two"]}}]}
    assert [problem.message for problem in wanted_problems(items, wanted, ())] == [
        'There is no key "skew". Use one of: quantity, sku.',
        "quantity must be a whole number, not two.",
    ]


def test_a_spreadsheet_can_hold_lists_and_objects():
    sizes = Column.model_validate({"name": "sizes", "schema": {"type": "array", "items": {"type": "integer"}}})
    _, rows, _ = read_table(b'id,sizes\na,"8, 9"\nb,[10]\n', "x.csv", [Column(name="id"), sizes])
    assert [row["sizes"] for row in rows] == [[8, 9], [10]]
    columns, rows, _ = read_table(b'id,address\na,"{""zip"": ""019""}"\n', "x.csv", [])
    assert (columns[1].type, rows[0]["address"]) == ("object", {"zip": "019"})
