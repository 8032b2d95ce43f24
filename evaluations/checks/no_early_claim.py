"""Claims of success that come too soon."""

from pydantic import Field

from evaluations.checks import early_claims
from evaluations.checks.base import Check
from evaluations.checks.settings import Tools
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from scenarios_app.spec.expectations import EARLY_CONFIRMATION, Demands, Rule
from scenarios_app.spec.metrics import NEVER
from scenarios_app.spec.wording import listed


class NoEarlyClaim(Check):
    """The agent says that the work is done only after a write has succeeded."""

    label = "No claim before a tool succeeded"
    heading = NEVER
    tools: Tools = Field([], title="The tools that write", description="One to a line. Empty goes by the tools' names.")

    def awaits(self, tool: str) -> bool:
        return True

    def evaluate(self, evidence: Evidence) -> CheckResult:
        return early_claims.no_early_claim(evidence, self.tools)

    def read_back(self) -> str:
        return f"Say that it is done before {listed(self.tools, 'or') or 'the write'} has succeeded."

    def demands(self) -> Demands:
        return Demands.model_construct(forbidden=[Rule.model_construct(rule=EARLY_CONFIRMATION, tools=self.tools)])
