"""What a scenario's calls are held to besides its checks: its criteria, and a scorecard's must-pass metrics."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from pydantic import model_validator
from pydantic_core import from_json, to_json

from evaluations.core.call import CallRecord
from evaluations.core.results import CRITERIA, Slot
from evaluations.core.rubric import Rubric
from evaluations.core.timeline import Timeline
from evaluations.facts.script import answers_to
from evaluations.grading.scorecard import Scorecard
from scenarios_app.spec.base import STORED, BadInput, Spec, suggestion
from scenarios_app.spec.caller import CallerInput
from scenarios_app.spec.criteria import PlacedCriterion
from scenarios_app.spec.documents import documents_named_in
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.wording import shortened

LONGEST_NAME = 200


class CriterionRubric(Rubric):
    """A criterion as the judge is asked it. It `must_pass` if it is mandatory."""

    document_name: str | None = None
    turn: int | None = None
    alternative: int | None = None


class Background(Spec):
    """What the judge is told for the sake of criteria. `documents` are texts by their names."""

    callers_goal: str = ""
    callers_facts: list[str] = []
    context: dict[str, Any] = {}
    agents_prompt: str = ""
    documents: dict[str, str] = {}


class TrialCard(Scorecard):
    """A scorecard, which may be empty, joined with one scenario's criteria so that they share the judge's request.

    Unlike a plain scorecard, it has a say in the verdict. It has a `script` only if a criterion is about one turn.
    """

    criteria: list[CriterionRubric] = []
    background: Background
    script: CallerInput | None = None

    @model_validator(mode="after")
    def _grades_something(self) -> Self:
        return self

    @cached_property
    def rubrics(self) -> dict[Slot, Rubric]:
        rubrics: dict[Slot, Rubric] = {(CRITERIA, number): each for number, each in enumerate(self.criteria)}
        return rubrics | {slot: metric for slot, metric in self.slots() if isinstance(metric, Rubric)}

    @property
    def needs_judge(self) -> bool:
        return any(rubric.must_pass and not rubric.describes for rubric in self.rubrics.values())

    @property
    def standard(self) -> str:
        """A digest of what decides verdicts and is not in the scenario itself. Empty if nothing does."""
        metrics = [
            [group, metric.document(), getattr(self, group).minimum_score]
            for (group, _), metric in self.slots()
            if metric.must_pass
        ]
        names = [each.document_name for each in self.criteria if each.must_pass and each.document_name]
        parts = [*sorted(map(to_json, metrics)), *(to_json(self.background.documents[name]) for name in names)]
        return hashlib.sha256(b"".join(parts)).hexdigest()[:6] if parts else ""

    def answers_in(self, call: CallRecord) -> Mapping[int, range]:
        """The events of each scripted turn and of the agent's answer to it, by the turn's number."""
        return answers_to(Timeline(call), self.script) if self.script else {}


def trial_card(
    scenario: Scenario, scorecard: Scorecard | None, documents: Mapping[str, str], agents_prompt: str = ""
) -> TrialCard | None:
    """None if the scenario's checks alone decide its verdicts."""
    criteria = [_rubric_of(placed) for placed in scenario.all_criteria]
    if not (criteria or (scorecard and any(metric.must_pass for _, metric in scorecard.slots()))):
        return None
    settings = {name: getattr(scorecard, name) for name in scorecard.model_fields_set} if scorecard else {}
    return TrialCard(
        **{"language": scenario.language, **settings},
        criteria=criteria,
        background=_background(scenario, documents, agents_prompt) if criteria else Background(),
        script=scenario.input if any(each.turn for each in criteria) else None,
    )


def require_judge(why_unusable: str) -> None:
    if why_unusable:
        raise BadInput(f"Criteria and must-pass rubrics need a judge, so nothing was started. {why_unusable}")


def stored_card(document: str) -> Scorecard:
    model = TrialCard if "background" in from_json(document) else Scorecard
    return model.model_validate_json(document, context=STORED)


def _rubric_of(placed: PlacedCriterion) -> CriterionRubric:
    criterion = placed.criterion
    one_line = " ".join("".join(each if each.isprintable() else " " for each in criterion.text).split())
    return CriterionRubric(
        kind="judge",
        name=shortened(one_line, LONGEST_NAME - 1) or "A criterion",
        prompt=criterion.text,
        reference=criterion.reference.strip() or None,
        must_pass=criterion.mandatory,
        document_name=criterion.document_name,
        turn=placed.turn,
        alternative=placed.alternative,
    )


def _background(scenario: Scenario, documents: Mapping[str, str], agents_prompt: str) -> Background:
    names = documents_named_in(scenario)
    if missing := next((name for name in names if name not in documents), None):
        hint = suggestion(missing, documents) if documents else "Add it, or put a .md or .txt file's path here."
        raise BadInput(f'A criterion needs the document "{missing}", which is not there. {hint}', scenario.id)
    simulated = scenario.input.simulated_caller
    return Background(
        callers_goal=simulated.goal if simulated else "",
        callers_facts=simulated.facts if simulated else [],
        context=scenario.input.context,
        agents_prompt=agents_prompt,
        documents={name: documents[name] for name in names},
    )
