"""What the self-test acts out. A plain string is something that the agent says."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from evaluations.core.call import EndedBy, Speaker
from scenarios_app.spec.base import Row

SPEECH_MS = 100
TURN_MS = 2000  # long enough to be interrupted
MOST_REPEATS = 1000


class Use(NamedTuple):
    """A tool call. In a mistake, an argument may be a matcher, for which a value is then made up."""

    name: str
    args: Row


class FailedUse(NamedTuple):
    """A call of this tool, or of any, that fails."""

    tool: str | None = None


class Says(NamedTuple):
    """`words` may be a matcher, for which words are then made up. `turn` numbers a turn of the script."""

    words: Any
    speaker: Speaker = "agent"
    ms: int = SPEECH_MS
    turn: int | None = None


class Press(NamedTuple):
    """The agent presses these keys of a telephone."""

    keys: str


class Pause(NamedTuple):
    """Below zero, the next speaker begins before the last has finished."""

    ms: int


class Ending(NamedTuple):
    """Why the call ends, the least time after its start at which it does, and who ends it."""

    reason: str | None = None
    after_ms: int = 0
    by: EndedBy | None = None


Move = Use | FailedUse | Says | Press | Pause | Ending | str


class Mistake(NamedTuple):
    """`what` follows the words "A call in which", like "the agent is slow"."""

    what: str
    moves: list[Move]


def one_by_one(phrases: Iterable[Any]) -> list[Move]:
    """The agent says each in a sentence of its own, so that two numbers do not run together into one."""
    return [move for words in phrases for move in (Says(words), "Well.")]


def exchanges(number: int, *between: Move) -> list[Move]:
    """Questions with their answers. The answers alternate, since one that is repeated would be a loop."""
    moves: list[Move] = []
    for turn in range(min(number, MOST_REPEATS)):
        moves += [
            Says("Can you help me with something?", "caller", TURN_MS),
            *between,
            "Go on." if turn % 2 else "Ask.",
        ]
    return moves
