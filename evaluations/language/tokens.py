"""Text as tokens in which numbers and clock times have one form, however they were written or spoken."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal, NamedTuple

from text_to_num import alpha2digit

from evaluations.language.clock_forms import with_plain_clock

NUMBER_LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl")
_DECIMAL_COMMA_LANGUAGES = NUMBER_LANGUAGES[1:]
_HALF = r"(?P<half>[ap])(?:\.? ?m\b\.?)|(?:in the |this |at )(?P<part>morning|afternoon|evening|night)\b"
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"""(?P<hour>[01]?\d|2[0-4])(?:
            (?::|h|\.(?=\d\d\ ?[ap]\.?m\b))(?P<minute>[0-5]\d)(?::00)?(?!\d)
          | \ ?o['\ ]?clock\b
          | (?=\ ?[ap]\.?\ ?m\b)|(?=\ in\ the\ (?:morning|afternoon|evening)\b)
        )(?:\ ?(?:{_HALF.replace(" ", "[ ]")}))?
      | (?P<ordinal>\d{{1,18}})(?:st|nd|rd|th)\b
      | (?P<number>(?:(?<![\w-])-)?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?)(?![^\W{_UNSPACED}])
      | (?P<word>[{_UNSPACED}]|[^\W_{_UNSPACED}]+)
      | (?P<stop>[.,;!?])""",
    re.VERBOSE,
)
_NOT_A_COUNT = re.compile(r"\b(?:one(?= (?:more )?(?:moment|second|sec)\b)|(?<=\bno )one|(?<=\bwhich )one)\b")
# The time to read a run of number words grows with its square, so a long text is cut, at best after a sentence.
_PIECE = re.compile(r".{1,4000}+$|.{1,4000}[.!?] |.{1,4000} |.{1,4000}")
_PAUSE = re.compile(r"[.,;!?:()—–…]| - |--")
_UNIT = re.compile(r" ?([$€£%])(?!\d)")
# "5 million" has by now become "5 1000000", though not in every language.
_SCALED = re.compile(r"(?<![\d.,])(\d{1,3}(?:\.\d{1,6})?) (1000(?:000){0,3}|[a-z]{7,10})\b(?![.,]?\d)")
_SCALES = {
    **dict.fromkeys(["million", "millions", "millon", "millones", "millionen", "milhao", "milhoes"], "1000000"),
    **dict.fromkeys(["milione", "milioni", "miljoen"], "1000000"),
    **dict.fromkeys(["billion", "milliard", "milliards", "milliarden", "miliardi", "miljard"], "1000000000"),
}
# Each runs after number words have become digits.
_SPOKEN_FORMS = [
    (re.compile(pattern), form)
    for pattern, form in [
        (r"\b(?:minus|negative) (?=[$€£]?\d)", "-"),
        (r"(?<![\w-])-[$€£](?=\d)", "-"),
        (r"\b(?:noon|midday)\b", "12:00 pm"),
        (r"\bmidnight\b", "00:00"),
        (r"\b(\d+) (?:dollars?|pounds?|euros?),? (?:and )?(\d\d?) (?:cents?|pence)\b", lambda m: f"{m[1]}.{m[2]:0>2}"),
        (r"\bdouble (\d)\b", r"\1 \1"),
        (r"\btriple (\d)\b", r"\1 \1 \1"),
        (r"\b(\d+) (?:dollars|pounds|euros) (\d\d)\b(?! ?(?:%|percent|days|minutes))", r"\1.\2"),
        (r"\bhalf (?:past )?(\d\d?)\b", r"\1:30"),
        (r"\bquarter (?:past|after) (\d\d?)\b", r"\1:15"),
        (r"\bquarter (?:to|till) (\d\d?)\b", lambda m: f"{int(m[1]) - 1 or 12}:45"),
        (r"\b(5|10|20|25) (?:minutes )?past (\d\d?)\b", lambda m: f"{m[2]}:{m[1]:0>2}"),
        (r"(?:(?<=\bat )|(?<=\bfor ))(5|10|20|25) to (1[0-2]|[1-9])(?=$|[.,!?](?!\d)| (?:[ap]\.?m|on|tomorrow)\b)",
         lambda m: f"{int(m[2]) - 1 or 12}:{60 - int(m[1])}"),
        (r"(?<=\d )(?:oh|o) (?=\d)", "0 "),
        (r"(?<![\w:.,/-])(\d\d?) ?[-–] ?(\d\d?)(?![\w:/-]|[.,]\d)", r"\1 to \2"),
        (r"\b(1[0-2]|[1-9]) ([1-5]\d)(?= ?[ap]\.?m\b)", r"\1:\2"),
        (r"(?<=\bat )(1[3-9]|2[0-3]) ([0-5]\d)\b(?! ?\d)", r"\1:\2"),
        (r"(?:(?<=\bat )|(?<=\bfor ))(\d\d?)\.([0-5][05])\b(?! ?(?:dollars|pounds|euros|%))", r"\1:\2"),
        (r"(?<![\d:.,-])(?<!\d )\b(1[0-2]|[1-9]) (?:0 ([1-9])|([1-5]\d))\b(?![ :.,-]?\d| (?:people|guests))",
         lambda m: f"{m[1]}:{m[2] or m[3]:0>2}"),
        (r"(?<=\bat )(\d\d?(?::\d\d)?) ((?:on )?(?:tomorrow|\w+day)) (morning|afternoon|evening|night)\b",
         lambda m: f"{m[1]} {'am' if m[3] == 'morning' else 'pm'} {m[2]} {m[3]}"),
        (r"\b([01]\d|2[0-3])([0-5]\d) hours\b", r"\1:\2"),
    ]
]  # fmt: skip


class Token(NamedTuple):
    """`text` is a word, or a number's digits. A time also has the 24-hour readings that it could mean."""

    kind: Literal["word", "number", "ordinal", "time"]
    text: str
    after_stop: bool = False
    readings: frozenset[tuple[int, int]] = frozenset()
    said_plain: bool = False  # a day of the month that was said as "7", not "7th"
    after_pause: bool = False  # a stop, or a dash, colon or bracket
    unit: str = ""  # a currency or percent sign beside it


def folded(text: str) -> str:
    """Without letter case, accents, curly quotes or typographic dashes."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        text = text.translate({0x2019: "'", 0x2018: "'", 0x2212: "-", 0x2011: "-"})
    return text.casefold()


def tokens(text: str, language: str = "en") -> list[Token]:
    found = []
    after_stop, end = False, 0
    text = _with_digits(text, language[:2].lower())
    for match in _TOKEN.finditer(text):
        if match["stop"]:
            after_stop = True
            continue
        gap, end = text[end : match.start()], match.end()
        pause = gap != " " and bool(_PAUSE.search(gap))
        if match["word"]:
            found.append(Token("word", match["word"], after_stop, after_pause=pause))
        elif match["number"]:
            number = _plain_number(match["number"])
            found.append(Token("number", number, after_stop, after_pause=pause, unit=_unit(gap, text, end)))
        elif match["ordinal"]:
            found.append(Token("ordinal", match["ordinal"], after_stop, after_pause=pause))
        else:
            digits = match["hour"] + (match["minute"] or "")
            found.append(Token("time", digits, after_stop, _readings(match), after_pause=pause))
        after_stop = False
    return found


def _unit(before: str, text: str, end: int) -> str:
    if (sign := before.rstrip()[-1:]) in ("$", "€", "£"):
        return sign
    after = _UNIT.match(text, end)
    return after[1] if after else ""


def _scaled(found: re.Match[str]) -> str:
    scale = _SCALES.get(found[2], found[2])
    return _plain_number(f"{Decimal(found[1]) * int(scale):f}") if scale.isdecimal() else found[0]


def _with_digits(text: str, language: str) -> str:
    text = " ".join(text.lower().replace("_", " ").replace("*", " ").split())
    if language == "en":
        text = re.sub(r"(?<=[a-z])-(?=(?:thirty|fifteen|forty|oh)\b)", " ", text)
        text = re.sub(r"\b(thousand|million), (?=\w+ hundred)", r"\1 ", text)
        text = _NOT_A_COUNT.sub("a", re.sub(r"\ba (?=hundred|thousand|million)", "", text))
    if language in NUMBER_LANGUAGES:
        text = "".join(alpha2digit(piece, language, 0) for piece in _PIECE.findall(text))
    text = folded(text)
    if language in _DECIMAL_COMMA_LANGUAGES:
        text = re.sub(r"(?<=\d),(?=\d\d?\b)", ".", re.sub(r"(?<=\d)\.(?=\d{3}\b)", "", text))
        return with_plain_clock(_SCALED.sub(_scaled, text), language)
    if any(map(str.isdigit, text)) or "noon" in text or "mid" in text:
        text = _SCALED.sub(_scaled, text)
        for pattern, form in _SPOKEN_FORMS:
            text = pattern.sub(form, text)  # type: ignore[call-overload]
    return text


def _plain_number(written: str) -> str:
    digits = written.replace(",", "")
    return f"{Decimal(digits):f}".rstrip("0").rstrip(".") if "." in digits else digits


def _readings(match: re.Match[str]) -> frozenset[tuple[int, int]]:
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    half = match["half"] or (match["part"] and ("a" if match["part"] == "morning" else "p"))
    if hour > 12 or hour == 0 or ((match["hour"][0] == "0" or hour == 12) and not half):
        hours = [hour % 24]
    elif half:
        hours = [hour % 12 + (12 if half == "p" else 0)]
    else:
        hours = [hour % 12, hour % 12 + 12]
    return frozenset((each, minute) for each in hours)
