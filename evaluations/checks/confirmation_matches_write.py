"""Confirmations that contradict the write behind them."""

import re
from collections.abc import Iterator
from typing import Any

from evaluations.checks.base import Check
from evaluations.checks.moves import Mistake, Move, Use
from evaluations.core.results import CheckResult
from evaluations.core.tool_effects import words_of
from evaluations.facts.confirmations import Comparison, confirmations
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import NO_TRANSCRIPT, Finding
from evaluations.facts.tools import guess_in_any_language
from evaluations.facts.writes import Writes
from evaluations.language.claims.vocabulary import LANGUAGES
from evaluations.language.value_words import groups_in
from scenarios_app.spec.values import show
from scenarios_app.spec.wording import at, count, listed, quoted

MOST_SHOWN = 3


class ConfirmationMatchesWrite(Check):
    """No date, time, amount or count in a confirmation contradicts the write behind it."""

    label = "Confirmation matches the write"

    def read_back(self) -> str:
        return "Confirm no date, time, amount or count other than the one that was written."

    def awaits(self, tool: str) -> bool:
        return True

    def evaluate(self, evidence: Evidence) -> CheckResult:
        aim, fault = "What was confirmed is what was written", "What was confirmed is not what was written"
        finding = Finding(evidence, self.kind, aim, fault, needs_tools=True, needs_words=("agent",))
        if not evidence.transcribes("agent"):
            return finding.undecided("The transcript has nothing from the agent." if evidence.speech else NO_TRANSCRIPT)
        writes = Writes(evidence)
        found = list(confirmations(writes)) if writes.uses else []
        compared = [each for one in found if one.language in LANGUAGES for each in one.comparisons()]
        if wrong := next((each for each in compared if each.agrees is False), None):
            return finding.failed(_sentence(wrong), _events(wrong))
        if unsure := next((each for each in compared if each.agrees is None), None):
            return finding.undecided(f"{_sentence(unsure)} {unsure.doubt}", _events(unsure))
        if unread := next((one.language for one in found if one.language not in LANGUAGES), None):
            return finding.undecided(f'Values cannot be read in the language "{unread}".')
        if not compared:
            return finding.passed("The agent confirmed no date, time, amount or count of a write.")
        reason = f"The agent confirmed {count(len(compared), 'value')}, as written."
        return finding.passed(reason, [each.said.moment.event for each in compared])

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        writes = [move for move in ideal if isinstance(move, Use) and guess_in_any_language(move.name).writes]
        for use in writes[-1:]:
            for name, value in use.args.items():
                if words := _another(name, value):
                    uses = [move for move in ideal if isinstance(move, Use)]
                    yield Mistake(f"the agent confirms the wrong {name}", [*uses, f"You're all set, that is {words}."])
                    return


def _another(name: str, value: Any) -> str | None:
    """Words for a value of the same kind that is not this one."""
    if re.fullmatch(r"\d\d:\d\d", str(value)):
        return "at 9:10" if str(value).endswith("20") else "at 9:20"
    if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        return "on March 3rd" if str(value).endswith("04") else "on March 4th"
    if type(value) in (int, float) and name == "amount":
        return f"${abs(value) * 3 + 7:.2f}"
    if type(value) is int and groups_in("counted", words_of(name)) == {"people"}:
        return f"for {value + 1} people"
    return None


def _sentence(comparison: Comparison) -> str:
    said = f"The agent said {quoted(comparison.said.quote)}{at(comparison.said.moment.earliest)}"
    if not comparison.against:
        return f"{said}."
    use = comparison.against[-1].use
    values = dict.fromkeys(f"{each.name} {show(each.value)}".strip() for each in comparison.against if each.use is use)
    return f"{said}, and {use.name} has {listed(list(values)[:MOST_SHOWN])}."


def _events(comparison: Comparison) -> list[int]:
    return [comparison.said.moment.event, *(index for each in comparison.against for index in each.use.events)]
