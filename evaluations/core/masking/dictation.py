"""Cards that nobody asked for, given in parts over any number of turns, and perhaps misheard or corrected."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from evaluations.core.masking import cards, topics
from evaluations.core.masking.folding import FOLDED_DIGIT, words_in
from evaluations.core.masking.numbers import Run
from evaluations.core.masking.passage import Passage

SHORTEST_GROUP = 3  # in a turn that is mostly words
MOST_WORDS_BETWEEN_PARTS = 8
USUAL_LENGTHS = (15, 16)
LONGEST_READ_BACK = 30  # characters
MOST_WORDS_OF_A_READ_BACK = 2


class Part(NamedTuple):
    """Parts of one `question` answer the same request, and parts of one `stretch` were said without digressing."""

    turn: Passage
    run: Run
    question: int
    stretch: int
    is_expected_otherwise: bool


def hide_cards(turns: Sequence[Passage], speaker: str, full_of_digits: Container[Passage]) -> list[str]:
    """Returns the digits of each. An agent's sentences are full of prices and addresses, so few of its turns count."""
    spoken = [turn for turn in turns if turn.speaker == speaker]
    if speaker == "agent":
        spoken = [turn for turn in spoken if len(turn.text) <= LONGEST_READ_BACK or turn in full_of_digits]
    if _most_digits_in_groups(spoken) < cards.SHORTEST_CARD:
        return []
    own = {turn: runs for turn in spoken if (runs := _groups(turn))}
    if sum(len(run.digits) for runs in own.values() for run in runs) < cards.SHORTEST_CARD:
        return []
    parts = list(_parts(turns, own, speaker))
    found = [card for _, group in groupby(parts, lambda part: part.question) for card in _with_a_checksum(list(group))]
    has_a_card = {part.stretch for card in found for part in card}
    for number, group in groupby(parts, lambda part: part.stretch):
        stretch = list(group)
        if number in has_a_card or _is_like_a_card(stretch):
            found.append(stretch)
    for card in found:
        if len(card) == 1 and len(card[0].run.digits) in USUAL_LENGTHS:
            cards.hide_card(card[0].turn, card[0].run, len(card[0].run.digits))
        else:
            for part in card:
                part.turn.hide_run(part.run)
    return ["".join(part.run.digits for part in card) for card in found]


def _most_digits_in_groups(turns: list[Passage]) -> int:
    """An upper bound, which spares most calls the slow search for amounts, dates and labels."""
    return sum(len(run.digits) for turn in turns if turn.runs for run in _long_enough(turn, turn.runs))


def _groups(turn: Passage) -> list[Run]:
    runs = _long_enough(turn, turn.loose_runs())
    if turn.speaker == "agent":
        is_read_back = turn.count_of_other_words <= MOST_WORDS_OF_A_READ_BACK
        runs = [run for run in runs if is_read_back or len(run.digits) in USUAL_LENGTHS]
        runs = [run for run in runs if not cards.begins_like_a_phone(turn, run)]
    return [run for run in runs if not turn.label_of(run)]


def _long_enough(turn: Passage, runs: list[Run]) -> list[Run]:
    """Short numbers count only in a turn that dictates or corrects."""
    long = [run for run in runs if len(run.digits) >= SHORTEST_GROUP]
    if len(long) == len(runs):
        return runs
    is_dictated = turn.is_dictation or len(turn.runs) * 2 >= turn.count_of_other_words
    return runs if is_dictated or turn.has_a_correction else long


def _parts(turns: Sequence[Passage], own: dict[Passage, list[Run]], speaker: str) -> Iterator[Part]:
    question = stretch = words_between = 0
    is_expected_otherwise = False
    for turn in turns:
        if turn.speaker != speaker:
            if topics.asks_for_another_number(turn, None):
                question, stretch, is_expected_otherwise = question + 1, stretch + 1, True
            elif not topics.is_a_prompt(turn):
                stretch, is_expected_otherwise = stretch + 1, False
            continue
        end = 0
        for run in own.get(turn, ()):
            if words_between + len(words_in(turn.text[end : run.start])) > MOST_WORDS_BETWEEN_PARTS:
                stretch += 1
            yield Part(turn, run, question, stretch, is_expected_otherwise)
            words_between, end = 0, run.end
        words_between += len(words_in(turn.text[end:]))


def _with_a_checksum(parts: list[Part]) -> Iterator[list[Part]]:
    groups = [part.run.digits for part in parts]
    starts = list(accumulate(map(len, groups), initial=0))
    for start, end in cards.places_among(groups):
        yield parts[bisect_right(starts, start) - 1 : bisect_left(starts, end)]


def _is_like_a_card(stretch: list[Part]) -> bool:
    digits = "".join(part.run.digits for part in stretch)
    first, turns = stretch[0], dict.fromkeys(part.turn for part in stretch)
    if len(digits) < cards.SHORTEST_CARD or first.is_expected_otherwise:
        return False
    if first.turn.speaker == "agent" and len(stretch) > len(turns):  # a list of flights or prices
        return False
    if any(turn.has_a_correction for turn in turns) and len(stretch) > 1:
        return any(cards.could_be_a_card(part.turn, part.run) for part in stretch[:2])
    groups = [piece.digits for part in stretch for piece in part.run.pieces]
    is_in_groups = len(digits) > max(USUAL_LENGTHS) and max(map(len, groups)) <= 4
    is_likely = (
        len(digits) in USUAL_LENGTHS or is_in_groups or FOLDED_DIGIT in digits or cards.could_be_miscounted(groups)
    )
    return is_likely and cards.could_be_a_card(first.turn, first.run)
