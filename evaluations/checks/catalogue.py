"""The kinds of metric. To add one, write its class and give it a line here."""

from typing import Annotated, Any, Union, get_args

from pydantic import Field, RootModel

from evaluations.checks import flow_checks, tool_checks, word_checks
from evaluations.checks.base import Metric
from evaluations.checks.rubric import Rubric

_CLASSES: list[type[Metric]] = [
    Rubric,
    tool_checks.ToolCalled,
    tool_checks.ToolNotCalled,
    tool_checks.ToolOrder,
    tool_checks.ToolBeforeSaying,
    tool_checks.NoToolErrors,
    tool_checks.NoEarlyClaim,
    word_checks.Said,
    word_checks.NotSaid,
    flow_checks.Duration,
    flow_checks.TurnCount,
    flow_checks.EndReason,
    flow_checks.ResponseLatency,
    flow_checks.LongestSilence,
    flow_checks.Interruptions,
]
KINDS: dict[str, type[Metric]] = {get_args(each.model_fields["kind"].annotation)[0]: each for each in _CLASSES}
AnyMetric: Any = Annotated[Union[tuple(_CLASSES)], Field(discriminator="kind")]  # noqa: UP007


class MetricFile(RootModel[AnyMetric], defer_build=True):
    pass
