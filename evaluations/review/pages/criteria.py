"""A trial's criteria, as its page shows them, and the way from one to its calibration."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from evaluations.core.results import Grade
from evaluations.grading.trial_card import CriterionRubric, TrialCard
from evaluations.models import Call
from evaluations.review.criteria import metric_for
from evaluations.review.rubric_marks import uncalibrated_among
from scenarios_app.admin.base import url_of
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest


def panel(call: Call, grade: Grade | None) -> dict[str, Any]:
    """For calls/criteria.html. Each criterion comes with whether it is calibrated."""
    if not (grade and grade.criteria and (card := _card_of(call))):
        return {}
    uncalibrated = uncalibrated_among(call.team, list(zip(card.criteria, grade.criteria, strict=True)))
    return {
        "criteria": [(criterion, criterion.name not in uncalibrated) for criterion in grade.criteria],
        "documents": list(card.background.documents.items()),
    }


def calibrate_criterion(request: TeamRequest, pk: int) -> HttpResponse:
    call = get_object_or_404(Call, team=request.team, pk=pk)
    try:
        metric, version = metric_for(request.team, _chosen(call, request.POST.get("criterion", "")), request.user)
    except BadInput as error:
        messages.error(request, str(error))
        return redirect(url_of(call))
    asked = "" if version == metric.current else f"?version={version.number}"
    return redirect(url_of(metric, "calibration") + asked)


def _chosen(call: Call, position: str) -> CriterionRubric:
    card = _card_of(call)
    for number, criterion in enumerate(card.criteria if card else ()):
        if str(number) == position:
            return criterion
    raise BadInput("This call has no such criterion.")


def _card_of(call: Call) -> TrialCard | None:
    card = call.item.card.spec if call.item and call.item.card else None
    return card if isinstance(card, TrialCard) else None
