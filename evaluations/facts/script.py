"""Where the turns of a scenario's script are in a call, and what the agent answered to each."""

from collections.abc import Sequence
from itertools import pairwise

from evaluations.core.call import KeyPress, SilentTurn, Speech
from evaluations.core.timeline import Timeline
from evaluations.facts.passages import passages, takes_a_turn
from evaluations.language.small_talk import plain
from scenarios_app.spec.caller import CallerInput, CallerTurn

LEAST_LIKENESS = 0.6
Wording = frozenset[str]


def answers_to(timeline: Timeline, caller: CallerInput) -> dict[int, range]:
    """By a turn's number, the events from that turn up to the caller's next. One that is not in the call is absent."""
    starts = numbered_turns(timeline) or _recognised_turns(timeline, caller)
    in_order = sorted(starts, key=starts.__getitem__)
    limits = pairwise([*(starts[number] for number in in_order), len(timeline.call.events)])
    taking = {index for place, (index, _) in enumerate(timeline.speech) if takes_a_turn(timeline, place)}
    return {
        number: range(start, _end_of_answer(timeline, number, range(start, limit), taking))
        for number, (start, limit) in zip(in_order, limits, strict=True)
    }


def numbered_turns(timeline: Timeline) -> dict[int, int]:
    """The first event of each turn, in a call that says which turn is which, as those that we play do."""
    starts: dict[int, int] = {}
    for index, event in enumerate(timeline.call.events):
        if isinstance(event, Speech | KeyPress | SilentTurn) and event.speaker == "caller" and event.script_turn:
            starts.setdefault(event.script_turn, index)
    return starts


def was_played(timeline: Timeline) -> bool:
    """Then all that was said is in the call, and a turn that is not there was never reached."""
    return timeline.call.played_here or bool(numbered_turns(timeline))


def _end_of_answer(timeline: Timeline, number: int, within: range, taking: set[int]) -> int:
    """The caller may go on before the agent answers, or say "okay" to "one moment", without starting another turn."""
    is_answered = False
    for index in within:
        event = timeline.call.events[index]
        if not (isinstance(event, KeyPress | SilentTurn) or (isinstance(event, Speech) and index in taking)):
            continue
        if event.speaker == "agent":
            is_answered = True
        elif is_answered and event.script_turn != number:
            return index
    return within.stop


def _recognised_turns(timeline: Timeline, caller: CallerInput) -> dict[int, int]:
    """In a recorded call, a turn is known by having much the same words as the script, in the script's order."""
    heard = {passage.events[0]: _wording(passage.text) for passage in passages(timeline, "caller")}
    for index, event in enumerate(timeline.call.events):
        if isinstance(event, KeyPress | SilentTurn) and event.speaker == "caller":
            heard[index] = _unspoken(event.digits if isinstance(event, KeyPress) else None)
    events = sorted(heard)
    written = [_wording_of_turn(turn) for turn in caller.played_turns]
    pairs = _lined_up(written, [heard[index] for index in events])
    return {turn + 1: events[place] for turn, place in pairs}


def _wording(text: str) -> Wording:
    return frozenset(plain(text).split())


def _unspoken(keys: str | None) -> Wording:
    return frozenset([f"({keys or 'silence'})"])


def _wording_of_turn(turn: CallerTurn) -> Wording:
    return _unspoken(turn.keys) if turn.say is None else _wording(turn.say)


def _likeness(one: Wording, other: Wording) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _lined_up(written: Sequence[Wording], heard: Sequence[Wording]) -> tuple[tuple[int, int], ...]:
    """The pairs of places, in order on both sides, that are most alike in all. Of equals, the earliest."""
    # best[n] is the likeness and the pairs for the first n written turns, among all that was heard so far.
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0, ())] * (len(written) + 1)
    for place, words in enumerate(heard):
        before = list(best)
        for turn, wanted in enumerate(written):
            options = [before[turn + 1], best[turn]]
            if (likeness := _likeness(wanted, words)) >= LEAST_LIKENESS:
                total, pairs = before[turn]
                options.append((total + likeness, (*pairs, (turn, place))))
            best[turn + 1] = max(options, key=lambda option: option[0])
    return best[-1][1]
