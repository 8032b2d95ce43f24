"""Which language a text is in."""

import re

import pycld2

LONGEST_READ = 4000
# The detector refuses control characters, and would take masks and codes for words.
_NOT_WORDS = re.compile(r"[^\w\s'’.,!?¿-]|[\d_\x0b\x1c-\x1f\x85]")


def language_of(text: str) -> str | None:
    """Like "es". None if the text is too short to tell."""
    is_reliable, _, found = pycld2.detect(_NOT_WORDS.sub(" ", text[:LONGEST_READ]), isPlainText=True)
    return found[0][1].partition("-")[0] if is_reliable else None
