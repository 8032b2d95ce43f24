"""Text in the one form in which it is searched: lower-case ASCII, with a character for each character."""

import unicodedata
from string import ascii_lowercase

HIDDEN_DIGIT, HIDDEN_LETTER = "∗", "▫"
FOLDED_DIGIT, FOLDED_LETTER, OTHER_SCRIPT = "\x01", "\x02", "~"  # the two marks, and a letter that is not Latin
_BY_CATEGORY = {"Sc": "$", "Pd": "-", "Pi": "'", "Pf": "'"}
_ALL_BUT_LETTERS = bytes(code if chr(code) in ascii_lowercase else ord(" ") for code in range(256))


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, base = unicodedata.category(character), unicodedata.normalize("NFKD", character)[0].lower()
        if (digit := unicodedata.digit(character, None)) is not None:
            fold = str(digit)
        elif base.isascii() and not base.isdigit():
            fold = base
        else:
            fold = OTHER_SCRIPT if character.isalpha() else _BY_CATEGORY.get(category, " ")
        self[code] = fold
        return fold


_SPECIAL = zip(
    f"{HIDDEN_DIGIT}{HIDDEN_LETTER}ßøØæÆ、。،؟〇零一二三四五六七八九",
    f"{FOLDED_DIGIT}{FOLDED_LETTER}sooaa,.,?00123456789",
    strict=True,
)
_FOLDS = _Folds({ord(character): fold for character, fold in _SPECIAL})


def folded(text: str) -> str:
    """Digits of every script become 0 to 9, and letters lose their accents. A URL's "%20" is a gap, and no number."""
    return (text.lower() if text.isascii() else text.translate(_FOLDS)).replace("%20", "   ")


def words_in(folded_text: str) -> list[str]:
    return folded_text.encode().translate(_ALL_BUT_LETTERS).decode().split()  # bytes translate far faster


def has_marks(text: str) -> bool:
    return HIDDEN_DIGIT in text or HIDDEN_LETTER in text


def hidden(text: str) -> str:
    return "".join(map(_mask_of, text))


def _mask_of(character: str) -> str:
    if character.isdigit():
        return HIDDEN_DIGIT
    return HIDDEN_LETTER if character.isalnum() else character
