"""A scenario's Recordings page: people saying its lines, uploaded or recorded in the browser."""

import hashlib
from typing import NamedTuple

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from evaluations.audio import extra
from evaluations.authoring import takes
from evaluations.calls import cut_takes
from evaluations.jobs import page_tasks
from evaluations.jobs.page_tasks import Progress
from evaluations.models import Take
from evaluations.pages import audio
from scenarios_app.admin.base import page, url_of
from scenarios_app.models import Scenario
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count, some_named
from scenarios_app.teams import TeamRequest

MOST_LINES = 200


class Listed(NamedTuple):
    take: Take
    mismatch: str | None


class Line(NamedTuple):
    key: str
    text: str
    is_turn: bool
    takes: list[Listed]
    tasks: list[Progress]


def _lines(scenario: Scenario) -> dict[str, tuple[str, bool]]:
    """By a digest, so that a page left open cannot attach a recording to a line that has since been edited."""
    assert scenario.current
    return {
        hashlib.sha256(line.encode()).hexdigest()[:16]: (line, line in variant.input.spoken_turns)
        for variant in scenario.current.spec.variants
        for line in variant.input.lines
    }


def _tasks_by_line(scenario: Scenario) -> dict[str | None, list[Progress]]:
    """Cutting a call's recording into takes is for no single line."""
    by_line: dict[str | None, list[Progress]] = {}
    for task in page_tasks.kept(scenario.team).filter(scenario=scenario):
        by_line.setdefault(task.request.get("line"), []).append(page_tasks.progress_of(task))
    return by_line


def _any_unfinished(tasks: list[Progress]) -> bool:
    return any(not progress.has_finished for progress in tasks)


def _back(pk: int, place: str = "") -> HttpResponse:
    return redirect(reverse("admin:scenarios_app_scenario_recordings", args=[pk]) + place)


def recordings(request: TeamRequest, pk: int) -> HttpResponse:
    scenario = get_object_or_404(Scenario, team=request.team, pk=pk)
    assert scenario.current
    tasks = _tasks_by_line(scenario)  # before the takes, so that a finished task's take is never missing
    is_busy = any(map(_any_unfinished, tasks.values()))
    by_line: dict[str, list[Listed]] = {}
    for take in Take.objects.filter(scenario=scenario):
        mismatch = takes.mismatch(take.words, take.line, scenario.current.spec.variants)
        by_line.setdefault(take.line, []).append(Listed(take, mismatch))
    lines = [
        Line(key, text, is_turn, by_line.pop(text, []), tasks.pop(text, []))
        for key, (text, is_turn) in _lines(scenario).items()
    ]
    other_tasks = [progress for of_line in tasks.values() for progress in of_line]
    changing = [line for line in lines[:MOST_LINES] if _any_unfinished([*line.tasks, *other_tasks])]
    return page(
        request,
        "authoring/scenarios/recordings",
        "Recordings",
        [("Scenarios", reverse("admin:scenarios_app_scenario_changelist")), (scenario.name, url_of(scenario))],
        scenario=scenario,
        lines=lines[:MOST_LINES],
        hidden=max(len(lines) - MOST_LINES, 0),
        unrecorded=sum(line.is_turn and all(each.mismatch for each in line.takes) for line in lines),
        is_busy=is_busy,
        changing_lists=[f"#takes-{line.key}" for line in changing],
        other_tasks=other_tasks,
        stale=list(by_line.items()),
        missing_extra=None if extra.is_installed() else extra.MISSING,
        speaker=request.session.get("speaker", ""),
    )


def add_takes(request: TeamRequest, pk: int) -> HttpResponse:
    scenario, files = get_object_or_404(Scenario, team=request.team, pk=pk), request.FILES.getlist("files")
    key = request.POST.get("line", "")
    line = _lines(scenario).get(key)
    speaker = request.session["speaker"] = request.POST.get("speaker", "").strip()[:100]
    if not (line and files):
        messages.error(request, "Choose a file." if line else "That line has been edited. Record it as it is now.")
        return _back(pk)
    for earlier in _tasks_by_line(scenario).get(line[0], []):
        if earlier.has_finished:
            earlier.task.delete()
    place = f"#line-{key}"
    for file in files:
        try:
            takes.check_size(file.size or 0)
        except BadInput as error:
            messages.error(request, f"{file.name}: {error}")
            place = ""  # the message is at the top of the page
            continue
        asked = {"line": line[0], "speaker": speaker, "name": file.name or "", "listened": "listened" in request.POST}
        page_tasks.start("uploaded_take", request.team, request.user, asked, attachment=file.read(), scenario=scenario)
    request.audit_note = some_named([file.name or "" for file in files])
    return _back(pk, place)


def move_takes(request: TeamRequest, pk: int, take: int) -> HttpResponse:
    """After a small edit, a line's recordings may still be right for it."""
    one = get_object_or_404(Take, team=request.team, scenario=pk, pk=take)
    assert one.scenario.current
    try:
        if not (line := _lines(one.scenario).get(request.POST.get("line", ""))):
            raise BadInput("Nothing was moved, because that line has been edited. Choose it again.")
        moved = takes.move(one, line[0], one.scenario.current.spec)
        messages.success(request, f"Moved {count(moved, 'recording')}.")
    except BadInput as error:
        messages.error(request, str(error))
    return _back(pk)


def remove_take(request: TeamRequest, pk: int, take: int) -> HttpResponse:
    takes.remove(get_object_or_404(Take, team=request.team, scenario=pk, pk=take))
    return _back(pk)


def play_take(request: TeamRequest, pk: int, take: int) -> HttpResponseBase:
    row = get_object_or_404(Take, team=request.team, scenario=pk, pk=take)
    if cut_takes.awaits_masking(row):
        raise Http404
    return audio.serve(request, row.file, f"take-{take}")
