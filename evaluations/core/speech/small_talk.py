"""Speech that carries no answer: backchannels, goodbyes and acknowledgements."""

import re
from collections.abc import Sequence

_BACKCHANNEL = re.compile(
    r"(?:(?:m+|h+m+|m+h+m+|uh|huh|um|ah|oh|aha|ok|okay|right|yeah|yep|sure|i see|got it|alright|all right|cool) ){1,4}"
)
_GOODBYE = re.compile(
    r"\b(?:good ?bye|bye|take care|good ?night|cheers|see you|that's (?:all|it|everything)|that is (?:all|it)"
    r"|have a (?:good|great|nice|lovely|wonderful)|you too|thank you|thanks)\b"
)
_REQUEST = re.compile(r"\b(?:can|could|would|need|want|please|also|but|book|cancel|change|name|is)\b(?<!that is)")
_FILLERS = re.compile(
    r"\b(?:(?:just |give me |wait |hold on |hang on |for |in )*(?:one|a|another) (?:more |quick )?"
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
    r"\b(?:(?:one|a) (?:moment|second|sec)|hold on|hang on|please hold|bear with me|let me(?! know)"
    r"|(?:i'll|i will|i'm|i am) .*(?:now|right away) $)"
)
_CLAUSE = re.compile(r"[^.!?;,…—]+")


def plain(text: str) -> str:
    """Lower-case words, each followed by one space."""
    return "".join(f"{word} " for word in re.findall(r"[\w']+", text.casefold().replace("’", "'")))


def is_backchannel(text: str) -> bool:
    return len(text) < 40 and bool(_BACKCHANNEL.fullmatch(plain(text)))


def is_goodbye(text: str) -> bool:
    words = plain(text)
    return bool(_GOODBYE.search(words)) and "?" not in text and not _REQUEST.search(words)


def is_acknowledgement(text: str, phrases: Sequence[str] = ()) -> bool:
    """Is there nothing in `text` but fillers and promises to look or act?"""
    for clause in _CLAUSE.findall(text):
        words = f" {plain(clause)}"
        for phrase in phrases:
            words = words.replace(f" {plain(phrase)}", " ")
        if _FILLERS.sub("", _PROMISE.sub("", words)).strip():
            return False
    return True


def is_holding(text: str) -> bool:
    """Does `text` end by asking the caller to wait?"""
    last = re.split(r"[.!…]\s+", text.strip())[-1]
    return "?" not in last and bool(_HOLDING.search(plain(last)))
