"""A speaker's name before their words, like "Kim Lee (she/her): Hello", told from speech that has a colon in it."""

import re

from evaluations.sources.shared.speakers import PRONOUNS, obvious_role

# The colon of a web address or of a time of day ends no name.
LABEL = r"((?:\([^()\n]{0,40}\)|[^:：\n]){1,80}+)[:：](?!//|(?<=\d:)\d)"
LONGEST_NAME = 5  # words
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\|.*")
_TELEPHONE = re.compile(r"\+?[\d(][\d ()*-]{6,}")
_ONLY_IN_SPEECH = re.compile(r'^[\W\d]|[!?;"“”$€£%=]')


def is_surely_a_name(label: str) -> bool:
    is_numbered = re.fullmatch(r"(?i)speaker[ _]?\w{1,3}", label)
    has_pronouns = PRONOUNS.search(label) and (name_words(label) or label.endswith((")", "]")))
    return bool(obvious_role(label) or is_numbered or has_pronouns)


def is_a_telephone_number(label: str) -> bool:
    """A meeting tool names those who dial in by their number."""
    return bool(_TELEPHONE.fullmatch(label))


def is_capitalised(label: str) -> bool:
    words = name_words(label)
    return bool(words) and not words[0].islower() and not words[-1].islower()


def name_words(label: str) -> list[str]:
    """Without pronouns, company and the like. There are none if this cannot be a name."""
    name = _ASIDE.sub(" ", PRONOUNS.sub(" ", label)).strip()
    words = [word for word in name.split() if re.search(r"\w", word)]
    return words if len(words) <= LONGEST_NAME and not _ONLY_IN_SPEECH.search(" ".join(words)) else []
