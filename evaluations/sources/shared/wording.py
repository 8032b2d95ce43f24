"""Patterns for what a tool may answer."""

import re
from collections.abc import Callable
from functools import cached_property

FIRST_SENTENCE = r"[^.!\n]*"
FIRST_CLAUSE = r"[^.!\n,:;(–—-]*"


class Wording:
    """Matches any of its patterns at a text's start. It is compiled when first used, since most commands never do."""

    def __init__(self, *patterns: str, flags: re.RegexFlag = re.IGNORECASE) -> None:
        self.pattern, self._flags = "|".join(patterns), flags

    @cached_property
    def match(self) -> Callable[[str], re.Match[str] | None]:
        return re.compile(self.pattern, self._flags).match
