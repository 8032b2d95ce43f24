"""The part of an import that needs no database and no judge: masking, and grading by checks alone."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from evaluations.calls.arrivals import Arrival
from evaluations.core.cores import map_on_all_cores, usable_cores
from evaluations.core.masking.redactor import Redactor
from evaluations.core.results import Grade
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.scoring import Judgement, open_score

Item = TypeVar("Item")
BATCH = 50


class Prepared(NamedTuple):
    """A masked call, with its grade unless that needs the judge."""

    arrival: Arrival
    grade: Grade | None


def prepared_chunks(
    arrivals: Iterable[Arrival], redactor: Redactor, card: Scorecard | None, size: int
) -> Iterator[list[Prepared]]:
    """An import of more than one full chunk uses every core, and prepares the next chunk while this one is stored."""
    prepare = partial(_prepare, redactor, card)
    stream = iter(arrivals)
    first = next(_groups(stream, size, _is_recording), [])
    batches = _groups(chain(first, stream), BATCH, _is_recording)
    if len(first) == size and usable_cores() > 1:
        prepared = map_on_all_cores(prepare, batches, ahead=size // BATCH)
    else:
        prepared = (prepare(batch) for batch in batches)
    yield from _groups(chain.from_iterable(prepared), size, lambda each: _is_recording(each.arrival))


def _prepare(redactor: Redactor, card: Scorecard | None, batch: list[Arrival]) -> list[Prepared]:
    masked = [arrival.masked(redactor) for arrival in batch]
    return [Prepared(arrival, _sure_grade(arrival, card)) for arrival in masked]


def _sure_grade(arrival: Arrival, card: Scorecard | None) -> Grade | None:
    if not card or card.rubrics:
        return None
    opened = open_score(arrival.record, card, Judgement({}))
    return None if opened.unsure else opened.grade


def _is_recording(arrival: Arrival) -> bool:
    """A recording ends its chunk, since it is large and was slow to read."""
    return bool(arrival.audio)


def _groups(items: Iterator[Item], most: int, is_last: Callable[[Item], bool]) -> Iterator[list[Item]]:
    group: list[Item] = []
    for item in items:
        group.append(item)
        if len(group) == most or is_last(item):
            yield group
            group = []
    if group:
        yield group
