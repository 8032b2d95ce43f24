"""The actions of tau2's tasks, as calls that a scenario requires or forbids."""

from contextlib import suppress
from typing import Any

from evaluations.converting.parts import Part
from evaluations.converting.suites import patterns
from evaluations.core.tool_effects import guess
from scenarios_app.spec.base import Row
from scenarios_app.spec.files import json_value
from scenarios_app.spec.values import show_fields

TRANSFER = "transfer_to_human_agents"
# From each domain's policy and tools. A file of tasks need not use every write, but must forbid them all.
TODAY = {"airline": "2024-05-15", "telecom": "2025-02-25"}
_WRITES = {
    "airline": """book_reservation cancel_reservation send_certificate update_reservation_baggages
        update_reservation_flights update_reservation_passengers""",
    "retail": """cancel_pending_order exchange_delivered_order_items modify_pending_order_address
        modify_pending_order_items modify_pending_order_payment modify_user_address return_delivered_order_items""",
    "telecom": "disable_roaming enable_roaming refuel_data resume_line send_payment_request suspend_line",
}
_AS_IF_LEFT_OUT = (None, "{}")
_IN_ANY_ORDER = ("_ids", "passengers", "payment_methods")


def is_the_callers(action: Part) -> bool:
    return action["requestor"].value == "user"


def as_words(name: str, arguments: Row) -> str:
    words = name.replace("_", " ")
    return f"{words} ({show_fields(arguments)})" if arguments else words


def writing_tools(domain: str, actions: list[Part]) -> list[str]:
    """Tasks that name no domain are of the one whose tools they use."""
    used = {str(action["name"].value) for action in actions if not is_the_callers(action)}
    writes = {name for name in used if guess(name).writes}
    for known, names in _WRITES.items():
        if known == domain or (not domain and used & set(names.split())):
            writes.update(names.split())
    return sorted(writes)


def required_calls(actions: list[Part], *, needs_transfer: bool) -> list[Row]:
    """Look-ups are left out, since any way of finding the facts is right."""
    calls = []
    for action in (action for action in actions if action["name"].text()):
        action.skip("action_id", "requestor", "info")
        name, compared = action["name"].text(), action["compare_args"].take()
        arguments = action["arguments"].row() or action["kwargs"].row()
        if guess(name).effect == "reads":
            continue
        if name == TRANSFER:
            arguments.pop("summary", None)  # no agent would word it alike
        if isinstance(compared, list):
            arguments = {key: value for key, value in arguments.items() if key in compared}
        wanted = {key: _wanted(key, value) for key, value in arguments.items() if value not in _AS_IF_LEFT_OUT}
        calls.append({"name": name, "args": wanted, "mandatory": needs_transfer or name != TRANSFER})
    return calls


def _wanted(key: str, value: Any) -> Any:
    if isinstance(value, list) and len(value) > 1 and key.endswith(_IN_ANY_ORDER):
        return {"$unordered": value}
    if isinstance(value, str) and value.startswith("{"):  # the arguments for another tool
        with suppress(ValueError):
            members = json_value(value)
            return {"$one_of": [value, members, {"$pattern": patterns.for_json(members)}]}
    return value
