"""The most calls of a tool that are allowed."""

from evaluations.checks.base import Check
from evaluations.checks.settings import Tool
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from scenarios_app.spec.wording import times


class CallLimit(Check):
    """The `max_calls` of another check, which reads it back."""

    heading = None
    tool: Tool
    limit: int
    mandatory: bool = True

    def evaluate(self, evidence: Evidence) -> CheckResult:
        uses = evidence.uses_of(self.tool)
        aim, fault = f"{self.tool} was called at most {times(self.limit)}", f"{self.tool} was called too often"
        finding = Finding(evidence, self.kind, aim, fault, self.mandatory, needs_tools=True)
        reason = f"{self.tool} was called {times(len(uses))}, and the limit is {self.limit}."
        events = [use.started.event for use in uses]
        return finding.failed(reason, events, proven=True) if len(uses) > self.limit else finding.passed(reason, events)
