"""What kind of work a tool does, read from its name. It links "I've cancelled it" to the tool that cancels."""

import re
from functools import lru_cache
from typing import Literal

Action = Literal["create", "cancel", "change", "pay", "send"]

_READS = """get check find list search lookup look fetch query read retrieve validate verify view show describe
    calculate compute estimate quote count track identify authenticate is has think availability status"""
_READ_WORDS = frozenset(_READS.split())
_VERBS: dict[Action, str] = {
    "cancel": "cancel delete remove void close block freeze lock stop deactivate suspend unsubscribe return",
    "change": "update change modify edit reschedule rebook move amend upgrade set reset switch exchange patch",
    "pay": "pay refund charge transfer credit debit deposit withdraw waive",
    "send": "send email text notify",
    "create": """create book make reserve schedule add insert place order register submit open file save confirm
        request issue enroll renew refill report write store record""",
}
_ACTION_OF = {verb: action for action, verbs in _VERBS.items() for verb in verbs.split()}


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", name)]


@lru_cache(maxsize=1024)
def only_reads(name: str) -> bool:
    """The first verb decides, unless the name ends in a read: `get_order` and `order_lookup` both read."""
    words = words_of(name)
    if words[:2] in (["check", "in"], ["check", "out"]) or (
        words[:1] in (["status"], ["quote"]) and len(words) > 1 and words[-1] in (*_ACTION_OF, "accept")
    ):
        return False
    first = next((word for word in words if word in _READ_WORDS or word in _ACTION_OF), None)
    if "and" in words or "or" in words:
        return first in _READ_WORDS and not any(word in _ACTION_OF for word in words[2:])
    return first in _READ_WORDS or (bool(words) and words[-1] in ("lookup", "search", "check"))


@lru_cache(maxsize=1024)
def action_of(name: str) -> Action | None:
    """The work that a tool's name speaks of. `issue_refund` pays; `cancel_order` does not create an order."""
    if only_reads(name) or {"human", "agent", "agents", "call", "operator"} & set(words_of(name)):
        return None
    found = [_ACTION_OF[word] for word in words_of(name) if word in _ACTION_OF]
    if found[:1] in ([], ["create"], ["send"]) and ("pay" in found or {"payment", "money"} & set(words_of(name))):
        return "pay"
    return found[0] if found else None
