"""Lists of words and phrases, as they are searched for in folded text."""

import re
from collections.abc import Iterator
from typing import Any

from propcache import cached_property

from evaluations.core.masking.numbers import Span
from scenarios_app.spec.values import compiled


class Wording:
    """Patterns with spaces between them. In each, _ joins words and * is the rest of a word."""

    def __init__(self, phrases: str) -> None:
        longest_first = sorted(set(phrases.split()), key=lambda phrase: (-len(phrase), phrase))
        self.pattern = "(?:{})".format("|".join(longest_first).replace("*", "[a-z]*").replace("_", "[ '-]"))

    @cached_property
    def _search(self) -> Any:
        return compiled(rf"\b{self.pattern}(?:\b|[0-9])")

    def are_in(self, text: str) -> bool:
        return self._search.search(text.encode()) is not None

    def spans(self, text: str) -> Iterator[Span]:
        return (found.span() for found in self._search.finditer(text.encode()))

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def __contains__(self, word: str) -> bool:
        return bool(self._whole.fullmatch(word))
