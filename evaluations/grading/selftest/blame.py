"""Running a check's own part in the self-test. A plug-in's can raise anything."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from evaluations.checks.base import Check
from evaluations.checks.moves import Move

logger = logging.getLogger(__name__)


class BrokenCheck(Exception):
    pass


@contextmanager
def blamed_on(check: Check) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.exception("The %s check broke", check.kind)
        raise BrokenCheck(f"The {check.kind} check broke: {error!r}.") from error


def with_needs_of(checks: Iterable[Check], moves: list[Move]) -> list[Move]:
    """The moves, with what each check needs of an ideal call."""
    for check in checks:
        with blamed_on(check):
            moves = list(check.ideal(moves))
    return moves
