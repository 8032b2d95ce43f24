"""Whether a recording says its line: the same values, allowing for how a recogniser spells what it hears."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from text_to_num import alpha2digit

from evaluations.language.mentions import Listener
from evaluations.language.mishearing import ALIKE
from evaluations.language.small_talk import plain
from evaluations.language.tokens import NUMBER_LANGUAGES, Token, folded, tokens
from scenarios_app.spec.dates import MONTHS, WEEKDAYS
from scenarios_app.spec.wording import quoted

LEAST_LIKENESS = 0.4  # low, since strong accents and bad microphones are what Walk is for
LONGEST_NAME = 3  # the words that a recogniser may make of one
FILLERS = frozenset(["um", "umm", "uh", "uhh", "er", "erm", "ah", "hmm", "mm"])
SAME_SOUND = {"1": "won", "2": "to too", "4": "for fore", "8": "ate", "no": "know", "not": "knot"}
DAYS = {
    "en": " ".join([*WEEKDAYS, *(month for month in MONTHS if month != "may"), "today tonight tomorrow yesterday"]),
    "es": "lunes martes miercoles jueves viernes sabado domingo hoy manana ayer",
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche aujourd demain hier",
    "de": "montag dienstag mittwoch donnerstag freitag samstag sonntag heute morgen ubermorgen gestern",
    "it": "lunedi martedi mercoledi giovedi venerdi sabato domenica oggi domani dopodomani ieri",
    "pt": "terca sabado domingo hoje amanha ontem",
    "nl": "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag vandaag morgen overmorgen gisteren",
}
DENIALS = frozenset(["no", "not", "never"])
_NOT_NAMES = frozenset(["may", "ok", "okay", "am", "pm", "mr", "mrs", "ms", "dr"])
_AFTER_A_WORD = re.compile(r"(?:(?<=[\w,] )|(?<=\bMr\. )|(?<=\bMs\. )|(?<=\bDr\. )|(?<=\bMrs\. ))[^\W\d_]{2,}")


def sounds_like(line: str, heard: str) -> bool:
    wanted, found = (plain(alpha2digit(text, "en", 0)) for text in (line, heard))
    runs = SequenceMatcher(None, wanted, found, autojunk=False).get_matching_blocks()
    return sum(run.size for run in runs if run.size > 2) >= LEAST_LIKENESS * len(wanted)


def differences(line: str, heard: str, language: str, expected: Iterable[str] = ()) -> list[str]:
    """What `heard` does not have as `line` has it. `expected` are values that the scenario's checks look for."""
    names = [word for word in _AFTER_A_WORD.findall(line) if word.istitle() and folded(word) not in _NOT_NAMES]
    names += [value for value in expected if not re.search(r"\d", value) and Listener(language).hears(value, line)]
    return list(_differences(line, heard, language, tuple(names)))


@lru_cache(maxsize=1024)  # a scenario's variations share most of their lines
def _differences(line: str, heard: str, language: str, names: tuple[str, ...]) -> tuple[str, ...]:
    code, wanted = language[:2].lower(), _words(line, language)
    found = _respelled(_words(heard, language), wanted, language)
    days = _days(language)
    # Where number words cannot be read, digits on one side say nothing of the other.
    can_count = code in NUMBER_LANGUAGES or all(_digits(side) for side in (wanted, found))
    differing = {
        "the numbers or times": can_count and not _same_numbers(wanted, found),
        "the day": _among(wanted, days) != _among(found, days),
        "a yes or no": code == "en" and bool(_among(wanted, DENIALS)) != bool(_among(found, DENIALS)),
    }
    for name in {folded(name): name for name in names if folded(name) not in days}.values():
        differing[quoted(name)] = not _has_name(found, _words(name, language), wanted)
    found_to_differ = tuple(what for what, differs in differing.items() if differs)
    return found_to_differ or (() if sounds_like(line, heard) else ("most of its words",))


def is_word_for_word(line: str, heard: str, language: str) -> bool:
    wanted = _words(line, language)
    found = _respelled(_words(heard, language), wanted, language)
    return all(_are_alike(_texts(wanted[ours]), _texts(found[theirs])) for ours, theirs in _lined_up(wanted, found))


def _texts(words: list[Token]) -> list[str]:
    return [token.text for token in words]


def _lined_up(wanted: list[Token], found: list[Token]) -> list[tuple[slice, slice]]:
    blocks = SequenceMatcher(None, _texts(wanted), _texts(found), autojunk=False).get_opcodes()
    return [(slice(start, end), slice(other_start, other_end)) for _, start, end, other_start, other_end in blocks]


def _days(language: str) -> list[str]:
    return DAYS.get(language[:2].lower(), "").split()


def _words(text: str, language: str) -> list[Token]:
    text = re.sub(r"(?i)n['’]t\b|(?<=\bcan)not\b", " not", text)
    text = re.sub(r"(?i)\bto[ -](morrow|day|night)\b", r"to\1", text)  # as Whisper can spell them
    return [token for token in tokens(text, language) if token.text not in FILLERS]


def _respelled(found: list[Token], wanted: list[Token], language: str) -> list[Token]:
    """With the line's word wherever the one in its place is a recogniser's spelling of it."""
    respelled, days = list(found), _days(language)
    for ours, theirs in _lined_up(wanted, found):
        for token, place in zip(wanted[ours], range(theirs.start, theirs.stop), strict=False):
            if _is_spelling_of(token.text, found[place].text, days):
                respelled[place] = token
    return respelled


def _is_spelling_of(word: str, heard: str, days: list[str]) -> bool:
    if word in days:
        return heard not in days and _are_alike([word], [heard])
    return heard in SAME_SOUND.get(word, "").split() or word in SAME_SOUND.get(heard, "").split()


def _among(words: list[Token], kind: Iterable[str]) -> list[str]:
    return [token.text for token in words if token.text in kind]


def _same_numbers(wanted: list[Token], found: list[Token]) -> bool:
    """Their order matters, as in "six, actually seven", but a time may come before a count or after it."""
    clocks = [[token.readings for token in side if token.kind == "time"] for side in (wanted, found)]
    if len(clocks[0]) == len(clocks[1]) and not all(one & other for one, other in zip(*clocks, strict=True)):
        return False
    return _digits(wanted) == _digits(found) or _times_and_counts(wanted) == _times_and_counts(found)


def _times_and_counts(words: list[Token]) -> tuple[str, str]:
    times, counts = list[Token](), list[Token]()
    for place, token in enumerate(words):
        is_time = token.kind == "time" or (place > 0 and words[place - 1].text == "at")
        (times if is_time else counts).append(token)
    return _digits(times), _digits(counts)


def _digits(words: list[Token]) -> str:
    """Run together, since "555 12" and "five five five one two" are the same."""
    return "".join(map(_digits_of, words))


def _digits_of(token: Token) -> str:
    if token.kind == "time":
        hour, minute = min(token.readings)
        return f"{hour % 12 or 12}{minute:02}" if minute else str(hour % 12 or 12)
    whole, point, cents = token.text.partition(".")
    return re.sub(r"\D", "", whole + (cents.ljust(2, "0") if point else ""))


def _has_name(found: list[Token], name: list[Token], line: list[Token]) -> bool:
    """The line's other words do not count: "for" is much like "Okafor", but is not it."""
    wanted = _texts(name)
    others = {token.text for token in line} - set(wanted)
    texts = [token.text for token in found if token.text not in others]
    lengths = range(1, len(name) + LONGEST_NAME)
    return any(_are_alike(wanted, texts[start : start + n]) for n in lengths for start in range(len(texts)))


def _are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    return SequenceMatcher(None, "".join(one), "".join(other), autojunk=False).ratio() >= ALIKE
