"""How the steps of calls' traces are written in a tally, and read from it."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from evaluations.core import histogram
from evaluations.core.statistics import Percentiles
from evaluations.models import Trace

PREFIX = "step:"


def of_calls(ids: tuple[int, int]) -> dict[int, Counter[str]]:
    """For each call from the first id to the last. One with no trace has an empty count."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    traces = Trace.objects.filter(call__id__range=ids).only("call", "document")
    for trace in traces.iterator(100):
        keys = [_prefix(step.stage) + str(histogram.bin_of(step.duration_ms)) for step in trace.steps.values()]
        counts[trace.call_id or 0].update(keys)
    return counts


def among(counts: Mapping[str, int]) -> dict[str, int]:
    return {key: n for key, n in counts.items() if key.startswith(PREFIX)}


def percentiles(counts: Mapping[str, int], stage: str) -> Percentiles:
    prefix = _prefix(stage)
    bins = {int(key.removeprefix(prefix)): n for key, n in counts.items() if key.startswith(prefix)}
    return histogram.percentiles(bins)


def _prefix(stage: str) -> str:
    return f"{PREFIX}{stage}:"
