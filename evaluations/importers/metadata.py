"""The few facts about a call that are worth keeping beside it."""

import re
from itertools import islice
from typing import Any

from scenarios_app.spec.base import Row

MOST_VALUES = 40
LONGEST_VALUE = 500
_SECRET_NAME = re.compile(r"token|secret|passw|credential|signature|cookie|jwt|bearer|authoriz|auth\b|keys?\b|\bpin\b")
_SECRET_VALUE = re.compile(r"bearer |basic \S+=$|sk[-_]|eyJ[\w-]+\.|\w+://\S*[?@]", re.IGNORECASE)


def flat(*customers: Any, **vendors: Any) -> Row:
    """Scalars only, and nothing that looks like a credential. The vendor's facts win over the customer's own."""
    own = (
        (key, value)
        for mapping in customers
        if isinstance(mapping, dict)
        for key, value in mapping.items()
        if len(key) <= 100 and _worth_keeping(value) and not _SECRET_NAME.search(key.lower().replace("_", " "))
    )
    return dict(islice(own, MOST_VALUES)) | {key: value for key, value in vendors.items() if _worth_keeping(value)}


def _worth_keeping(value: Any) -> bool:
    if isinstance(value, str):
        return 0 < len(value) <= LONGEST_VALUE and not _SECRET_VALUE.match(value)
    return isinstance(value, int | float)
