"""A rubric's calibration, its blind labelling and its workbench."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from evaluations.calls.layout import timeline_entries
from evaluations.calls.player import player
from evaluations.core.agreement import ENOUGH_LABELS
from evaluations.core.rubric import Rubric
from evaluations.models import Agent, Call, Experiment, Metric, Recording
from evaluations.pages import shown_calls
from evaluations.pages.filters import as_id
from evaluations.review import judge_comparison, labelling, rubric_marks
from evaluations.review.calibration import Calibration
from evaluations.scoring import renaming
from evaluations.scoring.pages.metric_form import MetricForm
from scenarios_app import publishing
from scenarios_app.admin.base import page, url_of
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import DOCUMENT_LIMIT
from scenarios_app.spec.wording import count
from scenarios_app.teams import TeamRequest

LISTED = 50


def _of(request: TeamRequest, pk: int) -> Calibration:
    metric = get_object_or_404(Metric, team=request.team, pk=pk)
    asked = request.GET.get("version")
    version = get_object_or_404(metric.versions, number=as_id(asked)) if asked else metric.current
    if not version or not isinstance(version.spec, Rubric):
        raise Http404
    return Calibration(version)


def _page(request: TeamRequest, of: Calibration, tab: str, **context: Any) -> HttpResponse:
    metric, crumbs = of.version.owner, [("Metrics", reverse("admin:evaluations_metric_changelist"))]
    names = dict(zip(of.marks, of.marks if of.rubric.rubric else ("Fail", "Pass"), strict=True))
    shared = {"of": of, "document": metric, "tab": tab, "names": names, "enough": ENOUGH_LABELS}
    return page(request, f"review/{tab}", metric.name, crumbs, **shared, **context)


def calibration(request: TeamRequest, pk: int) -> HttpResponse:
    of = _of(request, pk)
    return _page(
        request,
        of,
        "calibration",
        matrix=list(zip(of.marks, of.agreement.matrix, strict=True)),
        disagreements=of.disagreements[:LISTED],
        versions=of.version.owner.versions.order_by("-number").values_list("number", flat=True),
        reviewers=of.labels.values_list("reviewer", "is_imported").distinct().order_by("reviewer")[:LISTED],
        corrected=of.corrected,
    )


def draw_sample(request: TeamRequest, pk: int) -> HttpResponse:
    of = _of(request, pk)
    try:
        labelling.draw(of)
    except BadInput as error:
        messages.error(request, str(error))
        return redirect(url_of(of.version.owner, "calibration"))
    return redirect(url_of(of.version.owner, "label"))


def import_labels(request: TeamRequest, pk: int) -> HttpResponse:
    of = _of(request, pk)
    try:
        if not (file := request.FILES.get("file")):
            raise BadInput("Choose a file.")
        added = labelling.import_labels(
            of, file.read(DOCUMENT_LIMIT + 1), file.name or "a file", request.user.get_username()
        )
        messages.success(request, f"Imported {count(added, 'label')}.")
    except BadInput as error:
        messages.error(request, f"Nothing was imported. {error}")
    return redirect(url_of(of.version.owner, "calibration"))


def label(request: TeamRequest, pk: int) -> HttpResponse:
    """Nothing of any grading reaches this page."""
    of, reviewer = _of(request, pk), request.user.get_username()
    if request.method == "POST":
        labelled = get_object_or_404(Call, team=request.team, pk=as_id(request.POST.get("call") or "0"))
        marks = {"unsure": None, **{str(mark): mark for mark in of.marks}}
        if request.POST.get("mark") in marks:
            labelling.save_labels(of, {(labelled.pk, reviewer): marks[request.POST["mark"]]})
        return redirect(request.path)
    own = of.labels.filter(reviewer=reviewer)
    last = own.order_by("pk").last()
    if not (call := last.call if last and "back" in request.GET else labelling.next_call(of, reviewer)):
        return _page(request, of, "label", done=own.count())
    record, recording = call.evidence.record, Recording.objects.filter(call=call).first()
    return _page(
        request,
        of,
        "label",
        call=call,
        entries=timeline_entries(record, None),
        recording=recording,
        player=recording and recording.is_playable and player(recording, record, None),
        levels=[text for _, text in of.rubric.rubric or ()],
        done=own.count(),
    )


def workbench(request: TeamRequest, pk: int) -> HttpResponse:
    of = _of(request, pk)
    metric = of.version.owner
    tries = Experiment.objects.filter(version__owner=metric).select_related("regrade", "version")
    shown = get_object_or_404(tries, pk=as_id(request.GET["try"])) if "try" in request.GET else None
    sides = [get_object_or_404(tries, pk=as_id(each)) for each in request.GET.getlist("compare")[:2]]
    agents = Agent.objects.filter(entries__metric=metric).distinct()
    form, plan = (
        MetricForm("judge", Rubric, request.POST.copy() or None, shown.spec if shown else of.rubric, None),
        None,
    )
    company = agents.filter(pk=as_id(request.POST.get("company") or "0")).first() if request.POST else agents.first()
    if form.is_valid() and isinstance(form.spec, Rubric):
        try:
            if "run" in request.POST:
                counted = shown_calls.unpack(request.POST.get("counted", ""))
                calls = counted.call_ids if counted else list(of.settled)
                started = labelling.experiment(of, form.spec, company, calls, request.user)
                return redirect(f"{request.path}?try={started.pk}")
            plan = labelling.plan_experiment(of, form.spec, company, list(of.settled))
        except BadInput as error:
            form.report(error)
    return _page(
        request,
        of,
        "workbench",
        form=form,
        plan=plan,
        counted=shown_calls.pack(of.settled),
        agents=agents,
        company=company,
        judges=judge_comparison.judges_for(of),
        compared=len(sides) == 2 and judge_comparison.compare(of, *sides),
        tries=tries[:10],
        shown=shown,
        trial=shown and Calibration(shown.version).against(shown),
        is_reworded=shown
        and (rubric_marks.wording_of(shown.spec), shown.spec.model)
        != (rubric_marks.wording_of(of.rubric), of.rubric.model),
    )


def compare_judges(request: TeamRequest, pk: int) -> HttpResponse:
    of = _of(request, pk)
    workbench_url = url_of(of.version.owner, "workbench")
    try:
        first, second = judge_comparison.start(of, request.POST.getlist("judge"), request.user)
    except BadInput as error:
        messages.error(request, str(error))
        return redirect(workbench_url)
    return redirect(f"{workbench_url}?compare={first.pk}&compare={second.pk}")


def publish_experiment(request: TeamRequest, pk: int) -> HttpResponse:
    metric = _of(request, pk).version.owner
    if tried := Experiment.objects.filter(version__owner=metric, pk=as_id(request.POST.get("try") or "0")).first():
        try:
            renaming.publish_metric(
                metric, tried.spec, request.user, note="From the workbench", base=tried.version.number
            )
            messages.success(request, "Published. New calls are judged with it, and earlier results stay.")
        except publishing.Conflict:
            messages.error(request, "The rubric has been saved since this was tried. Run it again, then publish.")
        except BadInput as error:
            messages.error(request, str(error))
    return redirect(url_of(metric, "calibration"))
