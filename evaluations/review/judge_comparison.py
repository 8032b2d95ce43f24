"""Two judges, given the same rubric and measured against the same labels."""

from decimal import Decimal
from typing import Any, NamedTuple

from django.db import transaction

from evaluations.agents.team_models import TeamModels
from evaluations.core.agreement import Agreement, agreement, wrongly
from evaluations.core.statistics import Rate, wilson
from evaluations.models import Experiment, Regrade
from evaluations.review import labelling, rubric_marks
from evaluations.review.calibration import Calibration
from scenarios_app.spec.base import BadInput


class Side(NamedTuple):
    """Its agreement is on the calls that both judged. `unjudged` counts those that it gave no verdict on."""

    model: str
    experiment: Experiment
    agreement: Agreement
    wrongly_passed: Rate
    right_alone: int
    unjudged: int

    @property
    def regrade(self) -> Regrade:
        return self.experiment.regrade

    @property
    def usd_a_thousand(self) -> Decimal | None:
        regrade = self.regrade
        if regrade.judge_usd is None or regrade.judge_incomplete or not regrade.done:
            return None
        return regrade.judge_usd * 1000 / regrade.done


class JudgeComparison(NamedTuple):
    sides: tuple[Side, Side]
    between: Agreement

    @property
    def is_running(self) -> bool:
        return any(side.regrade.is_running for side in self.sides)

    @property
    def is_chance(self) -> bool:
        first, second = (side.right_alone for side in self.sides)
        share = wilson(first, first + second)
        return (share.low or 0) <= 0.5 <= (share.high or 1)


def judges_for(of: Calibration) -> list[str]:
    """The rubric's present judge comes first."""
    models = TeamModels(of.version.team)
    return list(dict.fromkeys([of.model, models.name("judge"), *models.listed]))


@transaction.atomic
def start(of: Calibration, judges: list[str], user: Any) -> list[Experiment]:
    """Both or neither. Each judges the rubric alone, so that its cost is the rubric's own."""
    if len(judges) != 2 or judges[0] == judges[1] or not set(judges) <= set(judges_for(of)):
        raise BadInput("Choose two different judges.")
    drafts = [of.rubric.model_copy(update={"model": judge}) for judge in judges]
    return [labelling.experiment(of, draft, None, list(of.settled), user) for draft in drafts]


def compare(of: Calibration, first: Experiment, second: Experiment) -> JudgeComparison:
    first_marks = _marks(of, first)
    second_marks = _marks(of, second)
    between = [(mark, second_marks[call]) for call, mark in first_marks.items() if call in second_marks]
    sides = (_side(of, first, first_marks, second_marks), _side(of, second, second_marks, first_marks))
    return JudgeComparison(sides, agreement(between, of.marks))


def _model_of(of: Calibration, experiment: Experiment) -> str:
    return rubric_marks.model_of(experiment.spec, of.version.team)


def _marks(of: Calibration, experiment: Experiment) -> dict[int, int]:
    """By labelled call."""
    gradings = rubric_marks.gradings_of(of.labels).filter(regrade=experiment.regrade)
    judged = rubric_marks.judged_marks(experiment.spec, of.names, _model_of(of, experiment), gradings)
    return {call: its.mark for call, its in rubric_marks.first_of_each(judged).items() if call in of.settled}


def _side(of: Calibration, experiment: Experiment, own: dict[int, int], other: dict[int, int]) -> Side:
    shared = [call for call in own if call in other]
    pairs = [(of.settled[call], own[call]) for call in shared]
    return Side(
        model=_model_of(of, experiment),
        experiment=experiment,
        agreement=agreement(pairs, of.marks),
        wrongly_passed=wrongly(pairs, of.passing)[0],
        right_alone=sum(own[call] == of.settled[call] != other[call] for call in shared),
        unjudged=experiment.regrade.planned - len(own),
    )
