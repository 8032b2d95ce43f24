"""The JSON report of `run` and `grade`, read back: for comparing, for gating, and for a CI system's own formats."""

from collections.abc import Sequence

from pydantic import Field

from evaluations.core.comparison import Measures, Side, some_of
from evaluations.core.results import ALL_FIGURES, Grade, Result
from evaluations.core.summary import Summary
from scenarios_app.spec.wording import count


def drafts_in_words(names: Sequence[str]) -> str:
    if not names:
        return ""
    left_out = f"Not played: {count(len(names), 'draft')} of the suite ({some_of(names)})."
    return f"{left_out} A draft is played only once someone has checked and saved it."


class RunFacts(Result):
    """`warnings` are what must be read beside the run's figures."""

    id: int
    status: str
    message: str = ""
    url: str | None = None
    setup: dict[str, str] = {}
    drafts_left_out: list[str] = []
    warnings: list[str] = []


class RunReport(Summary):
    run: RunFacts | None = None
    calls: list[Grade] = Field(default_factory=list)

    def side(self, name: str) -> Side:
        # Attempts that a retry replaced are in the total, but are not listed.
        scale = float(self.cost.total_usd or 0) / (sum(float(call.cost_usd or 0) for call in self.calls) or 1)
        measures = {each.id: Measures() for each in self.scenarios}
        for call in self.calls:
            times = [getattr(call.timing, figure) for figure in ALL_FIGURES]
            of_scenario = measures.setdefault(call.scenario or "", Measures())
            of_scenario.add(call.verdict, float(call.cost_usd or 0) * scale, times)
            of_scenario.trials[call.verdict, call.task or "", call.conversation or ""] += 1
        return Side(name, self.scenarios, measures, self.cost.complete, self.run.setup if self.run else {})
