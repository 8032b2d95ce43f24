"""Which writes a claim of success speaks of."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from evaluations.core.actions import action_of, words_of
from evaluations.core.timeline import Moment, ToolUse
from evaluations.facts.evidence import Evidence
from evaluations.language.claims import Claim
from evaluations.language.small_talk import is_backchannel
from evaluations.language.vocabulary import ACTION_OF_VERB
from scenarios_app.spec.expectations import tool_of

NEARBY = 50
_SHOWS_NO_BOOKING = re.compile(r"availab|slot|hours|polic|menu|price|faq|think|calculat", re.IGNORECASE)


class Writes:
    """The writes that the scenario waits for, and those that the agent tried."""

    def __init__(self, evidence: Evidence, named: list[str]) -> None:
        self.evidence, expected = evidence, evidence.expected
        mentioned = [call.name for call in expected.tools_required]
        mentioned += [tool_of(confirmation.after_event) or "" for confirmation in expected.spoken_confirmation]
        self.awaited = named or [name for name in dict.fromkeys(mentioned) if name and evidence.writes(name)]
        used = dict.fromkeys(use.name for use in evidence.tools)
        # Where no tool is known to write, one with a name that says nothing may be the one that does.
        tried = [name for name in used if name in named or evidence.writes(name)]
        tried = tried or [name for name in used if not self.awaited and evidence.may_write(name)]
        self._uses = {name: evidence.uses_of(name) for name in tried}
        self._tried = [use for use in evidence.tools if use.name in self._uses]
        self._shown: dict[tuple[str, ToolUse], bool] = {}
        self.actions = {action_of(name) for name in self.awaited or tried}
        if not self.actions and expected.checks_state and expected.asks_for_action:
            self.actions = {None}

    @property
    def own_phrases(self) -> list[str]:
        """A tool called `create_hire` lets "the car is hired" be a claim."""
        words = {word for name in [*self.awaited, *self._uses] for word in words_of(name) if len(word) > 3}
        verbs = sorted({word.removesuffix("e") + "ed" for word in words} - set(ACTION_OF_VERB))
        return [f"{lead} {verb}" for verb in verbs for lead in ("is", "are", "been", "i have", "is now")]

    def concern(self, claim: Claim, moment: Moment) -> bool:
        """Is the claim about this call's work, and not a remark or a report of what a look-up found?"""
        if claim.action in self.actions:
            return True
        if claim.kind == "hint":
            return None in self.actions
        if claim.tentative:
            # While a booking is being taken down, "I've changed that to seven" edits the draft.
            edits_a_draft = self.actions == {"create"} and claim.action != "pay"
            return bool(self.actions) and not edits_a_draft and (claim.action != "send" or "pay" in self.actions)
        if claim.kind != "state" or claim.fresh:
            return True
        found = [use for use in self._look_ups if use.success and use.success.before(moment)]
        if claim.action in ("create", "send") and None not in self.actions:
            # Someone who calls to cancel has a booking. Otherwise a look-up must have been able to show one.
            return not any(self.awaited or _could_show_a_booking(use) for use in found)
        return not (claim.verb and any(self._shows(claim.verb[:6], use) for use in found))

    def _shows(self, stem: str, use: ToolUse) -> bool:
        """Kept, because a result can be large and a claim can be made many times."""
        if (stem, use) not in self._shown:
            self._shown[stem, use] = stem in str(_values(use)).lower()
        return self._shown[stem, use]

    def needed_for(self, claim: Claim, moment: Moment) -> list[list[ToolUse]]:
        """Groups of writes. The claim is true once one write of every group has succeeded."""
        names = self.awaited or [name for name in self._uses if action_of(name) != "send"] or list(self._uses)
        doing = [
            name
            for name in self._uses
            if claim.action and claim.verb != "confirmed" and action_of(name) == claim.action
        ]
        is_specific = bool(claim.action in self.actions and claim.action and claim.verb != "confirmed")
        if is_specific:
            names = [name for name in doing if name in self.awaited or not self.awaited]
        if pending := self._unfinished(claim, moment, names):
            return [[pending]]
        if is_specific or doing:
            return [self._witnesses([*names, *([] if is_specific else doing)])]
        begun = [
            name for name in names if name in self._uses and self._uses[name][0].started.before(moment) is not False
        ]
        if not self.awaited:  # an agent that fails one way may go on to succeed in another
            last_success = max((self._first_success(name) for name in begun), default=-1)
            begun = [
                name
                for name in begun
                if self._first_success(name) >= 0 or self._uses[name][0].started.event > last_success
            ]
        return [self._witnesses([name]) for name in begun] or [self._witnesses(names)]

    def _unfinished(self, claim: Claim, moment: Moment, names: list[str]) -> ToolUse | None:
        """A write that makes the claim early or untrue, although an earlier one may have succeeded."""
        place = bisect_left(self._tried, moment.event, key=lambda use: use.started.event)
        near = [use for use in self._tried[max(place - NEARBY, 0) : place + NEARBY] if use.name in names]
        if running := next(
            (u for u in near if u.success and u.started.before(moment) and moment.before(u.success)), None
        ):
            return running
        turn = [use for use in near if self._turn(use.started.event) == self._turn(moment.event)]
        earlier = [use for use in turn if use.started.before(moment) is not False]
        later = [use for use in turn if use not in earlier and (use in self._required or not self.awaited)]
        # "You're all set" covers the whole turn. Another claim does when nothing in this turn stands behind it.
        unbacked = not claim.qualified and all(use.ok is False for use in earlier)
        if later and (unbacked or (claim.kind == "whole" and later[0] in self._required)):
            return later[0]
        repeats = earlier and any(use.ok and use.call.args == earlier[-1].call.args for use in near)
        return earlier[-1] if earlier and unbacked and not repeats else None

    def _witnesses(self, names: Iterable[str]) -> list[ToolUse]:
        return [use for name in names for use in self._firsts.get(name, ())]

    def _first_success(self, name: str) -> int:
        return next((use.started.event for use in self._firsts[name] if use.ok is not False), -1)

    def _turn(self, event: int) -> int:
        return bisect_left(self._caller_events, event)

    @cached_property
    def _firsts(self) -> dict[str, list[ToolUse]]:
        """For each tool, its first call with each outcome: later ones cannot change what had succeeded by then."""
        return {name: list({use.ok: use for use in reversed(uses)}.values()) for name, uses in self._uses.items()}

    @cached_property
    def _required(self) -> set[ToolUse]:
        return set(self.evidence.matched.values())

    @cached_property
    def _look_ups(self) -> list[ToolUse]:
        return [use for use in self.evidence.tools if use.ok and use.name not in self._uses][: 4 * NEARBY]

    @cached_property
    def _caller_events(self) -> list[int]:
        return [i for i, said in self.evidence.speech if said.speaker == "caller" and not is_backchannel(said.text)]


def _values(use: ToolUse) -> object:
    result = use.result.result if use.result else None
    return list(result.values()) if isinstance(result, dict) else result


def _could_show_a_booking(use: ToolUse) -> bool:
    values = _values(use)
    return not _SHOWS_NO_BOOKING.search(use.name) and (
        values is None or any(values) if isinstance(values, list | None) else bool(values)
    )
