"""The JSON report of `run` and `grade`, read back: for comparing, for gating, and for a CI system's own formats."""

from pydantic import Field

from evaluations.core.comparison import Side
from evaluations.core.differences import Sums
from evaluations.core.results import Grade, Result
from evaluations.core.summary import Summary


class RunFacts(Result):
    id: int
    status: str
    message: str = ""
    url: str | None = None
    setup: dict[str, str] = {}


class RunReport(Summary):
    run: RunFacts | None = None
    calls: list[Grade] = Field(default_factory=list)

    def side(self, name: str) -> Side:
        costs = [float(call.cost_usd or 0) for call in self.calls]
        # Attempts that a retry replaced are in the total, but are not listed.
        scale = float(self.cost.total_usd or 0) / (sum(costs) or 1)
        sums, setup = Sums.of([cost * scale for cost in costs]), self.run.setup if self.run else {}
        return Side(name, self.scenarios, sums, self.cost.complete, self.timing, setup)
