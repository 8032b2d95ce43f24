"""Text as the search index holds it. Transcripts and queries both come through here, so both databases agree."""

import re
import unicodedata

LONGEST_WORD = 100  # PostgreSQL cannot index a very long one
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS_WITH_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_SIGNS_TO_SPACES = {code: " " for code in range(128) if not chr(code).isalnum()}
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each character is a word and a word is a phrase.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U000323af"
_WORD = re.compile(rf"(?=\w)[{_UNSPACED}]|[^\W_{_UNSPACED}]{{1,{LONGEST_WORD}}}")


def search_words(text: str) -> list[str]:
    """Without letter case, accents or punctuation."""
    if text.isascii():  # most is, and splitting it is far quicker than searching it
        words = text.lower().translate(_SIGNS_TO_SPACES).split()
        if max(map(len, words), default=0) <= LONGEST_WORD:
            return words
    else:
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = unicodedata.normalize("NFC", bare.translate(_LETTERS_WITH_STROKES))
    return _WORD.findall(text.lower())
