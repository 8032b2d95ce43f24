"""A provider's own transcript has the right words, and recognition knows which of them were played, and when."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from text_to_num import alpha2digit

from evaluations.audio.stretches import Stretch
from evaluations.core.call import Word
from scenarios_app.spec.base import Row

UNCAPTIONED_WORDS = 3
LETTERS_A_SECOND = 22  # faster than anyone speaks


@dataclass
class Caption:
    """One reply's text. `cut` says that the rest of its audio was dropped, and so some of the text was never said."""

    start_ms: int | None = None
    end_ms: int = 0
    text: str = ""
    cut: bool = False
    sent_ms: float = 0

    def said_by(self, now_ms: int) -> str:
        """An estimate, good enough for a caller to answer."""
        if self.start_ms is None:
            return ""
        words, played = self.text.split(), min(now_ms, self.end_ms) - self.start_ms
        return " ".join(words[: round(len(words) * min(max(played, 0) / max(self.sent_ms, 1), 1))])


def respelled(stretches: Sequence[Stretch], captions: Sequence[Caption]) -> list[Stretch]:
    """The same stretches, with the provider's words wherever those can be shown to have been played."""
    played = [caption for caption in captions if caption.start_ms is not None] or [Caption()]
    heard: list[list[tuple[int, Word]]] = [[] for _ in played]
    reply = 0
    for number, stretch in enumerate(stretches):
        for word in stretch.words:
            middle = (word.start_ms + (word.end_ms or 0)) // 2
            while reply + 1 < len(played) and (played[reply + 1].start_ms or 0) <= middle:
                reply += 1
            heard[reply].append((number, word))
    words: list[list[Word]] = [[] for _ in stretches]
    for caption, its_words in zip(played, heard, strict=True):
        for number, word in _reconciled(caption, its_words):
            words[number].append(word)
    return [stretch._replace(words=its_words) for stretch, its_words in zip(stretches, words, strict=True)]


def _reconciled(caption: Caption, heard: list[tuple[int, Word]]) -> Iterator[tuple[int, Word]]:
    """A provider's word that the sound speaks against is kept, with no confidence."""
    written = caption.text.split()
    if not (written and heard):
        yield from heard
        return
    matcher = SequenceMatcher(None, list(map(_key, written)), [_key(word.text) for _, word in heard], autojunk=False)
    for change, first, last, start, end in matcher.get_opcodes():
        texts, places = written[first:last], heard[start:end]
        around = [word for _, word in heard[max(start - 1, 0) : end + 1]]
        if change != "equal" and ((caption.cut and last == len(written)) or _too_much(texts, places, around)):
            yield from places
        elif change == "insert":
            # A word or two more is a slip of recognition. A stretch, or an edge, is a gap in the provider's text.
            beside = {number for number, _ in heard[:start][-1:] + heard[end:][:1]}
            is_apart = not (first and last < len(written)) or beside.isdisjoint(number for number, _ in places)
            yield from places if len(places) >= UNCAPTIONED_WORDS or is_apart else ()
        elif change == "delete":
            # Words that recognition missed lie at the seam. After a full stop they begin what follows.
            opens = start < len(heard) and (not start or written[first - 1][-1] in ".!?")
            number, word = heard[start if opens else start - 1]
            seam = word.start_ms if opens else word.end_ms or 0
            # At the very end, nothing shows that the audio went on.
            doubt: Row = {"confidence": 0.0} if last == len(written) else {}
            yield from ((number, Word(text=text, start_ms=seam, end_ms=seam, **doubt)) for text in texts)
        else:
            doubt = {"confidence": 0.0} if change == "replace" and _another_number(texts, places) else {}
            for index, text in enumerate(texts):
                number, word = places[index * len(places) // len(texts)]
                yield number, Word(text=text, start_ms=word.start_ms, end_ms=word.end_ms, **doubt)


def _another_number(texts: list[str], places: list[tuple[int, Word]]) -> bool:
    """A speech model's transcript can hold one number while its voice says another."""
    written, heard = (
        re.sub(r"\D", "", alpha2digit(" ".join(words), "en", 0)) for words in (texts, [word.text for _, word in places])
    )
    return bool(written and heard) and written.rstrip("0") not in heard and heard.rstrip("0") not in written


def _too_much(texts: list[str], places: list[tuple[int, Word]], around: list[Word]) -> bool:
    """Is there more text than the audio had time for? A reply can stop short with no word from the provider."""
    seconds = sum((word.end_ms or 0) - word.start_ms for word in around) / 1000
    letters = sum(len(word.text) for word in around) - sum(len(word.text) for _, word in places) + sum(map(len, texts))
    return letters > LETTERS_A_SECOND * (seconds + 0.25)


def _key(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
