"""What a run will take, going by the agent's earlier trials."""

import math
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from evaluations.core.stopping import Rounds
from evaluations.models import AgentVersion, Call, Run
from scenarios_app.spec.wording import count, dollars

RUNS_CONSULTED = 5
TRIALS_CONSULTED = 200


class Estimate(NamedTuple):
    """None is unknown."""

    trials: int
    seconds: float | None
    usd: Decimal | None
    may_stop_early: bool

    @property
    def sentence(self) -> str:
        trials = f"{'At most ' if self.may_stop_early else ''}{count(self.trials, 'trial')}."
        if self.seconds is None:
            return f"{trials} The time and the cost are unknown until this agent has played some."
        time = f"Going by this agent's latest trials, playing them all takes {_roughly(self.seconds)}"
        if self.usd is None:
            return f"{trials} {time}. The cost is unknown, as those trials had no full price."
        return f"{trials} {time} and costs about {dollars(self.usd)}."


def estimate(
    agent: AgentVersion, planned: Sequence[int], settings: int, concurrency: int | None, *, stop_early: bool
) -> Estimate:
    """`planned` is by scenario, and `settings` is how many trials one repeat has."""
    trials = sum(planned)
    looks = Rounds(planned, settings).looks() if stop_early else []
    earlier = _latest_runs(agent)
    at_once = agent.spec.settings.trials_at_once(concurrency)
    waves = sum(math.ceil((end - start) / at_once) for start, end in pairwise([0, *looks, trials]))
    seconds, usd = _seconds_a_trial(earlier), _usd_a_trial(earlier)
    return Estimate(trials, seconds and seconds * waves, usd and usd * trials, bool(looks))


def _latest_runs(agent: AgentVersion) -> list[Run]:
    """A trial in text says nothing of one in voice."""
    runs = Run.objects.filter(agent_version__owner=agent.owner_id).exclude(passed=0, failed=0)
    alike = runs.exclude(stages=[]) if agent.spec.has_voice else runs.filter(stages=[])
    return list(alike[:RUNS_CONSULTED])


def _seconds_a_trial(runs: Sequence[Run]) -> float | None:
    decided = Call.objects.filter(run__in=runs, verdict__in=["passed", "failed"])
    durations = [ms for ms in decided.values_list("duration_ms", flat=True)[:TRIALS_CONSULTED] if ms is not None]
    return fmean(durations) / 1000 if durations else None


def _usd_a_trial(runs: Sequence[Run]) -> Decimal | None:
    if not (priced := [run for run in runs if run.is_fully_priced]):
        return None
    return sum((run.spent_usd for run in priced), Decimal(0)) / sum(run.done for run in priced)


def _roughly(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 60:
        return "under a minute"
    return f"about {count(minutes, 'minute') if minutes < 120 else count(round(minutes / 60), 'hour')}"
