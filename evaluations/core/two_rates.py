"""The task and the conversation as two pass rates, so that neither hides behind the other."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from evaluations.core.statistics import Rate, wilson

# A trial's verdict, its task's and its conversation's. The last two are empty if its checks alone decided it.
Verdicts = tuple[str, str, str]
COLUMNS = ("verdict", "task_verdict", "conversation_verdict")


class TwoRates(NamedTuple):
    """Both are None where no trial had a criterion or a must-pass metric."""

    task: Rate | None = None
    conversation: Rate | None = None


def two_rates(trials: Mapping[Verdicts, int]) -> TwoRates:
    tasks, conversations = Counter[str](), Counter[str]()
    for (verdict, task, conversation), n in trials.items():
        tasks[task or verdict] += n
        if conversation:
            conversations[conversation] += n
    return TwoRates(_rate(tasks), _rate(conversations)) if conversations else TwoRates()


def _rate(verdicts: Counter[str]) -> Rate:
    return wilson(verdicts["passed"], verdicts["passed"] + verdicts["failed"])
