"""Speech that carries no answer: backchannels, goodbyes and acknowledgements."""

import re
from collections.abc import Sequence
from functools import lru_cache

from evaluations.language.closings import ASIDE, CLOSING, FAREWELL, REQUEST
from evaluations.language.tokens import folded

_BACKCHANNEL = re.compile(
    r"(?:(?:m+|h+m+|m+h+m+|uh|huh|um|ah|oh|aha|ok|okay|right|yeah|yep|sure|i see|got it|alright|all right|cool) ){1,4}"
)
_ADDRESS = re.compile(
    r"\b((?i:thanks|thank you|okay|sure|great|perfect|alright|please)),? (?:(?:Mr|Mrs|Ms|Miss"
    r"|Dr)\.? )?[A-Z][\w'-]+(?=[.,!]|$)"
)
_FILLERS = re.compile(
    r"\b(?:(?:just |give me |wait |hold on |hang on |for |in ){0,4}(?:one|a|another) (?:more |quick )?"
    r"(?:moment|second|sec|minute|bit|tick)|hold on|hang on|hang tight|please hold|bear with me|stand by|on it"
    r"|right away|almost (?:there|done)|nearly (?:there|done)|still here|of course|sure thing|no problem|no worries"
    r"|got it|i see|all right|sounds good|very well|will do|happy to help|thank you|for (?:waiting|holding)"
    r"|for your patience|sorry (?:for|about) the (?:wait|delay)|okay|ok|alright|sure|certainly|absolutely|great|perfect"
    r"|excellent|wonderful|lovely|good|right|well|so|and|now|please|thanks|understood|gotcha|um+|uh+|hm+|mm+|mhm|ah|oh"
    r"|yes|yeah|for you|for me|i'm|just|then)\b"
)
_PROMISE = re.compile(
    r"\b(?:let me|let's|allow me|i'll|i will|i'm going to|i am going to|i can (?:help|do|check|look)|i need to check"
    r"|while i|this (?:may|might|will|should) (?:only |just )?take|(?:i'm |i am )?(?:just |still |now )?"
    r"(?:checking|looking|booking(?= (?:that|it|you|a|the|this|now))|pulling|searching|working|processing|getting"
    r"|putting|making|verifying|cancell?ing|updating|submitting))\b.*"
)
_HOLDING = re.compile(
    r"\b(?:(?:one|1|a) (?:moment|second|sec)|(?:just|give me|wait) (?:one|1|a) minute|hold on|hang on|hang tight"
    r"|moment please|please hold|please wait|bear with me|let me(?! know)"
    r"|(?:i'll|i will|i'm|i am) .*(?:now|right away) $)"
)
_CLAUSE = re.compile(r"[^.!?;,…—]+")


def plain(text: str) -> str:
    """Lower-case words, each followed by one space. What was masked is a word too."""
    return "".join(f"{word} " for word in re.findall(r"[\w'∗▫]+", text.casefold().replace("’", "'")))


def is_backchannel(text: str) -> bool:
    return len(text) < 40 and _is_only_nods(text)


@lru_cache(maxsize=1024)
def _is_only_nods(text: str) -> bool:
    return bool(_BACKCHANNEL.fullmatch(plain(text)))


def is_farewell(text: str) -> bool:
    """A goodbye that cannot also be a "yes"."""
    return is_goodbye(text) and bool(FAREWELL.search(plain(folded(text))))


def is_goodbye(text: str) -> bool:
    """A farewell may come with any remark that asks for nothing. Thanks and the like must stand alone."""
    words = plain(folded(text))
    if FAREWELL.search(words):
        return not _asks(text)
    return bool(CLOSING.search(words)) and adds_nothing(text)


def adds_nothing(text: str) -> bool:
    """Is there nothing in `text` but thanks, farewells and words like "perfect"?"""
    rest = (_FILLERS.sub("", ASIDE.sub("", clause)) for clause in _besides_closings(text))
    return not (any(map(str.strip, rest)) or _asks(text))


def _asks(text: str) -> bool:
    return is_a_question(text) or any(map(REQUEST.search, _besides_closings(text)))


def _besides_closings(text: str) -> list[str]:
    clauses = (plain(folded(clause)) for clause in _CLAUSE.findall(_ADDRESS.sub(r"\1", text)))
    return [CLOSING.sub("", FAREWELL.sub("", clause)).strip() for clause in clauses]


def is_a_question(text: str) -> bool:
    return "?" in text or "？" in text or "؟" in text


def is_acknowledgement(text: str, phrases: Sequence[str] = ()) -> bool:
    """Is there nothing in `text` but fillers and promises to look or act?"""
    for clause in _CLAUSE.findall(_ADDRESS.sub(r"\1", text)):
        words = f" {plain(clause)}"
        for phrase in phrases:
            words = words.replace(f" {plain(phrase)}", " ")
        if _FILLERS.sub("", _PROMISE.sub("", words)).strip():
            return False
    return True


def ends_on_a_promise(text: str) -> bool:
    """Such as "I'll check that for you"."""
    last = re.split(r"(?<=[.!?…])\s+", text.strip()[-600:])[-1]
    words = plain(last)
    return (
        "?" not in last
        and "let me know" not in words
        and bool(_PROMISE.search(words))
        and is_acknowledgement(last)
        and not re.search(r"\b(?:see you|send|text|email|looking forward)\b", words)
    )


def is_holding(text: str) -> bool:
    """Does `text` end by asking the caller to wait?"""
    for sentence in reversed(re.split(r"(?<=[.!?…])\s+", text.strip()[-600:])):
        if "?" not in sentence and _HOLDING.search(plain(sentence)):
            return True
        if not is_acknowledgement(sentence):
            return False
    return False
