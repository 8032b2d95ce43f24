"""A call that must be made."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field, model_validator

from evaluations.checks.about_tool import AboutTool, error_of
from evaluations.checks.bounds import check_bounds
from evaluations.checks.call_limit import CallLimit
from evaluations.checks.moves import MOST_REPEATS, Mistake, Move, Use
from evaluations.core.results import CheckResult
from evaluations.core.timeline import ToolUse
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from scenarios_app.spec.expectations import MOST_ENTRIES, Demands, RequiredCall
from scenarios_app.spec.readback import with_fields
from scenarios_app.spec.values import matches, show
from scenarios_app.spec.wording import at, quoted, times


class ToolCalled(AboutTool):
    """The agent called a tool, and the call did not fail."""

    label = "Tool called"
    min_calls: int = Field(1, ge=1, title="At least this many successful calls")
    max_calls: int | None = Field(None, ge=1, title="At most this many calls", description="Failed calls count too.")
    may_fail: bool = Field(False, title="An attempt is enough, even if it failed or has no logged result")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        check_bounds(self, "min_calls", "max_calls")
        return self

    def read_back(self) -> str:
        verb = "Try to call" if self.may_fail else "Call"
        least = f" at least {times(self.min_calls)}" if self.min_calls > 1 else ""
        most = f", and call it at most {times(self.max_calls)}" if self.max_calls else ""
        return f"{verb} {self.tool}{with_fields(self.args)}{least}{most}."

    def demands(self) -> Demands:
        call = RequiredCall.model_construct(name=self.tool, args=self.args, may_fail=self.may_fail)
        return Demands.model_construct(tools_required=[call] * min(self.min_calls, MOST_ENTRIES))

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        without = [move for move in ideal if not (isinstance(move, Use) and move.name == self.tool)]
        yield Mistake(f"{self.tool} is never called", without)
        if self.max_calls and self.max_calls <= MOST_REPEATS:
            yield Mistake(f"{self.tool} is called too often", [*ideal, *[Use(self.tool, self.args)] * self.max_calls])

    def compared(self, evidence: Evidence) -> list[Any]:
        is_too_often = self.max_calls and len(evidence.uses_of(self.tool)) > self.max_calls
        return [] if is_too_often else super().compared(evidence)

    def evaluate(self, evidence: Evidence) -> CheckResult:
        if self.max_calls:
            limit = CallLimit.model_construct(kind=self.kind, tool=self.tool, limit=self.max_calls).evaluate(evidence)
            if limit.outcome != "passed":
                return limit
        fitting, others = [], []
        for use in evidence.uses_of(self.tool):
            if self._may_count(use) and matches(self.args, use.call.args):
                fitting.append(use)
            else:
                others.append(use)
        return self._decide(evidence, sorted(fitting, key=lambda use: not use.ok), others)

    def _may_count(self, use: ToolUse) -> bool:
        return self.may_fail or use.ok is not False

    def _decide(
        self, evidence: Evidence, fitting: list[ToolUse], others: list[ToolUse], *, mandatory: bool = True
    ) -> CheckResult:
        """`fitting` are the calls that answer this check, successes first, and `others` those that might have."""
        name, wanted = self.tool, with_fields(self.args)
        aim, fault = f"{name} was called as required", f"{name} was not called as required"
        finding = Finding(evidence, self.kind, aim, fault, mandatory, needs_tools=True)
        if len(fitting) >= self.min_calls:
            use = fitting[self.min_calls - 1]
            if use.ok or self.may_fail:
                return finding.passed(f"{name} was called{wanted}{at(use.call.at_ms)}.", use.events, proven=True)
            return finding.undecided(f"{name} was called{at(use.call.at_ms)}, but no outcome was logged.", use.events)
        unlogged = [use for use in others if self.args and self._may_count(use) and not use.has_arguments]
        if len(fitting) + len(unlogged) >= self.min_calls:
            use = unlogged[0]
            reason = f"{name} was called{at(use.call.at_ms)}, but its arguments were not logged."
            return finding.undecided(reason, use.events)
        if fitting or unlogged:
            made = [use.started.event for use in (*fitting, *unlogged)]
            return finding.not_done(f"{name} was called {times(len(made))}, not {self.min_calls} times.", made)
        if not others:
            again = " again" if evidence.uses_of(name) else ""
            return finding.not_done(f"{name} was not called{again}{wanted}.")
        nearest = min(others, key=lambda use: len(self._wrong_arguments(use)))
        return finding.not_done(
            f"{name} was called{at(nearest.call.at_ms)}, but {self._flaw(nearest)}.", nearest.events
        )

    def _wrong_arguments(self, use: ToolUse) -> list[str]:
        args = use.call.args
        return [
            f"{key} was {show(args[key])}, not {show(value)}" if key in args else f"{key} was left out"
            for key, value in self.args.items()
            if key not in args or not matches(value, args[key])
        ]

    def _flaw(self, use: ToolUse) -> str:
        if use.call.unreadable_args is not None:
            return f"its arguments could not be read: {quoted(use.call.unreadable_args)}"
        if wrong := self._wrong_arguments(use):
            return "; ".join(wrong)
        return f"it failed{error_of(use)}"


class ListedCall(ToolCalled):
    """An entry of `tools_required`. No two entries are answered by the same call, and a limit is its own result."""

    position: int
    mandatory: bool

    def read_back(self) -> str:
        sentence = super().read_back()
        return sentence if self.mandatory else f"{sentence[:-1]} (optional: it counts only toward accuracy)."

    def evaluate(self, evidence: Evidence) -> CheckResult:
        if use := evidence.matched.get(self.position):
            return self._decide(evidence, [use], [], mandatory=self.mandatory)
        taken = set(evidence.matched.values())
        spare = [use for use in evidence.uses_of(self.tool) if use not in taken]
        return self._decide(evidence, [], spare, mandatory=self.mandatory)
