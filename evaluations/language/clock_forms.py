"""How clock times and days are said outside English. Each form is rewritten after number words have become digits."""

import re
from collections.abc import Callable
from functools import cache

from evaluations.language.value_words import terms

Form = tuple[str, str | Callable[[re.Match[str]], str]]
_HOUR = r"(?<![\d:.])\b([01]?\d|2[0-4])"
_CLOCK = r"\b(\d\d?(?::\d\d)?)"


def _minutes_from(hour: str, minutes: int) -> str:
    hours, rest = divmod(int(hour) * 60 + minutes, 60)
    return f"{hours % 24 or 12}:{rest:02}"


def _shifted(pattern: str, minutes: int) -> Form:
    return pattern, lambda found: _minutes_from(found[1], minutes)


def _on_the_clock(pattern: str) -> Form:
    return pattern, lambda found: f"{found[1]}:{found[2] or 0:0>2}"


def _around_half(before: str, after: str, half: str) -> Form:
    pattern = rf"\b(5|10) ({before}|{after}) {half} {_HOUR}\b"
    return pattern, lambda m: _minutes_from(m[3], -30 + int(m[1]) * (-1 if m[2] == before else 1))


def _halves_of_the_day(morning: str, later: str) -> list[Form]:
    return [(rf"{_CLOCK} (?:{morning})\b", r"\1 am"), (rf"{_CLOCK} (?:{later})\b", r"\1 pm")]


_FORMS: dict[str, list[Form]] = {
    "es": [
        _shifted(rf"{_HOUR} y media\b", 30),
        _shifted(rf"{_HOUR} y (?:cuarto|4o)\b", 15),
        _shifted(rf"{_HOUR} menos (?:cuarto|4o)\b", -15),
        (rf"{_HOUR} menos (5|10|20|25)\b", lambda m: _minutes_from(m[1], -int(m[2]))),
        _on_the_clock(rf"(?:(?<=las )|(?<=la )){_HOUR} (?:y )?(5|[1-5][05])\b"),
        (r"(?<=\ba la )1\b(?!:)", "1:00"),
        *_halves_of_the_day("de la manana", "de la tarde|de la noche"),
    ],
    "de": [
        _around_half("vor", "nach", "halb"),
        _shifted(rf"\bhalb {_HOUR}\b(?: uhr)?", -30),
        _shifted(rf"\bviertel nach {_HOUR}\b", 15),
        _shifted(rf"\b(?:viertel vor|dreiviertel) {_HOUR}\b", -15),
        (rf"\b(5|10|20) (vor|nach) {_HOUR}\b", lambda m: _minutes_from(m[3], int(m[1]) * (-1 if m[2] == "vor" else 1))),
        _on_the_clock(rf"{_HOUR}[.:]([0-5]\d) uhr\b"),
        _on_the_clock(rf"{_HOUR} uhr\b(?: (5|[1-5]\d)\b(?! person))?"),
        *_halves_of_the_day("morgens|vormittags|fruh", "abends|nachmittags"),
    ],
    "fr": [
        (r"(?<!apres-)(?<!apres )\bmidi\b", "12 heures"),
        _shifted(rf"{_HOUR} ?(?:h|heures?) et demie?\b", 30),
        _shifted(rf"{_HOUR} ?(?:h|heures?) et quart\b", 15),
        _shifted(rf"{_HOUR} ?(?:h|heures?) moins le quart\b", -15),
        (rf"{_HOUR} heures? moins (5|10|20|25)\b", lambda m: _minutes_from(m[1], -int(m[2]))),
        _on_the_clock(rf"(?<!dans )(?<!sous )(?<!pendant ){_HOUR} ?(?:heures?|h)\b(?! avant)(?: (5|[1-5]\d)\b)?"),
        *_halves_of_the_day("du matin", "du soir|de l'apres-midi"),
    ],
    "pt": [
        _shifted(rf"{_HOUR}(?: horas?)? e meia\b", 30),
        _on_the_clock(rf"(?<=as ){_HOUR}(?: horas?)? e (5|[1-5][05])\b"),
        _on_the_clock(rf"(?<=as ){_HOUR}() ?(?:horas?|h)\b"),
        *_halves_of_the_day("da manha", "da tarde|da noite"),
    ],
    "it": [
        (r"\ball'una\b", "alle 1"),
        _shifted(rf"{_HOUR} e mezz[ao]\b", 30),
        _shifted(rf"{_HOUR} e (?:un|1) (?:quarto|4o)\b", 15),
        _shifted(rf"{_HOUR} meno (?:un|1) (?:quarto|4o)\b", -15),
        (rf"{_HOUR} meno (5|10|20|25)\b", lambda m: _minutes_from(m[1], -int(m[2]))),
        _on_the_clock(rf"(?:(?<=le )|(?<=ore )){_HOUR}(?: e |\.)(5|[0-5][05])\b"),
        _on_the_clock(rf"(?<=ore ){_HOUR}()\b(?!:)"),
        *_halves_of_the_day("di mattina|del mattino", "di sera|del pomeriggio"),
    ],
    "nl": [
        _around_half("voor", "over", "half"),
        _shifted(rf"\bhalf {_HOUR}\b", -30),
        _shifted(rf"\bkwart over {_HOUR}\b", 15),
        _shifted(rf"\bkwart voor {_HOUR}\b", -15),
        (rf"(?<=om )(5|10) (voor|over) {_HOUR}\b(?! \w*person)",
         lambda m: _minutes_from(m[3], int(m[1]) * (-1 if m[2] == "voor" else 1))),
        _on_the_clock(rf"{_HOUR}[.:]([0-5]\d) uur\b"),
        _on_the_clock(rf"(?<!binnen )(?<!over ){_HOUR} uur\b(?! van tevoren)(?: (5|[1-5]\d)\b(?! person))?"),
        *_halves_of_the_day("'s ochtends|'s morgens", "'s avonds|'s middags"),
    ],
}  # fmt: skip


def with_plain_clock(text: str, language: str) -> str:
    for pattern, form in _forms_of(language):
        text = pattern.sub(form, text)
    return text


@cache
def _forms_of(language: str) -> list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]:
    months = "|".join(name for (name,) in terms("months", language).phrases)
    day = (rf"\b(\d\d?)(?:\.|er|o|e|ste|de)(?= (?:de )?(?:{months})\b)", r"\1")
    return [(re.compile(pattern), form) for pattern, form in [day, *_FORMS[language]]]
