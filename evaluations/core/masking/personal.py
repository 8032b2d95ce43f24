"""Email addresses, telephone numbers and birth dates, written or spoken."""

import re
from collections.abc import Iterator

from evaluations.core.masking.folding import FOLDED_DIGIT, FOLDED_LETTER, OTHER_SCRIPT
from evaluations.core.masking.number_words import JOINERS, is_ordinal, languages_of
from evaluations.core.masking.numbers import Run, Span
from evaluations.core.masking.passage import Passage
from evaluations.core.masking.vocabulary import CUES, IS, LABELS, MONTHS, Subject
from evaluations.core.masking.wording import Wording

# A number without its country is tried as one of these, where the languages that we know are spoken.
REGIONS = ("US", "GB", "AU", "IN", "ES", "MX", "FR", "DE", "IT", "PT", "BR", "NL")
SHORTEST_NATIONAL_NUMBER, LONGEST_NUMBER = 9, 15
LONGEST_LOCAL_PART = 200  # characters, when it is spelt out
_PLUS = re.compile(r"(?<![\d)] )(?<![\d)])(?:\+|\b(?:plus|mas|piu|mais) )[ (]?$")  # not that of a sum

_DOTS = "dot|period|punto|point|punkt|ponto|punt|punktum|prik"
_SIGN_WORDS = Wording(f"{_DOTS} underscore dash hyphen plus guion bajo tiret unterstrich bindestrich trattino streepje")
_LEAD_INS = Wording(
    """it to use at yes yeah sure okay ok so that and or me us you online look website site available found have
    address si oui ja sim a an para"""
)
_LOCAL = rf"[a-z0-9{OTHER_SCRIPT}._%+'-]"
_WRITTEN_ADDRESS = re.compile(rf"(?<!{_LOCAL}){_LOCAL}+(?:@|%40)[a-z0-9{OTHER_SCRIPT}-]+(?:\.[a-z0-9-]+)+")
_AT = r"@|\b(?:at(?: sign)?|arroba|arobase|chiocciola|apenstaart(?:je)?|snabel[ -]?a|klammeraffe)\b"
_NAME = r"(?:[a-z][ -]){0,30}[a-z0-9-]{1,63}"
_SPOKEN_DOMAIN = re.compile(
    rf"(?:{_AT}),? ?(?!(?:this|that|some|any|what|one) ){_NAME}(?: [a-z]{{2,20}})??"
    rf"(?:(?:,? (?:{_DOTS}) |\.){_NAME}){{1,4}}(?<=[a-z])"
)
_WORD = re.compile(rf"[a-z0-9{FOLDED_DIGIT}]+")

_DATE_WORD = re.compile(rf"[0-9{FOLDED_DIGIT}]+(?:st|nd|rd|th|er)?|[a-z]+|{FOLDED_LETTER}+")
_WITHIN_A_DATE = re.compile(rf"(?:[ ,./'-]|\b(?:of|the|in|del?|di|do|uh|um|slash|{'|'.join(JOINERS)})\b){{0,8}}")
_YEAR_LONG_AGO = re.compile(r"(?<!\d)(?:19\d|20[01])\d(?!\d)|nineteen \w+ty|novec|neuf.cent|hundert|honderd")


def names_a_phone(text: str) -> bool:
    return CUES[Subject.PHONE].are_in(text)


def hide_phones(passage: Passage, *, is_ordinary: bool) -> None:
    """Those that nobody asked for. In a tool's data, a solid row of figures is more often an id or a time.

    Where an ordinary number is due, only one with its country's code is taken for a telephone's.
    """
    for run in passage.loose_runs():
        label = passage.label_of(run)
        if _is_a_phone(passage, run, needs_country=not names_a_phone(label) if label else is_ordinary):
            passage.hide_run(run)


def _is_a_phone(passage: Passage, run: Run, *, needs_country: bool) -> bool:
    import phonenumbers  # it is slow to load, and only needed where a team masks telephone numbers

    if not run.digits.isdecimal() or len(run.digits) > LONGEST_NUMBER + 2:
        return False
    if _PLUS.search(passage.text[max(run.start - 8, 0) : run.start]):
        return phonenumbers.is_possible_number_string(f"+{run.digits}", "ZZ")
    if needs_country or len(run.digits) < SHORTEST_NATIONAL_NUMBER or (len(run.pieces) == 1 and not passage.speaker):
        return False
    if [len(piece.digits) for piece in run.pieces][-3:] == [3, 3, 4]:
        return True
    return any(_is_dialled_so(run.digits, region) for region in REGIONS)


def _is_dialled_so(digits: str, region: str) -> bool:
    import phonenumbers

    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return False
    national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return phonenumbers.is_valid_number(number) and digits.endswith(re.sub(r"\D", "", national))


def hide_emails(passage: Passage, *, is_expected: bool = False) -> list[str]:
    text = passage.text
    spans = [found.span() for found in _WRITTEN_ADDRESS.finditer(text)]
    for domain in _SPOKEN_DOMAIN.finditer(text):
        is_written = text[domain.start()] == "@" and text[domain.start() - 1 : domain.start()] != " "
        if not is_written and (start := _start_of_address(text, domain.start(), is_expected)) is not None:
            spans.append((start, domain.end()))
    passage.hide(spans)
    return ["@"] * (len(spans) + (FOLDED_LETTER in text))


def _start_of_address(text: str, at: int, is_expected: bool) -> int | None:
    """Back from the "at", over spelt letters, numbers and joined words, and over any name if an address is due."""
    start, is_joined = None, True
    for word in reversed(list(_WORD.finditer(text, max(at - LONGEST_LOCAL_PART, 0), at))):
        gap, is_sign = text[word.end() : start or at], word[0] in _SIGN_WORDS
        is_contraction = text.endswith("'", 0, word.start())
        is_spelt = len(word[0]) == 1 or not word[0].isalpha() or bool(languages_of(word[0]))
        is_a_lead_in = word[0] in _LEAD_INS or word[0] in IS or word[0] in CUES[Subject.EMAIL]
        if is_contraction or (is_a_lead_in and len(word[0]) > 1 and gap not in (".", "_", "-")):
            break
        if not (is_joined or is_sign or is_spelt or gap in (".", "_", "-") or (is_expected and gap == " ")):
            break
        start, is_joined = word.start(), is_sign or (is_spelt and word[0].isdigit()) or bool(languages_of(word[0]))
    return start


def hide_birth_dates(passage: Passage, span: Span, *, is_awaited: bool) -> list[str]:
    """The first date in `span`, and later ones that are long ago. Returns a placeholder for the digits of each."""
    given, end = list[str](), span[0]
    for date in _dates(passage.text, span):
        written = passage.text[date[0].start() : date[-1].end()]
        before, end = passage.text[end : date[0].start()], date[-1].end()
        is_named = CUES[Subject.BIRTH].are_in(before)
        is_of_another = LABELS.are_in(before[-40:]) and not is_named
        is_long_ago = bool(_YEAR_LONG_AGO.search(written))
        is_whole = len(date) > 1 or is_long_ago or (written.isdigit() and len(written) >= 6)
        is_due = is_named or is_long_ago or (is_awaited and not given) or passage.is_dictation
        if is_due and not is_of_another and (is_whole or (is_awaited and passage.is_dictation)):
            passage.hide(word.span() for word in date)
            given.append("." * max(2 * len(date), sum(map(str.isdigit, written))))
    return given


def _dates(text: str, span: Span) -> Iterator[list[re.Match[str]]]:
    date: list[re.Match[str]] = []
    for word in _DATE_WORD.finditer(text, *span):
        if word[0].isalpha() and not _is_of_a_date(word[0]):
            continue
        if date and not _WITHIN_A_DATE.fullmatch(text, date[-1].end(), word.start()):
            yield date
            date = []
        date.append(word)
    if date:
        yield date


def _is_of_a_date(word: str) -> bool:
    is_a_number = bool(languages_of(word)) and word not in ("to", "um", "en", "et", "o")
    return is_a_number or word in MONTHS or is_ordinal(word)
