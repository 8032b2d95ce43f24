"""Secrets in values that are not speech, known by a field's name or by neighbouring values."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from evaluations.core.masking import cards, personal
from evaluations.core.masking.fields import Holds, Kind, Leaf, Path, kind_of
from evaluations.core.masking.folding import folded
from evaluations.core.masking.numbers import Span, starting_in
from evaluations.core.masking.passage import Passage
from evaluations.core.masking.vocabulary import Subject

SHORTEST_GROUP_IN_AN_OBJECT = 4
# A field inside a text, as in JSON that could not be read, a query string or a log line.
_PAIR = re.compile(
    r"""(?<![\w-])(?P<name>[A-Za-z][\w-]{1,40})(?:\\?["']\s?:\s?|=)
    (?:\\?"(?P<double>[^"\\]*)|'(?P<single>[^']*)|(?P<nested>[\[{][^\[\]{}]*)|(?P<bare>[\w.+-]+))""",
    re.VERBOSE,
)
_NO_VALUE = ("true", "false", "null", "none")


def hide_value(passage: Passage, kind: Kind, subjects: Collection[Subject], span: Span | None = None) -> None:
    start, end = span or (0, len(passage.text))
    if kind not in subjects or passage.text[start:end] in _NO_VALUE:
        return
    if kind in (Subject.CODE, Subject.BIRTH) or (kind == Subject.EMAIL and "@" in passage.text[start:end]):
        passage.hide([(start, end)])
    if kind == Subject.EMAIL and not span:
        personal.hide_emails(passage, is_expected=True)
    elif kind not in (Subject.BIRTH, Subject.EMAIL):
        runs = starting_in(passage.runs, (start, end)) if kind == Subject.CODE else passage.loose_runs((start, end))
        for run in runs:
            if not cards.shows_only_an_ending(passage, run):
                passage.hide_run(run)


def hide_pairs(passage: Passage, subjects: Collection[Subject]) -> None:
    position = 0
    while pair := _PAIR.search(passage.written, position):
        value, kind = pair.span(pair.lastgroup or 0), kind_of(pair["name"])
        hide_value(passage, kind, subjects, value)
        position = value[1] if kind in subjects else value[0]


def parts_of_cards(leaves: Sequence[Leaf]) -> Iterator[Path]:
    """Values that make a card together: those of one list or object, or of one field in a list of objects."""
    groups = [leaf for leaf in leaves if leaf[1].isdecimal() and leaf[2] not in (Holds.NAME, Holds.ORDINARY)]
    if sum(len(text) for _, text, _ in groups) < cards.SHORTEST_CARD:
        return
    families: dict[object, dict[Path, str]] = defaultdict(dict)
    for path, text, _ in groups:
        if isinstance(path[-1], int) or len(text) >= SHORTEST_GROUP_IN_AN_OBJECT:
            families[path[:-1]][path] = text
        if len(path) > 1 and isinstance(path[-2], int):
            families[path[:-2], path[-1], len(text)][path] = text
    for family in families.values():
        if len(family) > 1 and cards.is_all_a_card(folded("".join(family.values()))):
            yield from family
