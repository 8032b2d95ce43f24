import asyncio
import threading
from dataclasses import dataclass
from decimal import Decimal

import pytest
from pydantic import BaseModel, Field

import voiceproof

LINES = [{"sku": "mug", "quantity": 3}, {"sku": "lamp", "quantity": 1}]
ORDERED = {"orders": {"added": [{"lines": {"$unordered": LINES[::-1]}, "total": 48.3}]}}


class Line(BaseModel):
    sku: str
    quantity: int = Field(ge=1)


@dataclass
class Order:
    lines: list[Line]
    total: Decimal


class Shop:
    PRICES = {"mug": Decimal("1.10"), "lamp": Decimal(45)}
    orders: list[Order]

    def __init__(self):
        self.orders = []
        self.stock = {"mug": 3}
        self.next_number = 1

    def place_order(self, lines: list[Line], note: str | None = None):
        """Order some things."""
        if any(line.sku == "rug" for line in lines):
            raise voiceproof.Refusal("We have no rugs.")
        self.next_number += 1
        self.orders.append(Order(lines, sum(self.PRICES[line.sku] * line.quantity for line in lines)))
        return self.orders[-1]

    async def clear_stock(self):
        await asyncio.sleep(0)
        self.stock["mug"] = 0

    @voiceproof.tool(ends_call="transfer")
    def fetch_manager(self):
        return "Ringing"


def scenario(expected, **more):
    return {"id": "Order", "input": {"turns": ["Three mugs and a lamp."]}, "expected": expected, **more}


def calling(name, args, seen=None):
    def agent(request):
        if seen is not None:
            seen.append(request)
        is_first = request["messages"][-1]["role"] == "caller"
        return {"tool_calls": [{"name": name, "args": args}]} if is_first else {"say": "Anything else?"}

    return agent


def outcomes(report):
    return report.passed, report.failed, report.inconclusive


def test_each_trial_has_its_own_instance_and_they_play_side_by_side():
    all_at_once, seen = threading.Barrier(5), []

    class Busy(Shop):
        def place_order(self, lines: list[Line]):
            """Order some things."""
            all_at_once.wait(20)
            return super().place_order(lines)

    agent = calling("place_order", {"lines": LINES}, seen)
    assert outcomes(voiceproof.run(scenario({"state_changes": ORDERED}), agent, backend=Busy, repeats=5)) == (5, 0, 0)
    tool = next(tool for tool in seen[0]["tools"] if tool["name"] == "place_order")
    assert tool["description"] == "Order some things."
    assert tool["parameters"]["properties"]["lines"]["items"]["required"] == ["sku", "quantity"]


@pytest.mark.parametrize(
    ("line", "told"),
    [({"sku": "rug", "quantity": 1}, "We have no rugs."), ({"sku": "mug", "quantity": 0}, "lines[0].quantity")],
)
def test_a_refusal_reaches_the_agent_and_the_state_is_graded(line, told):
    agent = calling("place_order", {"lines": [line]}, seen := [])
    assert outcomes(voiceproof.run(scenario({"state_changes": ORDERED}), agent, backend=Shop, repeats=1)) == (0, 1, 0)
    assert told in str(seen[-1]["messages"])


def test_an_exception_in_a_tool_is_no_verdict_on_the_agent():
    agent = calling("place_order", {"lines": [{"sku": "vase", "quantity": 1}]})
    report = voiceproof.run(scenario({"state_changes": ORDERED}), agent, backend=Shop, repeats=1)
    assert outcomes(report) == (0, 0, 1)
    assert "place_order raised KeyError: 'vase' at test_class_backend.py" in str(report)


def test_a_broken_formula_is_no_verdict_on_the_agent():
    backend = {"name": "b", "tools": [{"name": "t", "steps": [{"do": "compute", "name": "n", "formula": "1 / 0"}]}]}
    report = voiceproof.run(scenario({"tools_required": [{"name": "t"}]}), calling("t", {}), backend=backend, repeats=1)
    assert outcomes(report) == (0, 0, 1)


def test_async_methods_dicts_starting_rows_and_endings():
    expected = {"final_state": {"stock": [{"id": "mug", "value": 0}], "orders": [{"total": 5}]}}
    cleared = scenario(expected, setup={"rows": {"orders": [{"lines": [], "total": 5}]}})
    assert asyncio.run(voiceproof.run_async(cleared, calling("clear_stock", {}), backend=Shop, repeats=2))
    assert voiceproof.run(scenario({"ended_by": "transfer"}), calling("fetch_manager", {}), backend=Shop, repeats=1)


def test_a_list_that_is_declared_in_the_class_is_not_shared_between_trials():
    class Notes:
        notes = []

        def add_note(self, text: str):
            self.notes.append(text)

    once = scenario({"final_state": {"notes": [{"value": "hi"}]}})
    assert outcomes(voiceproof.run(once, calling("add_note", {"text": "hi"}), backend=Notes, repeats=3)) == (3, 0, 0)


def test_what_cannot_be_played_is_refused_first():
    class Odd(Shop):
        def connect(self, lock: threading.Barrier): ...

    with pytest.raises(voiceproof.BadInput, match="Odd: connect cannot be a tool"):
        voiceproof.run(scenario({"state_changes": {}}), print, backend=Odd)
    with pytest.raises(voiceproof.BadInput, match="Give the class Shop itself"):
        voiceproof.run(scenario({"state_changes": {}}), print, backend=Shop())
    with pytest.raises(voiceproof.BadInput, match=r"orders\[0\].total: This is required"):
        voiceproof.run(
            scenario({"state_changes": {}}, setup={"rows": {"orders": [{"lines": []}]}}), print, backend=Shop
        )
    with pytest.raises(voiceproof.BadInput, match='no table "order"'):
        voiceproof.run(scenario({"final_state": {"order": []}}), print, backend=Shop)
    with pytest.raises(voiceproof.BadInput, match="Only a list with a type hint"):
        voiceproof.run(scenario({"state_changes": {}}, setup={"rows": {"stock": []}}), print, backend=Shop)
