from datetime import date

import pytest

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.refusals import Refusal
from scenarios_app.spec.sandbox import Sandbox, Stage
from scenarios_app.spec.scenario import Setup

OWNER = {"column": "owner", "arg": "owner"}
ACCOUNTS = {
    "name": "accounts",
    "columns": [
        {"name": "id", "numbered": True, "prefix": "A"},
        {"name": "owner"},
        {"name": "balance", "type": "number"},
        {"name": "opened", "type": "date"},
    ],
    "rows": [
        {"id": "A7", "owner": "Ito", "balance": 0.3, "opened": {"$date": "yesterday"}},
        {"owner": "Bose", "balance": 5},
    ],
}


def tool(name, *steps, parameters=("owner",), **more):
    return {
        "name": name,
        "parameters": [p if isinstance(p, dict) else {"name": p} for p in parameters],
        "steps": list(steps),
        **more,
    }


def move(how, who):
    return {
        "do": "update",
        "table": "accounts",
        "where": [{"column": "owner", "arg": who}],
        "values": [{"column": "balance", "arg": "sum", "how": how}],
    }


TOOLS = [
    tool("verify", {"do": "validate", "arg": "owner", "pattern": "[a-z]+"}),
    tool(
        "find", {"do": "find", "table": "accounts", "where": [OWNER]}, parameters=[{"name": "owner", "required": False}]
    ),
    tool("open", {"do": "insert", "table": "accounts", "values": [OWNER, {"column": "balance", "value": 0}]}),
    tool(
        "close",
        {"do": "delete", "table": "accounts", "where": [OWNER]},
        parameters=[{"name": "owner", "required": False}],
    ),
    tool("hours", {"do": "reply", "result": {"open": "9 to 5"}}, parameters=[]),
    tool(
        "pay",
        move("subtract", "owner"),
        move("add", "to"),
        parameters=["owner", "to", {"name": "sum", "type": "number"}],
        guards=[
            {"only_if": "after_tool", "tool": "verify", "same": "owner", "message": "Verify first."},
            {"only_if": "argument", "arg": "sum", "compare": "at_least", "value": 0.01, "message": "Too little."},
            {
                "only_if": "row_exists",
                "table": "accounts",
                "where": [OWNER, {"column": "balance", "compare": "at_least", "arg": "sum"}],
                "message": "No funds.",
            },
        ],
    ),
]
BANK = parse(Backend, {"name": "bank", "tables": [ACCOUNTS], "tools": TOOLS})


def sandbox(seed="", **setup):
    return Sandbox(Stage(BANK, parse(Setup, setup), date(2026, 10, 13)), seed)


def refusal(box, name, **args):
    with pytest.raises(Refusal) as refused:
        box.call(name, args)
    return str(refused.value)


def test_each_kind_of_step():
    box = sandbox()
    assert box.call("find", {"owner": " ITO"})["accounts"] == [
        {"id": "A7", "owner": "Ito", "balance": 0.3, "opened": "2026-10-12"}
    ]
    assert box.call("open", {"owner": "Silva"})["created"] == {
        "id": "A8",
        "owner": "Silva",
        "balance": 0,
        "opened": None,
    }
    assert box.call("close", {"owner": "Bose"}) == {"deleted": 1}
    assert (box.call("find", {})["count"], box.call("hours", {})) == (2, {"open": "9 to 5"})
    assert refusal(box, "verify", owner="R2D2") == "owner is not valid."


def test_guards_refuse_in_order_and_money_stays_exact():
    box = sandbox()
    box.call("verify", {"owner": "Bose"})
    assert refusal(box, "pay", owner="Ito", to="Bose", sum=0.1) == "Verify first."
    box.call("verify", {"owner": "Ito"})
    assert [refusal(box, "pay", owner="Ito", to="Bose", sum=amount) for amount in (-1, 9)] == [
        "Too little.",
        "No funds.",
    ]
    box.call("pay", {"owner": "Ito", "to": "Bose", "sum": "0.1"})
    assert [row["balance"] for row in box.state["accounts"]] == [0.2, 5.1]


def test_a_tool_that_fails_half_way_changes_nothing():
    box = sandbox()
    box.call("verify", {"owner": "Ito"})
    assert refusal(box, "pay", owner="Ito", to="Nobody", sum=0.1) == "None of the accounts match."
    assert box.state == box.stage.state


def test_a_delete_with_no_condition_left_does_not_empty_the_table():
    assert "Say which" in refusal(sandbox(), "close")


def test_bad_arguments_are_explained_to_the_agent():
    assert refusal(sandbox(), "open") == "owner is required."
    assert refusal(sandbox(), "pay", owner="a", to="b", sum="lots") == "sum must be a number, not lots."


def test_trials_on_one_stage_do_not_see_each_other():
    first = sandbox()
    first.call("close", {"owner": "Ito"})
    assert Sandbox(first.stage).call("find", {})["count"] == 2


def test_a_scenario_can_replace_rows_and_make_a_tool_fail():
    box = sandbox(rows={"accounts": []}, tools={"find": {"failure": {"message": "Down.", "first_calls": 1}}})
    assert (refusal(box, "find"), box.call("find", {})["count"]) == ("Down.", 0)


def test_chance_failures_follow_the_seed():
    def fails(seed):
        try:
            return not sandbox(str(seed), tools={"hours": {"failure": {"percent": 30}}}).call("hours", {})
        except Refusal:
            return True

    outcomes = [fails(seed) for seed in range(200)]
    assert outcomes == [fails(seed) for seed in range(200)]
    assert 40 < sum(outcomes) < 80


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"tools": [tool("a", {"do": "find", "table": "acounts"})]},
            'tools[0].steps[0].table: There is no table "acounts". Did you mean "accounts"?',
        ),
        (
            {
                "tools": [
                    tool("a", {"do": "find", "table": "accounts", "where": [{"column": "balance", "arg": "owner"}]})
                ]
            },
            "need the same type",
        ),
        ({"tools": [TOOLS[0], TOOLS[0]]}, '"verify" is used twice'),
        ({"tools": [tool("a b", {"do": "reply", "result": {"a": 1}})]}, "Use only letters"),
        (
            {"tables": [{**ACCOUNTS, "rows": [{"balance": "many"}]}]},
            "tables[0].rows[0].balance: balance must be a number",
        ),
        ({"outside": {"state_url": "http://127.0.0.1:1"}}, "must forward to it"),
    ],
)
def test_a_backend_that_cannot_work_is_refused(change, message):
    with pytest.raises(BadInput) as error:
        parse(Backend, {"name": "bank", "tables": [ACCOUNTS], "tools": TOOLS, **change})
    assert message in str(error.value)
