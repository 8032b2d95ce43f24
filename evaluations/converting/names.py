"""Other tools' names, in the forms that ours must have."""

import re
import unicodedata

LONGEST_LABEL = 190  # of 200, which leaves room for a number
LONGEST_NAME = 58  # of 64
_SPACES_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def as_label(text: str) -> str:
    return _SPACES_AND_CONTROLS.sub(" ", text).strip()[:LONGEST_LABEL].strip()


def as_name(text: str) -> str:
    composed = unicodedata.normalize("NFC", text)  # an accent that stands alone would split its word
    return "_".join(re.findall(r"\w+", composed.lower()))[:LONGEST_NAME]


class UniqueNames:
    """A name that was given out before gets a number, as `numbered` shows."""

    def __init__(self, numbered: str = "{} ({})") -> None:
        self._numbered = numbered
        self._last_numbers: dict[str, int] = {}

    def give(self, wanted: str) -> str:
        name = wanted
        while name in self._last_numbers:
            self._last_numbers[wanted] += 1
            name = self._numbered.format(wanted, self._last_numbers[wanted])
        self._last_numbers[name] = 1
        return name
