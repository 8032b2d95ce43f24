"""For checks of the calls of one tool."""

from typing import Any

from evaluations.checks.base import Check
from evaluations.checks.settings import Arguments, Tool
from evaluations.core.timeline import ToolUse
from evaluations.facts.evidence import Evidence
from scenarios_app.spec.values import show
from scenarios_app.spec.wording import quoted


class AboutTool(Check):
    tool: Tool
    args: Arguments = {}

    def compared(self, evidence: Evidence) -> list[Any]:
        names = [name for name, value in self.args.items() if value != {"$any": True}]
        return [use.call.args.get(name) for use in evidence.uses_of(self.tool) for name in names]


def error_of(use: ToolUse) -> str:
    """What a failed call answered, to follow a colon."""
    result = use.result.result if use.result else None
    detail = result.get("error") or result if isinstance(result, dict) else result
    return f": {quoted(show(detail).rstrip('.'))}" if detail else ""
