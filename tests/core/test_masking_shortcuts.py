"""Masking skips what cannot hold a card, and must find all that a full reading finds."""

import random
import re

from evaluations.core.masking import dictation, finding, number_words, numbers
from evaluations.core.masking.folding import folded, words_in
from evaluations.core.masking.redactor import Redactor
from tests.support.masking import CARD, DIGITS, masked_lines, spelt, talk

LARGER = """ten twelve twenty forty hundred thousand million oh o veinte cuarenta cien mil vingt cent mille elf zwanzig
    einundzwanzig hundert cento meia honderd tyve"""
NUMBER_WORDS = [*" ".join(DIGITS.values()).split(), *LARGER.split()]
BETWEEN = [*number_words.REPEATS, *sorted(number_words.JOINERS), "uh", "4", "51", "∗∗", "٧", "2026", "tak", "merci"]
TALK = ["sorry", "room", "dollars", "that", "and then I would like to ask about something else", "is", "Okay"]


def random_line(pick):
    words = [pick.choice(pick.choice([NUMBER_WORDS, NUMBER_WORDS, BETWEEN, TALK])) for _ in range(pick.randint(1, 6))]
    return "".join(word + pick.choice([" ", " ", " ", ", ", "-"]) for word in words).strip()


def random_call(pick):
    """With about as many digits as a card has, since that is where a bound decides."""
    speaker, language = pick.choice(["", "", ">"]), pick.choice(list(DIGITS))
    digits, lines = CARD[: pick.randint(11, 16)], []
    while digits:
        size = pick.choice([1, 2, 3, 4, 4, 8, 16])
        group, digits = digits[:size], digits[size:]
        said = pick.choice([group, spelt(group, language), f"double {group[0]} {group[2:]}"])
        lines.append(f"{speaker}{said} {pick.choice(['', '', *TALK])}")
        if pick.random() < 0.2:
            lines.append(pick.choice(["", ">"]) + random_line(pick))
    return talk(*lines)


def test_no_text_has_more_digits_than_its_bound():
    pick = random.Random(1)
    for _ in range(3000):
        text = folded(random_line(pick))
        words = words_in(text)
        in_use = number_words.in_use(set(words))
        digits = "".join(run.digits for run in numbers.runs_in(text, in_use))
        assert len(digits) <= numbers.most_digits_in(text, words, in_use), text


def test_the_shortcuts_and_the_full_reading_agree(monkeypatch):
    pick = random.Random(2)
    calls = [random_call(pick) for _ in range(500)]
    quickly = [Redactor()(call) for call in calls]
    monkeypatch.setattr(finding, "most_digits_in", lambda *_: 1000)
    monkeypatch.setattr(dictation, "_most_digits_in_groups", lambda _: 1000)
    monkeypatch.setattr(numbers, "_ONE_OR_TWO_WORDS", re.compile("(?!)"))
    assert [Redactor()(call) for call in calls] == quickly
    assert 100 < sum(masked != call for masked, call in zip(quickly, calls, strict=True)) < 400


def test_repeated_digits_count_towards_a_card():
    lines = masked_lines("triple six triple two", "triple one triple two", "triple six")
    assert not re.search("six|two|one", " ".join(lines))
