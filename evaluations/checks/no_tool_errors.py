"""Tool calls that failed."""

import re
from collections.abc import Iterator

from pydantic import Field

from evaluations.checks.about_tool import error_of
from evaluations.checks.base import Check
from evaluations.checks.moves import FailedUse, Mistake, Move
from evaluations.checks.settings import Tools
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from scenarios_app.spec.wording import at, count, listed

# A hang-up or a transfer has nobody left to return its result to.
_ENDS_CALL = re.compile(
    r"(?i)hang.?up|hand.?(?:off|over)|voicemail|^transfer$|(?:end|transfer|forward).?(?:call|to.?(?:agent|number|human))"
)


class NoToolErrors(Check):
    """No tool call failed."""

    label = "No tool errors"
    tools: Tools = Field([], title="Only these tools", description="One to a line. Empty means all.")

    def evaluate(self, evidence: Evidence) -> CheckResult:
        finding = self.finding(evidence, needs_tools=True)
        uses = [use for use in evidence.tools if use.name in self.tools or not self.tools]
        if failed := [use for use in uses if use.ok is False and use.result]:
            first = failed[0]
            detail = f"{error_of(first)}."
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

    def read_back(self) -> str:
        return f"Have no call of {listed(self.tools, 'or') or 'any tool'} fail."

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        tool = self.tools[0] if self.tools else None
        yield Mistake(f"{tool or 'a tool'} fails", [FailedUse(tool), *ideal])
