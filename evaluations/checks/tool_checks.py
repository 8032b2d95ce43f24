"""Checks of the tool calls."""

import re
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from evaluations.checks import early_claims, forbidden_calls, required_calls, spoken_values
from evaluations.checks.base import AboutWords, Check, check_bounds
from evaluations.core.call import Speaker
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.ordering import after_success, why_unordered
from scenarios_app.spec.base import Label
from scenarios_app.spec.expectations import ForbiddenCall, ForbiddenWords, RequiredCall
from scenarios_app.spec.values import WantedFields, matches, with_dates
from scenarios_app.spec.wording import at, count, listed, times

# A hang-up or a transfer has nobody left to return its result to.
_ENDS_CALL = re.compile(
    r"(?i)hang.?up|hand.?(?:off|over)|voicemail|^transfer$|(?:end|transfer|forward).?(?:call|to.?(?:agent|number|human))"
)


def _without_relative_dates(args: WantedFields) -> WantedFields:
    try:
        return with_dates(args, None)
    except ValueError:
        raise ValueError("A metric has no today to count from. Give the date itself") from None


Arguments = Annotated[
    WantedFields,
    AfterValidator(_without_relative_dates),
    Field(title="With these arguments", description="Optional. One to a line, like party_size = 7. a|b means either."),
]


def _values_asked_about(evidence: Evidence, tool: str, wanted: WantedFields) -> list[Any]:
    names = [name for name, value in wanted.items() if value != {"$any": True}]
    return [use.call.args.get(name) for use in evidence.uses_of(tool) for name in names]


class ToolCalled(Check):
    """The agent called a tool, and the call did not fail."""

    label = "Tool called"
    kind: Literal["tool_called"]
    tool: Label
    args: Arguments = {}
    min_calls: int = Field(1, ge=1, title="At least this many successful calls")
    max_calls: int | None = Field(None, ge=1, title="At most this many calls", description="Failed calls count too.")
    may_fail: bool = Field(False, title="An attempt is enough, even if it failed or has no logged result")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        check_bounds(self, "min_calls", "max_calls")
        return self

    def compared(self, evidence: Evidence) -> list[Any]:
        is_too_often = self.max_calls and len(evidence.uses_of(self.tool)) > self.max_calls
        return [] if is_too_often else _values_asked_about(evidence, self.tool, self.args)

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        finding, every = self.finding(evidence, needs_tools=True), evidence.uses_of(self.tool)
        events = [use.started.event for use in every]
        if self.max_calls and len(every) > self.max_calls:
            return finding.failed(
                f"{self.tool} was called {times(len(every))}, and the limit is {self.max_calls}.", events, proven=True
            )
        if self.max_calls and (gap := evidence.gap("tools")):
            return finding.unread(gap)
        fitting = [use for use in every if (self.may_fail or use.ok is not False) and matches(self.args, use.call.args)]
        if 0 < len(fitting) < self.min_calls:
            return finding.not_done(
                f"{self.tool} was called {times(len(fitting))}, not {self.min_calls} times.", events
            )
        fitting.sort(key=lambda use: not use.ok)
        required = RequiredCall.model_construct(name=self.tool, args=self.args, may_fail=self.may_fail)
        return required_calls.was_called(evidence, required, fitting[self.min_calls - 1] if fitting else None)


class ToolNotCalled(Check):
    """The agent never tried a tool."""

    label = "Tool not called"
    kind: Literal["tool_not_called"]
    tool: Label
    args: Arguments = {}

    def compared(self, evidence: Evidence) -> list[Any]:
        return _values_asked_about(evidence, self.tool, self.args)

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        return forbidden_calls.never_called(
            evidence, ForbiddenCall.model_construct(tool=self.tool, args_match=self.args)
        )


class ToolOrder(Check):
    """No tool is called until the one before it has succeeded. Later ones need not be called at all."""

    label = "Tool order"
    kind: Literal["tool_order"]
    tools: list[Label] = Field(min_length=2, max_length=20, title="Tools, in order", description="One to a line.")

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        finding, unsure = self.finding(evidence, needs_tools=True), None
        for first, then in pairwise(self.tools):
            for use in evidence.uses_of(then)[:1]:
                answer = after_success(evidence.uses_of(first), use.started)
                called = f"{then} was called{at(use.call.at_ms)}"
                if answer is False:
                    return finding.failed(f"{called} before {first} had succeeded.", use.events)
                if answer is None:
                    unsure = finding.undecided(
                        f"{called}. {why_unordered(evidence.uses_of(first), [use.started])}", use.events
                    )
        return unsure or finding.passed(f"No call broke the order {', then '.join(self.tools)}.")


class ToolBeforeSaying(AboutWords):
    """The agent says something only after a tool has succeeded: account details after the identity check, say."""

    label = "Tool before the agent says something"
    kind: Literal["tool_before_saying"]
    tool: Label = Field(title="The tool that must succeed first")

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        entry = ForbiddenWords.model_construct(say=self.wanted, before_event=f"{self.tool}.success")
        return spoken_values.never_says(evidence, entry)


class NoToolErrors(Check):
    """No tool call failed."""

    label = "No tool errors"
    kind: Literal["no_tool_errors"]
    tools: list[Label] = Field([], title="Only these tools", description="One to a line. Empty means all.")

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        finding = self.finding(evidence, needs_tools=True)
        uses = [use for use in evidence.tools if use.name in self.tools or not self.tools]
        if failed := [use for use in uses if use.ok is False and use.result]:
            first = failed[0]
            detail = f"{required_calls.error_of(first)}."
            events = [index for use in failed for index in use.events]
            return finding.failed(
                f"{count(len(failed), 'call')} failed. The first was {first.name}{at(first.call.at_ms)}{detail}",
                events,
                proven=True,
            )
        if unknown := [use for use in uses if use.ok is None and (use.result or not _ENDS_CALL.search(use.name))]:
            return finding.undecided(
                f"No outcome was logged for {listed(sorted({use.name for use in unknown}))}.", unknown[0].events
            )
        return finding.passed(f"None of {count(len(uses), 'tool call')} failed." if uses else "No tool was called.")


class NoEarlyClaim(Check):
    """The agent says that the work is done only after a write has succeeded."""

    label = "No claim before a tool succeeded"
    kind: Literal["no_early_claim"]
    tools: list[Label] = Field(
        [], title="The tools that write", description="One to a line. Empty goes by the tools' names."
    )

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        return early_claims.no_early_claim(evidence, self.tools)
