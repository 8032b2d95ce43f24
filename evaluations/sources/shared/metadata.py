"""The few facts about a call that are worth keeping beside it."""

import re
from itertools import islice
from typing import Any

from evaluations.core.identifiers import leaves, names_the_caller
from scenarios_app.spec.base import Row

MOST_VALUES = 40
MOST_SEARCHED = 1000  # beyond those, for who called
LONGEST_VALUE = 500
LONGEST_SUMMARY = 20_000
_SECRET_NAME = re.compile(r"token|secret|passw|credential|signature|cookie|jwt|bearer|authoriz|auth\b|keys?\b|\bpin\b")
_SECRET_VALUE = re.compile(r"bearer |basic \S+=$|sk[-_]|eyJ[\w-]+\.|\w+://\S*[?@]", re.IGNORECASE)


def flat(*customers: Any, **vendors: Any) -> Row:
    """Nested values are named like "customer.id". Nothing that looks like a credential is kept.

    The vendor's facts win over the customer's own.
    """
    own = (
        (key, value)
        for mapping in customers
        if isinstance(mapping, dict)
        for key, value in leaves(mapping)
        if len(key) <= 100 and _worth_keeping(value) and not _SECRET_NAME.search(key.lower().replace("_", " "))
    )
    kept = dict(islice(own, MOST_VALUES))
    # Without these, the call could not be found when its caller is to be erased.
    of_the_caller = ((key, value) for key, value in islice(own, MOST_SEARCHED) if names_the_caller(key))
    kept.update(islice(of_the_caller, MOST_VALUES))
    return kept | {key: value for key, value in vendors.items() if _worth_keeping(value)}


def analysis(summary: Any, *fields: Any) -> Row:
    """A call's `vendor_summary` and `vendor_analysis`, where it has them."""
    found: Row = {}
    if isinstance(summary, str) and 0 < len(summary.strip()) <= LONGEST_SUMMARY:  # a cut could split a secret
        found["vendor_summary"] = summary.strip()
    if values := flat(*fields):
        found["vendor_analysis"] = values
    return found


def named_results(results: Any, field: str) -> Row:
    """From results like {"id": {"name": "reason", "value": "refill"}}, each one's `field` by its name."""
    if not isinstance(results, dict):
        return {}
    return {str(each.get("name") or key): each.get(field) for key, each in results.items() if isinstance(each, dict)}


def _worth_keeping(value: Any) -> bool:
    if isinstance(value, str):
        return 0 < len(value) <= LONGEST_VALUE and not _SECRET_VALUE.match(value)
    return isinstance(value, int | float)
