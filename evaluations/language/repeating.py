"""Whether two things that were said are the same, and the turns after which saying something again is natural."""

import re
from functools import lru_cache

from evaluations.language.small_talk import plain

SHARED_WORDS = 0.8
# These carry nothing of what is asked or told, so "Sorry, what is your name?" repeats "What's your name, please?".
_LIGHT = re.compile(
    r"a|an|the|i|i'm|i'd|me|my|you|your|we|it|it's|is|are|am|be|do|does|to|of|for|with|that|this|and|so|can|could|would"
    r"|will|may|please|sorry|ok|okay|well|um+|uh+|oh|hi|hello|just|again|like|want|need|what|what's|have|get|tell|said"
)
_COURTESY = re.compile(
    r"no|nope|not|nothing|now|at|moment|right|thanks?|very|much|you've|been|helpful|help|sure|sounds?|good|great|fine"
    r"|perfect|works?|that's|all|alright|really|ahead|go|appreciate|lot"
)
_NUMBER = re.compile(r"[\d∗▫].*|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|thirty")
_BETWEEN_DIGITS = re.compile(r"(?<=\d) (?=\d)")
_ASKS_AGAIN = re.compile(
    r"\b(?:repeat\w*|again|once more|one more time|pardon|what was|what did you say|you said|did you say|remind me"
    r"|spell\w*|slow(?:er|ly| down)|(?:didn't|did not|couldn't|could not|can't|cannot) (?:\w+ )?(?:hear|catch|get that)"
    r"|missed that|breaking up|broke up|cut out|rep[ieé]t\w*|ripet\w*|wiederhol\w*|herha\w*|otra vez|noch (?:ein)?mal"
    r"|wie bitte)\b|^(?:(?:i'm )?sorry |what |huh |excuse me |c[oó]mo |perd[oó]n |comment )+$"
)
_CONFIRMS = re.compile(
    r"\b(?:[ck]onfirm\w*|double check|read (?:\w+ )?back|to be sure|(?:that|this) (?:right|correct))\b"
)
_AGREES = re.compile(r"(?:yes|yeah|yep|yup|correct|exactly|right|that's (?:right|correct)|sí|sì|sim|oui|ja) ")
_ASKS_FOR_MORE = re.compile(
    r"\b(?:else|others?|another|more|further|different|next|additional|alternatives?|más|mais|otr[oa]s?|autres?"
    r"|altr[oa]|sonst|andere?s?|noch etwas|nog iets)\b"
)


@lru_cache(maxsize=64)  # each remark is compared with several others
def gist(text: str) -> frozenset[str]:
    """Numbers in a row are one word, so that 11:15 is not taken for an 11 and a 15."""
    words = _BETWEEN_DIGITS.sub("_", plain(text)).split()
    return frozenset(word for word in words if not _LIGHT.fullmatch(word))


def are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Words may be added or dropped. One that takes another's place, like a new date or name, makes it news."""
    shorter, longer = sorted((one, other), key=len)
    if not shorter or not shorter <= longer or any(map(is_a_number, longer - shorter)):
        return False
    return len(shorter) >= SHARED_WORDS * len(longer)


def is_a_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word))


def is_only_courtesy(text: str) -> bool:
    """Such as "Sounds good to me" and "No, not right now, thanks"."""
    return all(_COURTESY.fullmatch(word) for word in gist(text))


def asks_to_hear_again(text: str) -> bool:
    return bool(_ASKS_AGAIN.search(plain(text)))


def asks_to_confirm(text: str) -> bool:
    return bool(_CONFIRMS.search(plain(text)))


def agrees(text: str) -> bool:
    return bool(_AGREES.match(plain(text)))


def asks_for_more(text: str) -> bool:
    """Such as "Anything else?" and "What other times are there?", which ask for something new each time."""
    return bool(_ASKS_FOR_MORE.search(plain(text)))
