"""One reading of a call, which puts its speech and its data through each way of knowing a secret."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from evaluations.core.call import CallRecord, Speech
from evaluations.core.masking import cards, data, dictation, number_words, personal, topics
from evaluations.core.masking.cards import FEWEST_WORDS_OF_A_CARD
from evaluations.core.masking.code_cues import THE_CODE
from evaluations.core.masking.conversation import Conversation
from evaluations.core.masking.fields import Holds, Kind, Path, leaves_of
from evaluations.core.masking.folding import OTHER_SCRIPT, folded, has_marks, words_in
from evaluations.core.masking.numbers import most_digits_in
from evaluations.core.masking.passage import Passage
from evaluations.core.masking.repeats import Repeats
from evaluations.core.masking.vocabulary import CUES, PAYING, Subject
from evaluations.core.masking.wording import Wording
from scenarios_app.spec.values import compiled

SHORTEST_TELLING_TEXT = 6  # like "PIN737"
SHORTEST_KEYED_SECRET = 3
_SPEAKERS = ("caller", "agent")
_SIGNS_OF_A_PAIR = ("=", '":', "':")
_SIGN_OF_KEYS = Wording("keypad_(?:entry|input) dtmf")  # with which a platform writes keys as a turn
_BETWEEN_TEXTS = " ::: "  # no number, and no cue, reaches across it


class SecretFinder:
    """Most calls hold no secret, so each step is first tried on all the text at once, which is far quicker."""

    def __init__(self, call: CallRecord, subjects: tuple[Subject, ...], patterns: Sequence[str]) -> None:
        self._subjects, self._patterns = subjects, patterns
        self._speech = {index: event for index, event in enumerate(call.events) if isinstance(event, Speech)}
        self._leaves = leaves_of(call)
        telling = (*subjects, Holds.KEYS)
        self._named = [leaf for leaf in self._leaves if leaf[2] in telling]
        timed = {
            index: " ".join(word.text for word in each.words) for index, each in self._speech.items() if each.words
        }
        self._said_by = {speaker: _all_of(self._texts_of(speaker, timed)) for speaker in _SPEAKERS}
        self._words_by = {speaker: words_in(text) for speaker, text in self._said_by.items()}
        self._said = _BETWEEN_TEXTS.join(self._said_by.values())
        self._stored = _all_of([text for _, text, _ in self._leaves])
        self._stored_words = words_in(self._stored)
        every_word = set(self._stored_words).union(*self._words_by.values())
        self._number_words = number_words.in_use(every_word, self._said_by["caller"])
        self._turns = {index: self._passage(each.text, each.speaker) for index, each in self._speech.items()}
        self._timed = {index: self._passage(text, self._speech[index].speaker) for index, text in timed.items()}
        self._values: dict[Path, Passage] = {}
        self._given: list[str] = []

    def changes(self) -> dict[Path, str]:
        # Where a turn's timed words are not its text, as with "4" and "four", they are a second telling of the call.
        retold = {index: words for index, words in self._timed.items() if not words.reads_like(self._turns[index])}
        self._follow(self._turns)
        if retold:
            self._follow(self._turns | retold)
        self._read_values()
        spoken = [*self._turns.values(), *retold.values()]
        self._hide_what_the_team_chose(spoken)
        self._hide_repeats(spoken)
        for index, words in self._timed.items():
            if index in retold:
                _make_agree(self._turns[index], words)
            elif self._turns[index].edits:
                words.copy_edits(self._turns[index])
        return dict(self._changed())

    def _texts_of(self, speaker: str, timed: dict[int, str]) -> list[str]:
        texts = [each.text for each in self._speech.values() if each.speaker == speaker]
        return texts + [text for index, text in timed.items() if self._speech[index].speaker == speaker]

    def _passage(self, text: str, speaker: str | None = None) -> Passage:
        return Passage(text, self._number_words, speaker)

    def _value(self, path: Path, text: str, kind: Kind) -> Passage:
        if path not in self._values:
            self._values[path] = self._passage(text, "caller" if kind == Holds.KEYS else None)
        return self._values[path]

    def _follow(self, said: dict[int, Passage]) -> None:
        turns = self._with_keys_pressed(said)
        self._hide_cards(turns, has_keys=len(turns) > len(said))
        is_paying = PAYING.are_in(self._said) or any(turn.cards for turn in turns)
        has_other_cues = OTHER_SCRIPT in self._said and any(map(topics.names_a_code_in_another_script, turns))
        if is_paying or has_other_cues or _has_cues(self._said, self._subjects):
            conversation = Conversation([each for each in self._subjects if CUES[each].are_in(self._said)])
            for turn in turns:
                conversation.hear(turn)
            self._given += ["".join(topic.given) for topic in conversation.topics]

    def _hide_cards(self, turns: list[Passage], *, has_keys: bool) -> None:
        has_figures = has_keys or cards.may_be_in(self._said)
        speakers = [speaker for speaker in _SPEAKERS if has_keys or self._may_have_said_a_card(speaker)]
        full_of_digits = set()
        for turn in turns if has_figures or speakers else ():
            is_spelt = turn.speaker in speakers and turn.count_of_number_words >= FEWEST_WORDS_OF_A_CARD
            if is_spelt or (has_figures and cards.may_be_in(turn.text)):
                cards.hide_in(turn)
                full_of_digits.add(turn)
        for speaker in speakers:
            self._given += dictation.hide_cards(turns, speaker, full_of_digits)

    def _may_have_said_a_card(self, speaker: str) -> bool:
        most_digits = most_digits_in(self._said_by[speaker], self._words_by[speaker], self._number_words)
        return most_digits >= cards.SHORTEST_CARD

    def _with_keys_pressed(self, said: dict[int, Passage]) -> list[Passage]:
        """Keys that a tool reports are the caller's turns too. Those outside the events come last."""
        placed: list[tuple[float, Passage]] = list(said.items())
        for path, text, kind in self._named:
            if kind is Holds.KEYS:
                index = path[1] if path[0] == "events" and isinstance(path[1], int) else math.inf
                placed.append((index, self._value(path, text, kind)))
        keyed = {turn for turn in said.values() if _is_keyed(turn)} if _SIGN_OF_KEYS.are_in(self._said) else set()
        if len(placed) == len(said) and not keyed:
            return list(said.values())
        turns = [turn for _, turn in sorted(placed, key=lambda entry: entry[0])]
        _hide_keys(turns, set(said.values()) - keyed)
        return turns

    def _read_values(self) -> None:
        if not self._leaves:
            return
        has_figures, has_cues = cards.may_be_in(self._stored), _has_cues(self._stored, self._subjects)
        is_spelt = self._is_spelt(self._stored_words)
        parts = set(data.parts_of_cards(self._leaves))
        has_pairs = any(sign in self._stored for sign in _SIGNS_OF_A_PAIR)
        may_have_more = has_figures or has_cues or is_spelt or has_pairs
        for path, text, kind in self._leaves if may_have_more or parts else self._named:
            if len(text) >= SHORTEST_TELLING_TEXT or kind in self._subjects:
                self._read_value(self._value(path, text, kind), kind, has_cues=has_cues)
            if parts and path in parts:
                data.hide_value(self._value(path, text, kind), Subject.CARD, self._subjects)

    def _read_value(self, value: Passage, kind: Kind, *, has_cues: bool) -> None:
        if len(value.text) >= cards.SHORTEST_SHAPE and (
            self._is_spelt(words_in(value.text)) or cards.may_be_in(value.text)
        ):
            cards.hide_in(value)
        if kind is Holds.NAME:
            return
        data.hide_value(value, kind, self._subjects)
        if any(sign in value.text for sign in _SIGNS_OF_A_PAIR):
            data.hide_pairs(value, self._subjects)
        if has_cues and _has_cues(value.text, self._subjects):
            Conversation(self._subjects).read(value)

    def _is_spelt(self, words: list[str]) -> bool:
        return sum(map(self._number_words.__contains__, words)) >= FEWEST_WORDS_OF_A_CARD

    def _hide_what_the_team_chose(self, spoken: list[Passage]) -> None:
        wants_emails, wants_phones = Subject.EMAIL in self._subjects, Subject.PHONE in self._subjects
        if wants_emails or wants_phones or self._patterns:
            ordinary = set(topics.answers_about_other_numbers(list(self._turns.values()), Subject.PHONE))
            ordinary |= {words for index, words in self._timed.items() if self._turns[index] in ordinary}
            for passage, kind in self._everything(spoken):
                passage.hide(
                    found.span() for each in self._patterns for found in compiled(each).finditer(passage.written)
                )
                if wants_emails:
                    personal.hide_emails(passage)
                if wants_phones:
                    personal.hide_phones(passage, is_ordinary=kind is Holds.ORDINARY or passage in ordinary)

    def _hide_repeats(self, spoken: list[Passage]) -> None:
        numbers = [digits for passage in (*spoken, *self._values.values()) for digits in passage.hidden_digits]
        passwords = [folded(text) for path, text, kind in self._named if kind is Subject.CODE and "args" in path]
        if repeats := Repeats(numbers + self._given, passwords):
            for passage, kind in self._everything(spoken):
                if kind is not Holds.ORDINARY:
                    repeats.hide_in(passage)

    def _everything(self, spoken: list[Passage]) -> Iterator[tuple[Passage, Kind]]:
        yield from ((turn, None) for turn in spoken)
        yield from (
            (self._value(path, text, kind), kind) for path, text, kind in self._leaves if kind is not Holds.NAME
        )

    def _changed(self) -> Iterator[tuple[Path, str]]:
        yield from ((path, value.masked()) for path, value in self._values.items() if value.edits)
        yield from ((("events", index, "text"), turn.masked()) for index, turn in self._turns.items() if turn.edits)
        for index, words in self._timed.items():
            start = 0
            for number, word in enumerate(self._speech[index].words or () if words.edits else ()):
                end = start + len(unicodedata.normalize("NFC", word.text))
                yield ("events", index, "words", number, "text"), words.masked(start, end)
                start = end + 1


def _all_of(texts: list[str]) -> str:
    if (joined := _BETWEEN_TEXTS.join(texts)).isascii():
        return folded(joined)
    return _BETWEEN_TEXTS.join([folded(unicodedata.normalize("NFC", text)) for text in texts])


def _has_cues(text: str, subjects: tuple[Subject, ...]) -> bool:
    return bool(compiled(_any_cue(subjects)).search(text.encode()))


@cache
def _any_cue(subjects: tuple[Subject, ...]) -> str:
    wordings = [THE_CODE, *(CUES[subject] for subject in subjects)]
    return r"\b(?:{})(?:\b|\d)".format("|".join(each.pattern for each in wordings))


def _is_keyed(turn: Passage) -> bool:
    return turn.speaker == "caller" and turn.is_dictation and _SIGN_OF_KEYS.are_in(turn.text)


def _hide_keys(turns: list[Passage], spoken: set[Passage]) -> None:
    """Callers key what they would not say aloud, so it is hidden unless something else was asked for."""
    exempt = spoken.union(topics.answers_about_other_numbers(turns, None))
    for keys in (turn for turn in turns if turn not in exempt):
        for run in keys.loose_runs():
            if len(run.digits) >= SHORTEST_KEYED_SECRET:
                keys.hide_run(run)


def _make_agree(text: Passage, words: Passage) -> None:
    """If only one telling of a turn shows a secret, the other's numbers must be that secret."""
    is_marked = [bool(each.edits) or has_marks(each.written) for each in (text, words)]
    if any(is_marked) and not all(is_marked):
        unmarked = words if is_marked[0] else text
        for run in unmarked.runs:
            unmarked.hide_run(run)
