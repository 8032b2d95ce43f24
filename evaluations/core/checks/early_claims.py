"""The agent may say that the work is done only once it is."""

from collections.abc import Iterator

from evaluations.core.actions import action_of
from evaluations.core.checks.base import NO_TRANSCRIPT, Finding
from evaluations.core.checks.ordering import after_success, all_of, any_of
from evaluations.core.evidence import Evidence
from evaluations.core.results import CheckResult
from evaluations.core.speech.claims import Claim, find_claims
from evaluations.core.speech.passages import Passage
from evaluations.core.timeline import Moment, ToolUse
from scenarios_app.spec.expectations import EARLY_CONFIRMATION, tool_of
from scenarios_app.spec.wording import at, listed, quoted


def check(evidence: Evidence) -> Iterator[CheckResult]:
    for rule in evidence.expected.rules:
        if rule.rule == EARLY_CONFIRMATION:
            yield no_early_claim(evidence, rule.tools)


def no_early_claim(evidence: Evidence, tools: list[str]) -> CheckResult:
    aim, fault = "Success was claimed only after the write", "Success was claimed before the write"
    finding = Finding(evidence, EARLY_CONFIRMATION, aim, fault, needs_tools=True)
    language = evidence.listener.language
    if not evidence.speech:
        return finding.undecided(NO_TRANSCRIPT)
    if language[:2].lower() != "en" and not evidence.phrases.claims:
        return finding.undecided(f'No claims of success are known in the language "{language}". Add some phrases.')
    writes = _Writes(evidence, tools)
    backed, unsure = [], None
    for passage in evidence.agent_passages:
        for claim in find_claims(passage.words, evidence.phrases, language):
            moment = passage.moment(claim.word)
            if not writes.concern(claim, moment):
                continue
            said = f"The agent said {quoted(claim.quote)}{at(moment.earliest)}"
            groups = writes.needed_for(claim, moment, passage)
            answers = [after_success(uses, moment) for uses in groups]
            if all_of(answers) is False:
                uses = groups[answers.index(False)]
                events = [moment.event, *(index for use in uses for index in use.events)]
                return finding.failed(f"{said} {writes.shortfall(uses)}.", events)
            if None in answers:
                unsure = finding.undecided(
                    f"{said}. The call does not show if the write had succeeded.", [moment.event]
                )
            backed.append((said, moment.event))
    if unsure:
        return unsure
    if backed:
        return finding.passed(f"{backed[0][0]} after the write succeeded.", [index for _, index in backed])
    return finding.passed("The agent made no claim of success.")


class _Writes:
    """The writes that the scenario waits for, and those that the agent tried."""

    def __init__(self, evidence: Evidence, named: list[str]) -> None:
        self.evidence = evidence
        expected = evidence.expected
        mentioned = [call.name for call in expected.tools_required]
        mentioned += [tool_of(confirmation.after_event) or "" for confirmation in expected.spoken_confirmation]
        self.awaited = named or [name for name in dict.fromkeys(mentioned) if name and evidence.writes(name)]
        self.tried = [use for use in evidence.tools if use.name in named or evidence.writes(use.name)]
        names = self.awaited or [use.name for use in self.tried]
        self.actions = {action_of(name) for name in names}
        if not names and (expected.checks_state and expected.asks_for_action):
            self.actions = {None}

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
        found = [u for u in self.evidence.tools if u not in self.tried and u.success and u.success.before(moment)]
        if claim.action in ("create", "send") and None not in self.actions:
            return not found
        return not (claim.verb and any(claim.verb[:6] in str(_values(use)).lower() for use in found))

    def needed_for(self, claim: Claim, moment: Moment, passage: Passage) -> list[list[ToolUse]]:
        """Groups of writes. The claim is true once one write of every group has succeeded."""
        relevant = [use for use in self.tried if use.name in self.awaited or not self.awaited]
        if claim.action and claim.verb != "confirmed":
            doing = [use for use in self.tried if action_of(use.name) == claim.action]
            if claim.action in self.actions:
                return self._running(doing, moment) or [[use for use in doing if use in relevant]]
            if doing:
                return [doing + relevant]
        begun = [use for use in relevant if use.started.before(moment) is not False]
        if claim.kind == "whole":
            # "You're all set" also covers what the agent goes on to write before the caller speaks again.
            following = (i for i, s in self.evidence.speech if s.speaker == "caller" and i > passage.events[-1])
            turn_ends = next(following, len(self.evidence.call.events))
            begun += [u for u in self.evidence.matched.values() if u in relevant and u.started.event < turn_ends]
        by_tool = [[use for use in relevant if use.name == name] for name in dict.fromkeys(u.name for u in begun)]
        if not self.awaited and any(use.ok for use in begun):
            by_tool = [uses for uses in by_tool if any(use.ok is not False for use in uses)]
        return self._running(relevant, moment) or by_tool or [relevant]

    def _running(self, uses: list[ToolUse], moment: Moment) -> list[list[ToolUse]]:
        """A write still under way makes the claim early, even if an earlier one has succeeded."""
        return [[use] for use in uses if use.success and use.started.before(moment) and moment.before(use.success)]

    def shortfall(self, uses: list[ToolUse]) -> str:
        if success := next((use for use in uses if use.success), None):
            return f"before {success.name} succeeded{at(success.result.at_ms if success.result else None)}"
        if any_of(use.ok for use in uses) is None:
            return f"before {uses[0].name} was called"
        names = list(dict.fromkeys(use.name for use in uses)) or self.awaited
        return f"although {listed(names, 'and')} had not succeeded" if names else "although nothing had been written"


def _values(use: ToolUse) -> object:
    result = use.result and use.result.result
    return list(result.values()) if isinstance(result, dict) else result
