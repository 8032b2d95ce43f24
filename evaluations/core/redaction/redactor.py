"""A call with its secrets hidden: in what was said, in tools' arguments and results, in its state and its metadata."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from evaluations.core.actions import words_of
from evaluations.core.call import CALLER_NUMBER, Call, Event, Fault, Speech, ToolCall, Word
from evaluations.core.redaction.finding import ANY_CUE, CUE, Edit, Finder, applied, hidden
from evaluations.core.redaction.numbers import ANY_RUN, WORDS
from scenarios_app.spec.values import compiled

LONGEST_PROMPT = 6  # words, like "Thanks, and the next four?"
_SECRET_FIELD = re.compile(
    r"(?:^| )(?:(?:card|cc|routing|bank account) (?:number|num|no)|cardnumber|credit card|pan|cv[vc]2?|security code"
    r"|pin(?: code| number)?|passcode|password|otp|ssn|social security(?: number)?|iban|dtmf)$"
)
_REQUEST = re.compile(
    r"\?|\b(?:please|need|enter|say|tell|give|read|provide|confirm|take|what|ready|go ahead|[cm]ay i|could|can)\b", re.I
)
_MORE_DIGITS = re.compile(r"\b(?:next|remaining|rest of the|final) (?:\w+ ){0,2}(?:digits|numbers?|four)\b", re.I)
_ANOTHER_NUMBER = re.compile(r"\b(?:phone|zip|order|time)\b", re.I)
_LAST_FOUR = re.compile(r"\blast (?:four|4)\b", re.I)


@dataclass(frozen=True)
class Redactor:
    """Masking twice changes nothing. A call with nothing to hide is returned as it is."""

    patterns: Sequence[str] = ()
    is_on: bool = True

    def __call__(self, call: Call) -> Call:
        if not self.is_on:
            return call
        reading = _Reading(self, call)
        parts = {"events": [reading.event(event) for event in call.events]}
        parts |= {name: reading.data(getattr(call, name)) for name in ("initial_state", "final_state", "metadata")}
        changed = {name: part for name, part in parts.items() if part != getattr(call, name)}
        return call.model_copy(update=changed) if changed else call

    def text(self, text: str) -> str:
        return applied(text, Finder(self.patterns).edits(text)) if self.is_on and self.may_hide_in(text) else text

    def may_hide_in(self, text: str) -> bool:
        return bool(self.patterns or compiled(ANY_RUN).search(text.encode(errors="replace")))


class _Reading:
    def __init__(self, redactor: Redactor, call: Call) -> None:
        self._redactor, self._finder = redactor, Finder(redactor.patterns)
        self._was_asked = False
        said = [event for event in call.events if type(event) is Speech]
        # Most turns hold no number and most calls no cue, which RE2 tells far sooner than the full reading would.
        self._has_cues = bool(compiled(ANY_CUE).search("\n".join(each.text for each in said).encode(errors="replace")))
        self._numbered = {each.text for each in said if redactor.may_hide_in(each.text)}
        for speaker in ("caller", "agent") if self._numbered else ():
            self._finder.learn_cards(e.text for e in said if e.speaker == speaker and e.text in self._numbered)

    def event(self, event: Event) -> Event:
        if isinstance(event, Speech):
            return self._speech(event)
        if isinstance(event, ToolCall):
            update = {"args": self.data(event.args), "unreadable_args": self.data(event.unreadable_args)}
        elif isinstance(event, Fault):
            update = {"message": self.data(event.message)}
        else:
            update = {"result": self.data(event.result)}
        return _with(event, update)

    def _speech(self, speech: Speech) -> Speech:
        if self._has_cues and speech.speaker == "agent":
            self._follow(speech.text)
        update: dict[str, Any] = {}
        if speech.text in self._numbered and (edits := self._spoken(speech.text)):
            update["text"] = applied(speech.text, edits)
        if speech.words and self._redactor.may_hide_in(joined := _joined(speech.words)):
            update["words"] = _edited(speech.words, sorted(self._spoken(joined)))
        return _with(speech, update) if update else speech

    def _spoken(self, text: str) -> list[Edit]:
        return self._finder.edits(text, was_asked=self._was_asked, is_spoken=True)

    def _follow(self, said: str) -> None:
        """A question about a secret stays open through the short prompts with which a number is taken in parts."""
        if cues := list(CUE.finditer(said)):
            start = max(said.rfind(mark, 0, cues[-1].start()) for mark in ".?!") + 1
            sentence = re.split(r"(?<=[.?!])\s", said[start:].strip())[0]
            is_request = bool(_REQUEST.search(sentence)) and not _ANOTHER_NUMBER.search(said, cues[-1].end())
            self._was_asked = is_request and not _LAST_FOUR.search(said)
        elif self._was_asked:
            words = [word for word in re.findall(r"[^\W\d]+", said.casefold()) if word not in WORDS]
            goes_on = len(words) <= LONGEST_PROMPT or _MORE_DIGITS.search(said)
            self._was_asked = bool(goes_on) and not _ANOTHER_NUMBER.search(said)

    def data(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name if name.isidentifier() else self.data(name): self.data(v, name) for name, v in value.items()}
        if isinstance(value, list):
            return [self.data(part, key) for part in value]
        if type(value) not in (str, int):
            return value
        text, is_secret = str(value), _is_secret_field(key)
        if key.lower().endswith("password"):
            return hidden(text)
        if key == CALLER_NUMBER:  # erasing a caller goes by it, so what was said cannot get it masked
            return self._redactor.text(value) if isinstance(value, str) else value
        if not self._redactor.may_hide_in(text) or not (edits := self._finder.edits(text, was_asked=is_secret)):
            return value
        return applied(text, edits)


@lru_cache(maxsize=4096)
def _is_secret_field(key: str) -> bool:
    return bool(_SECRET_FIELD.search(" ".join(words_of(key))))


def _with(event: Any, update: dict[str, Any]) -> Any:
    changed = {name: value for name, value in update.items() if value != getattr(event, name)}
    return event.model_copy(update=changed) if changed else event


def _joined(words: Sequence[Word] | None) -> str:
    return " ".join(word.text for word in words or ())


def _edited(words: Sequence[Word], edits: list[Edit]) -> list[Word]:
    edited, start = [], 0
    for word in words:
        end = start + len(word.text)
        its_own = edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))]
        edited.append(_with(word, {"text": applied(word.text, its_own, start)}) if its_own else word)
        start = end + 1
    return edited
