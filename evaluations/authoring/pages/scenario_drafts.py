"""Draft with a model: the form, the wait for a worker, and the drafts."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect

from evaluations.authoring import agent_drafts
from evaluations.authoring.pages.scenario_files import TeamForm, preview, scenarios_page
from evaluations.jobs import page_tasks
from evaluations.jobs.page_tasks import Progress
from evaluations.models import Agent, Call, PageTask
from evaluations.pages import tasks
from scenarios_app.models import Backend
from scenarios_app.teams import TeamRequest

TITLE = "Draft with a model"
DOING = "The model is writing. This can take a minute or two, and goes on if you leave the page."


class DraftForm(TeamForm):
    agent = forms.ModelChoiceField(
        Agent.objects.all(), empty_label="Choose an agent", help_text="The drafter reads its prompt."
    )
    backend = forms.ModelChoiceField(
        Backend.objects.all(),
        empty_label="Choose a backend",
        help_text="The drafter reads its tools and a few rows of each table.",
    )
    count = forms.IntegerField(label="How many", initial=6, min_value=1, max_value=15)
    focus = forms.CharField(label="What to concentrate on", required=False, max_length=1000, help_text="Optional.")


def draft(request: TeamRequest) -> HttpResponse:
    progress = tasks.named_in(request, "draft")
    if "HX-Request" in request.headers:
        if progress and not progress.has_finished:
            return tasks.started(request, progress.task, DOING)
        return HttpResponse(headers={"HX-Refresh": "true"})
    if progress and request.method == "GET":
        return _task_page(request, progress)
    form = DraftForm(request.team, request.POST or None)
    if form.is_valid():
        data = form.cleaned_data
        asked = data | {"agent": data["agent"].pk, "backend": data["backend"].pk}
        # A backend that was made from a call holds its details, which the drafts may repeat.
        calls = Call.objects.filter(origin__team=request.team, origin__scenario__backend_name=data["backend"].name)
        task = page_tasks.start("draft", request.team, request.user, asked, calls=calls)
        return redirect(f"{request.path}?task={task.pk}")
    failure = tasks.GONE if "task" in request.GET and not form.is_bound else ""
    return scenarios_page(request, "draft", TITLE, form=form, failure=failure, earlier=_not_yet_kept(request))


def _task_page(request: TeamRequest, progress: Progress) -> HttpResponse:
    if drafted := progress.result:
        plan = agent_drafts.plan_drafts(request.team, drafted["rows"], drafted["backend"])
        return preview(request, plan, "Drafted by a model", cost=drafted["cost"], task=progress.task)
    form = DraftForm(request.team)
    form.initial = progress.task.request
    if progress.failure:
        return scenarios_page(request, "draft", TITLE, form=form, failure=progress.failure)
    return scenarios_page(request, "draft", TITLE, form=form, progress=progress, doing=DOING)


def _not_yet_kept(request: TeamRequest) -> PageTask | None:
    last = page_tasks.kept(request.team).filter(kind="draft", user=request.user).last()
    return last if last and not page_tasks.progress_of(last).failure else None
