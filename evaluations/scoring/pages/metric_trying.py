"""Try this metric: a worker grades a few recent calls with what is typed in the editor."""

from django.http import Http404, HttpResponse
from django.utils.datastructures import MultiValueDict

from evaluations.checks.catalogue import metric_classes
from evaluations.core.cost import total
from evaluations.core.results import Grade
from evaluations.grading.scorecard import GROUPS
from evaluations.jobs import page_tasks
from evaluations.jobs.page_tasks import Progress
from evaluations.models import Call, Metric, PageTask
from evaluations.pages import tasks
from evaluations.pages.filters import as_id
from evaluations.pages.shared import part
from evaluations.scoring.pages.metric_form import MetricForm
from scenarios_app.teams import TeamRequest

CALLS_TRIED = 5
NEWEST_FIRST = ("-started_at", "-pk")
DOING = "Trying it on the latest calls…"


def try_metric(request: TeamRequest, kind: str) -> HttpResponse:
    if kind not in metric_classes():
        raise Http404
    if request.method == "GET":
        return tasks.polled(request, "metric_try", DOING, _results)
    data = request.POST.copy()
    data["name"] = data.get("name") or "This metric"
    if not (form := MetricForm(kind, metric_classes()[kind], data, None, None)).is_valid():
        faults = " ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors)
        return tasks.note(faults or form.non_field_errors().as_text(), good=False)
    saved = Metric.objects.filter(team=request.team, pk=as_id(request.GET.get("metric", "0"))).first()
    group, calls = request.GET.get("group", ""), _latest_calls(request, saved)
    asked = {
        "metric": form.spec.document() | {"kind": kind},
        "library_name": saved.name if saved else form.spec.name,
        "group": group if group in GROUPS else "",
        "calls": [call.pk for call in calls],
        "saved_as": saved.pk if saved else None,
        "typed": {name: request.POST.getlist(name) for name in form.fields if name in request.POST},
    }
    task = page_tasks.start("metric_try", request.team, request.user, asked, calls=calls)
    response = tasks.started(request, task, DOING)
    response["X-Task"] = task.pk
    return response


def before_reload(request: TeamRequest, metric: Metric, kind: str) -> PageTask | None:
    """The try that this editor had made, which holds what was typed there."""
    if request.method != "GET" or not (progress := tasks.named_in(request, "metric_try")):
        return None
    asked = progress.task.request
    return progress.task if (asked["saved_as"], asked["metric"]["kind"]) == (metric.pk, kind) else None


def typed_for(task: PageTask) -> MultiValueDict[str, str]:
    return MultiValueDict(task.request["typed"])


def _latest_calls(request: TeamRequest, saved: Metric | None) -> list[Call]:
    calls = Call.objects.filter(team=request.team).order_by(*NEWEST_FIRST)
    users = list(saved.entries.values_list("agent", flat=True)) if saved else []
    own = calls.filter(agent__in=[as_id(request.GET["agent"])] if "agent" in request.GET else users)
    choices = (list(rows.filter(kind=each)[:CALLS_TRIED]) for rows in (own, calls) for each in Call.Kind)
    return next(filter(None, choices), [])


def _results(progress: Progress) -> HttpResponse:
    calls = progress.task.calls.order_by(*NEWEST_FIRST)
    tried = [(call, Grade.model_validate(progress.result[str(call.pk)])) for call in calls]
    results = [
        (call, metric, name, result.minimum_score)
        for call, grade in tried
        for name, result in (grade.scorecard or {}).items()
        for metric in result.metrics
    ]
    return HttpResponse(part("tried", results=results, usd=total([grade.judge_usd for _, grade in tried])))
