"""The few facts about a call that are worth keeping beside it."""

import re
from itertools import islice
from typing import Any

from evaluations.core.identifiers import leaves
from scenarios_app.spec.base import Row

MOST_VALUES = 40
LONGEST_VALUE = 500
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
    return dict(islice(own, MOST_VALUES)) | {key: value for key, value in vendors.items() if _worth_keeping(value)}


def _worth_keeping(value: Any) -> bool:
    if isinstance(value, str):
        return 0 < len(value) <= LONGEST_VALUE and not _SECRET_VALUE.match(value)
    return isinstance(value, int | float)
