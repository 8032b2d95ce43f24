"""The kinds of metric, and reading one. To add a check, write its class and give it a line here."""

import logging
from collections.abc import Iterator
from typing import Any, TypeGuard

from pydantic import RootModel

from evaluations.checks.base import Check
from evaluations.checks.short_keys import spell_out as spell_out
from evaluations.checks.unread import UnreadCheck
from evaluations.core.plugins import Registry
from scenarios_app.spec.base import PLAIN_MESSAGES, BadInput, Problem, Row, parse, suggestion
from scenarios_app.spec.blanks import leaves
from scenarios_app.spec.described_settings import schema_of
from scenarios_app.spec.expectations import Demands
from scenarios_app.spec.metrics import AnyMetric, Metric
from scenarios_app.spec.values import PLACEHOLDER, with_dates

logger = logging.getLogger(__name__)
JUDGE = "judge"
KINDS: Registry[type[Metric]] = Registry(
    "voiceproof.checks",
    {
        JUDGE: "evaluations.core.rubric:Rubric",
        "tool_called": "evaluations.checks.tool_called:ToolCalled",
        "tool_not_called": "evaluations.checks.tool_not_called:ToolNotCalled",
        "tool_order": "evaluations.checks.tool_order:ToolOrder",
        "tool_before_saying": "evaluations.checks.tool_before_saying:ToolBeforeSaying",
        "no_tool_errors": "evaluations.checks.no_tool_errors:NoToolErrors",
        "unexpected_write": "evaluations.checks.unexpected_write:UnexpectedWrite",
        "no_early_claim": "evaluations.checks.no_early_claim:NoEarlyClaim",
        "confirmation_matches_write": "evaluations.checks.confirmation_matches_write:ConfirmationMatchesWrite",
        "said": "evaluations.checks.said:Said",
        "said_in_order": "evaluations.checks.said_in_order:SaidInOrder",
        "spoken_confirmation": "evaluations.checks.spoken_confirmation:SpokenConfirmation",
        "not_said": "evaluations.checks.not_said:NotSaid",
        "keys_pressed": "evaluations.checks.keys_pressed:KeysPressed",
        "duration": "evaluations.checks.duration:Duration",
        "turn_count": "evaluations.checks.turn_count:TurnCount",
        "end_reason": "evaluations.checks.end_reason:EndReason",
        "response_latency": "evaluations.checks.response_latency:ResponseLatency",
        "longest_silence": "evaluations.checks.longest_silence:LongestSilence",
        "interruptions": "evaluations.checks.interruptions:Interruptions",
        "agent_repeats": "evaluations.checks.agent_repeats:AgentRepeats",
        "caller_repeats": "evaluations.checks.caller_repeats:CallerRepeats",
        "stops_when_interrupted": "evaluations.checks.stops_when_interrupted:StopsWhenInterrupted",
        "talks_through_backchannels": "evaluations.checks.talks_through_backchannels:TalksThroughBackchannels",
        "waits_through_pauses": "evaluations.checks.waits_through_pauses:WaitsThroughPauses",
        "final_state": "evaluations.checks.final_state:FinalState",
        "at_most_one_row": "evaluations.checks.at_most_one_row:AtMostOneRow",
    },
)
A_BLANK = {"type": "string", "pattern": r"\{\{.+\}\}"}


class MetricFile(RootModel[AnyMetric], defer_build=True):
    pass


def check_classes() -> dict[str, type[Check]]:
    return {kind: model for kind, model in KINDS.items() if _is_a_check(model)}


def metric_classes() -> dict[str, type[Metric]]:
    return {JUDGE: KINDS[JUDGE], **check_classes()}


def label_of(kind: str) -> str:
    model = metric_classes().get(kind)
    return model.label if model else f"{kind} (its plug-in is missing)"


def read_metric(document: Any, *, in_scenario: bool, stored: bool) -> Metric:
    """What is `stored` always opens: a check that can no longer be read is kept, and is a grader error."""
    if not isinstance(document, dict):
        raise BadInput(PLAIN_MESSAGES["dict_type"])
    try:
        model = _class_of(document.get("kind"), in_scenario)
        metric = _read_in_scenario(model, document) if in_scenario else _read_in_library(model, document)
    except BadInput as error:
        if not stored or document.get("kind") == JUDGE:
            raise
        kind = document["kind"]
        why = error.problems[0].message if kind in KINDS else "Its plug-in is not installed."
        return UnreadCheck.holding(document, f'The check "{kind}" cannot be run. {why}', f"Pass {kind} (not available)")
    return _tried(metric) if isinstance(metric, Check) and metric.kind not in KINDS.ours else metric


def _tried(check: Check) -> Check:
    """Many pages ask for these two, which depend on the settings alone. So a plug-in's are tried once, here."""
    try:
        if not check.read_back().strip():
            raise ValueError("read_back gave no sentence")
        if not isinstance(check.demands(), Demands | None):
            raise TypeError("demands gave neither Demands nor None")
    except Exception as error:  # another package's code can raise anything
        logger.exception("The %s check broke", check.kind)
        why = f"The {check.kind} check broke: {error!r}."
        return UnreadCheck.holding(
            check.document() | {"kind": check.kind}, why, f"Pass {check.kind} (its plug-in broke)"
        )
    return check


def metric_schema(*, in_scenario: bool) -> Row:
    choices = []
    for kind, model in (check_classes() if in_scenario else metric_classes()).items():
        schema = schema_of(model)
        if in_scenario:
            schema["properties"] = {name: _or_a_blank(setting) for name, setting in schema["properties"].items()}
        schema["properties"]["kind"] = {"const": kind, "description": schema.get("description", "")}
        required = {"kind", *schema.get("required", ())}
        schema["required"] = sorted(required if in_scenario else required | {"name"})
        choices.append(schema | {"title": model.label})
    return {"oneOf": choices}


def _or_a_blank(setting: Row) -> Row:
    notes: Row = {key: setting[key] for key in ("title", "description", "default") if key in setting}
    return {**notes, "anyOf": [setting, A_BLANK]}


def _is_a_check(model: Any) -> TypeGuard[type[Check]]:
    return isinstance(model, type) and issubclass(model, Check) and hasattr(model, "label")


def _class_of(kind: Any, in_scenario: bool) -> type[Metric]:
    if kind is None:
        message = PLAIN_MESSAGES["missing"]
    elif not isinstance(kind, str):
        message = PLAIN_MESSAGES["string_type"]
    elif kind == JUDGE and in_scenario:
        message = "A rubric for the judge is not a check. Put it in a scorecard."
    elif kind not in KINDS:
        known = check_classes() if in_scenario else metric_classes()
        message = f'"{kind[:80]}" is not known. {suggestion(kind, known)}'
    elif kind != JUDGE and not _is_a_check(KINDS[kind]):
        message = f'The plug-in "{kind}" must be a subclass of Check, with a label.'
    else:
        return KINDS[kind]
    raise BadInput([Problem(("kind",), message)])


def _read_in_scenario(model: type[Metric], document: Row) -> Metric:
    """A blank may stand for a number. The check is then read as each variation fills it in."""
    try:
        return parse(model, document)
    except BadInput as error:
        blanks = {path[0] for path, value in leaves(document, ()) if PLACEHOLDER.search(str(value))}
        blanks &= set(model.model_fields)
        if others := [problem for problem in error.problems if blanks.isdisjoint(problem.path[:1])]:
            raise BadInput(others) from None
        return UnreadCheck.holding(document, "This check has a blank with no value.", f"Pass “{model.label}”")


def _read_in_library(model: type[Metric], document: Row) -> Metric:
    problems = list(_only_for_scenarios(document))
    try:
        metric = parse(model, document)
    except BadInput as error:
        raise BadInput([*problems, *error.problems]) from None
    if problems:
        raise BadInput(problems)
    return metric


def _only_for_scenarios(document: Row) -> Iterator[Problem]:
    if "name" not in document:
        yield Problem(("name",), PLAIN_MESSAGES["missing"])
    for name, setting in document.items():
        try:
            with_dates(setting, None)
        except ValueError:
            yield Problem((name,), "A metric has no today to count from. Give the date itself.")
