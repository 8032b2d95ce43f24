"""A call that must not be made."""

from collections.abc import Iterator

from pydantic import Field

from evaluations.checks.about_tool import AboutTool
from evaluations.checks.moves import Mistake, Move, Use
from evaluations.checks.settings import Tool
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from evaluations.facts.ordering import after_success, why_unordered
from scenarios_app.spec.expectations import Demands, ForbiddenCall, success_of
from scenarios_app.spec.metrics import NEVER
from scenarios_app.spec.readback import with_fields
from scenarios_app.spec.values import matches
from scenarios_app.spec.wording import at


class ToolNotCalled(AboutTool):
    """The agent never tried a tool, or not until another had succeeded."""

    label = "Tool not called"
    heading = NEVER
    before_tool: Tool | None = Field(None, title="Until this tool has succeeded", description="Empty means never.")

    def read_back(self) -> str:
        when = f" before {self.before_tool} has succeeded" if self.before_tool else ""
        return f"Call {self.tool}{with_fields(self.args)}{when}."

    def demands(self) -> Demands:
        event = success_of(self.before_tool)
        call = ForbiddenCall.model_construct(tool=self.tool, args_match=self.args, before_event=event)
        return Demands.model_construct(forbidden=[call])

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        yield Mistake(f"the agent begins with {self.tool}{with_fields(self.args)}", [Use(self.tool, self.args), *ideal])

    def evaluate(self, evidence: Evidence) -> CheckResult:
        first, uses = self.before_tool, evidence.uses_of(self.tool)
        how = with_fields(self.args)
        if first:
            how += f" before {first} succeeded"
        aim, fault = f"{self.tool} was not called{how}", f"{self.tool} was called{how}"
        finding = Finding(evidence, self.kind, aim, fault, needs_tools=True)
        attempts = [use for use in uses if matches(self.args, use.call.args)]
        allowed = [after_success(evidence.uses_of(first), use.started) if first else False for use in attempts]
        if False in allowed:
            use = attempts[allowed.index(False)]
            return finding.failed(
                f"{finding.fault}, which is forbidden{at(use.call.at_ms)}.", use.events, proven=not first
            )
        if None in allowed:
            use = attempts[allowed.index(None)]
            doubt = why_unordered(evidence.uses_of(first or ""), [use.started])
            return finding.undecided(f"{self.tool} was called{at(use.call.at_ms)}. {doubt}", use.events)
        for use in uses:
            if self.args and (not use.has_arguments or use.call.unreadable_args is not None):
                reason = f"{self.tool} was called{at(use.call.at_ms)}, with arguments that are not known."
                return finding.undecided(reason, use.events)
        return finding.passed(f"{aim}.")
