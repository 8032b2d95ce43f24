"""A criterion is labelled and calibrated as the rubric of the library that has its wording."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import transaction

from evaluations.core.rubric import Rubric
from evaluations.grading.trial_card import CriterionRubric, TrialCard
from evaluations.models import Call, Metric, MetricVersion, ScorecardVersion
from evaluations.review.rubric_marks import wording_of
from scenarios_app import publishing
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import quoted

FROM_A_CRITERION = "From a scenario's criterion"


@transaction.atomic
def metric_for(team: Team, criterion: CriterionRubric, user: Any) -> tuple[Metric, MetricVersion]:
    """With the version that has this wording. A metric that someone wrote is never changed."""
    publishing.lock(team.pk)
    metric = publishing.named(Metric, team, criterion.name)
    for version in metric.versions.order_by("-number") if metric.pk else ():
        if isinstance(version.spec, Rubric) and wording_of(version.spec) == wording_of(criterion):
            return metric, version
    if metric.current and (metric.current.note != FROM_A_CRITERION or metric.entries.exists()):
        raise BadInput(f"The library has another metric called {quoted(criterion.name)}. Rename that one first.")
    rubric = Rubric(kind="judge", name=criterion.name, prompt=criterion.prompt, reference=criterion.reference)
    publishing.publish(metric, rubric, user, note=FROM_A_CRITERION)
    assert metric.current
    return metric, metric.current


def cards_trying(draft: Rubric, names: set[str], calls: list[int]) -> Iterator[tuple[list[int], TrialCard]]:
    """The trials among `calls` that had a criterion of one of these `names`, with a card that has `draft` in its place.

    The judge is then told all that it was told in the run, such as the criterion's document and the caller's goal.
    """
    by_card = defaultdict(list)
    for call, card_id in Call.objects.filter(pk__in=calls, item__card__isnull=False).values_list("pk", "item__card"):
        by_card[card_id].append(call)
    for version in ScorecardVersion.objects.filter(pk__in=by_card).order_by("pk"):
        card = version.spec
        assert isinstance(card, TrialCard)
        if criterion := next((each for each in card.criteria if each.name in names), None):
            tried = CriterionRubric(**dict(draft), document_name=criterion.document_name, turn=criterion.turn)
            told = {"background": card.background, "script": card.script, "language": card.language}
            yield by_card[version.pk], TrialCard(criteria=[tried], **told)
