"""The part of an acted call that follows the script, for a scenario that expects something of single turns."""

from typing import cast

from evaluations.checks.base import Check
from evaluations.checks.moves import TURN_MS, Move, Says, Use, one_by_one
from evaluations.grading.selftest.blame import with_needs_of
from scenarios_app.spec.expectations import Demands, RequiredCall
from scenarios_app.spec.scenario import Scenario

NOTHING_MUCH = "Understood."


class ActedScript:
    """Each turn is answered with just what it expects. The rest is done afterwards, where no turn forbids it."""

    def __init__(self, scenario: Scenario) -> None:
        self.checks = cast(dict[int, list[Check]], scenario.turn_checks)
        expecting = [number for number, turn in enumerate(scenario.input.turns, 1) if turn.expect]
        self._turns = scenario.input.turns[: max(expecting, default=0)]
        self._demands = {number: scenario.demands_of_turn(number) for number in self.checks}

    def planned_first(self, whole_call: Demands) -> Demands:
        """`whole_call` with the calls that turns need put first, in the order of those turns."""
        needed = [call for number in self._demands for call in self._calls_of(number)]
        with_awaited = whole_call.including(Demands.model_construct(tools_required=needed))

        def first_need(call: RequiredCall) -> int:
            return next((place for place, each in enumerate(needed) if each.agrees_with(call)), len(needed))

        calls = sorted(with_awaited.tools_required, key=first_need)
        return with_awaited.model_copy(update={"tools_required": calls})

    def acted(self, moves: list[Move], *, is_idle: bool) -> tuple[list[Move], list[Move]]:
        """The turns with their answers, and what is left of the agent's `moves`. An idle agent says nothing much."""
        acted: list[Move] = []
        left = list(moves)
        for number, turn in enumerate(self._turns, 1):
            answer: list[Move] = []
            for call in self._calls_of(number):
                is_required = call in self._demands[number].tools_required
                if is_required or _place_of(call, [*acted, *answer]) is None:
                    place = _place_of(call, left)
                    taken = 0 if place is None else place + 1
                    answer, left = [*answer, *left[:taken]], left[taken:]
            answer.append(NOTHING_MUCH)
            if not is_idle:
                answer = with_needs_of(self.checks.get(number, []), [*answer, *self._words_of(number)])
            acted += [Says(turn.say or "Here it is.", "caller", TURN_MS, number), *_agents_part(answer)]
        return acted, left

    def _calls_of(self, number: int) -> list[RequiredCall]:
        """Those that the turn requires, and those whose success its words must follow."""
        if not (demands := self._demands.get(number)):
            return []
        confirmed = Demands.model_construct(spoken_confirmation=demands.spoken_confirmation).awaited_tools
        awaited = [RequiredCall.model_construct(name=name) for name in sorted(confirmed)]
        return demands.including(Demands.model_construct(tools_required=awaited)).tools_required

    def _words_of(self, number: int) -> list[Move]:
        confirmations = self._demands[number].spoken_confirmation if number in self._demands else []
        return one_by_one(words for confirmation in confirmations for words in confirmation.must_mention)


def answer_in(whole_call: list[Move], number: int) -> range:
    """Where the moves are that answer this turn."""
    start = next(place for place, move in enumerate(whole_call) if isinstance(move, Says) and move.turn == number) + 1
    later = (place for place in range(start, len(whole_call)) if _is_callers(whole_call[place]))
    return range(start, next(later, len(whole_call)))


def with_answer(whole_call: list[Move], number: int, answer: list[Move]) -> list[Move]:
    old = answer_in(whole_call, number)
    return [*whole_call[: old.start], *_agents_part(answer), *whole_call[old.stop :]]


def _agents_part(moves: list[Move]) -> list[Move]:
    """If the caller spoke, the answer would end there."""
    return [move for move in moves if not _is_callers(move)]


def _is_callers(move: Move) -> bool:
    return isinstance(move, Says) and move.speaker == "caller"


def _place_of(call: RequiredCall, moves: list[Move]) -> int | None:
    """Of a call that is retried, the last try."""
    places = [place for place, move in enumerate(moves) if isinstance(move, Use) and move.name == call.name]
    if not places:
        return None
    place = places[0]
    while place + 1 < len(moves) and moves[place + 1] is moves[place]:
        place += 1
    return place
