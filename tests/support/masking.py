"""Calls for masking, and numbers as they are spoken."""

import re

from evaluations.core.masking.redactor import Redactor
from tests.support.calls import says, uses
from tests.support.scoring import record

CARD = "4716830925517044"
DIGITS = {
    "en": "zero one two three four five six seven eight nine",
    "es": "cero uno dos tres cuatro cinco seis siete ocho nueve",
    "fr": "zéro un deux trois quatre cinq six sept huit neuf",
    "de": "null eins zwei drei vier fünf sechs sieben acht neun",
    "it": "zero uno due tre quattro cinque sei sette otto nove",
    "pt": "zero um dois três quatro cinco seis sete oito nove",
    "nl": "nul een twee drie vier vijf zes zeven acht negen",
    "da": "nul en to tre fire fem seks syv otte ni",
}


def spelt(digits, language):
    return " ".join(DIGITS[language].split()[int(digit)] for digit in digits)


def talk(*lines, **more):
    """A line that starts with ">" is the agent's."""
    return record(*(says("agent" if line[0] == ">" else "caller", line.lstrip(">")) for line in lines), **more)


def masked_lines(*lines, **ticks):
    return [event.text for event in Redactor(**ticks)(talk(*lines)).events]


def masked_args(args, **ticks):
    return Redactor(**ticks)(record(uses("pay", args))).events[0].args


def check_masking(lines, **ticks):
    """What stands in «» is hidden, everything else stays, and masking again changes nothing."""
    masked = masked_lines(*(re.sub("[«»]", "", line) for line in lines), **ticks)
    for line, result in zip(lines, masked, strict=True):
        pattern = re.sub("«.*?»", lambda _: r"[^\w]*[∗▫][^\w]*", re.escape(line.lstrip(">")))
        assert re.fullmatch(pattern, result), masked
    again = [">" * (line[0] == ">") + result for line, result in zip(lines, masked, strict=True)]
    assert masked_lines(*again, **ticks) == masked
