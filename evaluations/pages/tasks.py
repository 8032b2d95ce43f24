"""Showing a task that a worker does for a page. The page's own route answers for it, so the same role is needed."""

from collections.abc import Callable

from django.http import HttpResponse

from evaluations.jobs import page_tasks
from evaluations.jobs.page_tasks import Progress
from evaluations.models import PageTask
from evaluations.pages.filters import as_id
from evaluations.pages.shared import part
from scenarios_app.teams import TeamRequest

GONE = "That result is no longer kept. Try again."


def named_in(request: TeamRequest, kind: str) -> Progress | None:
    """The task that the address names, if it is the team's and is still kept."""
    task = page_tasks.kept(request.team).filter(kind=kind, pk=as_id(request.GET.get("task") or "0")).first()
    return page_tasks.progress_of(task) if task else None


def note(text: str, *, good: bool) -> HttpResponse:
    return HttpResponse(part("note", good=good, text=text))


def _good_note(progress: Progress) -> HttpResponse:
    return note(progress.result, good=True)


def started(request: TeamRequest, task: PageTask, doing: str) -> HttpResponse:
    """A part of a page that keeps asking this route about the task, until `polled` replaces it with the outcome."""
    progress = page_tasks.progress_of(task)
    return HttpResponse(part("task", progress=progress, doing=doing, poll=f"{request.path}?task={task.pk}"))


def polled(
    request: TeamRequest, kind: str, doing: str, result: Callable[[Progress], HttpResponse] = _good_note
) -> HttpResponse:
    if not (progress := named_in(request, kind)):
        return note(GONE, good=False)
    if not progress.has_finished:
        return started(request, progress.task, doing)
    return note(progress.failure, good=False) if progress.failure else result(progress)
