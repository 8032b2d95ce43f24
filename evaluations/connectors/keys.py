"""Reading the keys that an agent says it pressed."""

import re
from typing import Any


def keys_in(written: Any) -> str:
    """Empty unless it is keys and nothing else. Telephony APIs write a pause as a comma or a w."""
    keys = re.sub(r"[\s,wW]", "", str(written))
    return keys if re.fullmatch(r"[0-9*#A-D]+", keys) else ""
