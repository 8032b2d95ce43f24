"""A call held against all of a scenario's checks, with one of its alternatives if it has any."""

from collections.abc import Sequence
from typing import cast

from evaluations.checks import conversation
from evaluations.checks.base import Check
from evaluations.checks.unread import UnreadCheck
from evaluations.core.results import CheckResult, Verdict, verdict_of
from evaluations.facts.evidence import Evidence
from evaluations.grading.check_results import broken, result_of
from evaluations.grading.turn_checks import check_turns
from scenarios_app.spec.expectations import UNEXPECTED_WRITE, Expectations
from scenarios_app.spec.scenario import Scenario


class CheckedCall:
    """`common` are the results of what is always expected, and `of_alternative` those of the alternative.

    Even the former depend on the alternative, since the writes and the ending that it asks for are expected.
    """

    def __init__(self, evidence: Evidence, scenario: Scenario, alternative: Expectations | None = None) -> None:
        expected = scenario.expectations
        self.evidence = evidence
        self._by_check: dict[int, CheckResult] = {}
        self.of_alternative: list[CheckResult] = []
        checks = [*expected.all_checks, *(check for each in scenario.turn_checks.values() for check in each)]
        if alternative:
            checks += alternative.all_checks
        self._has_unread = any(isinstance(check, UnreadCheck) for check in checks)
        if alternative:
            self.evidence = evidence.expecting(scenario.demands.including(alternative.all_demands))
            # Each set's own required calls come first, since its checks know them by their positions.
            own = evidence.expecting(alternative.all_demands.including(scenario.demands))
            self.of_alternative = self._results(alternative, own)
        names_ending = bool(expected.ended_by or (alternative and alternative.ended_by))
        self.common = [
            *_of_conversation(self.evidence, names_ending=names_ending),
            *self._results(expected, self.evidence),
            *(self._kept(check, result) for check, result in check_turns(self.evidence, scenario)),
        ]

    @property
    def checks(self) -> list[CheckResult]:
        return [*self.common, *self.of_alternative]

    def result_of(self, check: Check) -> CheckResult:
        """For one of the scenario's very own checks: two turns can have equal ones."""
        return self._by_check[id(check)]

    def _results(self, expectations: Expectations, evidence: Evidence) -> list[CheckResult]:
        return [self._kept(check, result_of(check, evidence)) for check in cast(list[Check], expectations.all_checks)]

    def _kept(self, check: Check | None, result: CheckResult) -> CheckResult:
        if self._has_unread:
            result = _in_doubt_of_what_was_expected(result)
        self._by_check[id(check)] = result
        return result


def verdict_by(results: Sequence[CheckResult]) -> Verdict:
    """With no mandatory result, nothing stands in the way."""
    return verdict_of(["passed", *(result.outcome for result in results if result.mandatory)])


def deciding(results: Sequence[CheckResult]) -> list[CheckResult]:
    """Those that keep the call from passing."""
    outcomes = ("failed",) if verdict_by(results) == "failed" else ("skipped", "error")
    return [result for result in results if result.mandatory and result.outcome in outcomes]


def _of_conversation(evidence: Evidence, *, names_ending: bool) -> list[CheckResult]:
    try:
        return list(conversation.check(evidence, names_ending=names_ending))
    except Exception as error:
        return [broken("conversation", error)]


def _in_doubt_of_what_was_expected(result: CheckResult) -> CheckResult:
    """A check that could not be read may have asked for that very write."""
    if result.kind != UNEXPECTED_WRITE or result.outcome != "failed":
        return result
    reason = f"{result.reason} A check that could not be run may have expected it."
    return result.model_copy(update={"outcome": "error", "cause": "grader", "reason": reason})
