"""Did a conversation take place at all, and did it reach its end?"""

from collections.abc import Iterator

from evaluations.core.checks.base import Finding
from evaluations.core.evidence import Evidence
from evaluations.core.results import CheckResult
from scenarios_app.spec.wording import at


def check(evidence: Evidence) -> Iterator[CheckResult]:
    finding = Finding(evidence, "conversation", "The conversation ran to its end", "The agent stopped answering")
    own = [(index, fault) for index, fault in evidence.faults if fault.cause == "assistant"]
    cut = evidence.cut
    if own:
        index, fault = own[0]
        yield finding.failed(f"{fault.message.rstrip('.') or finding.fault}{at(fault.at_ms)}.", [index])
    elif cut and (cut.unfinished or not evidence.expected.asks_for_action):
        # Prohibitions alone would pass a call that never got going.
        yield _cut_short(evidence, finding)
    elif not cut and not evidence.spoke("agent") and not evidence.tools:
        yield finding.failed("The agent said nothing and did nothing.")


def explain_cut(evidence: Evidence, results: list[CheckResult]) -> list[CheckResult]:
    """Lead with the outage when it left something undecided."""
    if not evidence.cut or (results[:1] and results[0].kind == "conversation"):
        return results
    if all(result.outcome != "skipped" for result in results if result.mandatory):
        return results
    return [_cut_short(evidence, Finding(evidence, "conversation", "", "")), *results]


def _cut_short(evidence: Evidence, finding: Finding) -> CheckResult:
    message = (evidence.cut and evidence.cut.message) or "No cause was recorded."
    result = finding.undecided(message, [index for index, _ in evidence.faults])
    return result.model_copy(update={"title": "The call was cut short"})
