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
from evaluations.models import Take
from evaluations.pages import audio
from scenarios_app.admin.base import page, url_of
from scenarios_app.models import Scenario
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count
from scenarios_app.teams import TeamRequest

MOST_LINES = 200


class Listed(NamedTuple):
    take: Take
    mismatch: str | None


def _lines(scenario: Scenario) -> dict[str, tuple[str, bool]]:
    """By a digest, so that a page left open cannot attach a recording to a line that has since been edited."""
    assert scenario.current
    return {
        hashlib.sha256(line.encode()).hexdigest()[:16]: (line, line in variant.input.spoken_turns)
        for variant in scenario.current.spec.variants
        for line in variant.input.lines
    }


def _back(pk: int) -> HttpResponse:
    return redirect(reverse("admin:scenarios_app_scenario_recordings", args=[pk]))


def recordings(request: TeamRequest, pk: int) -> HttpResponse:
    scenario = get_object_or_404(Scenario, team=request.team, pk=pk)
    assert scenario.current
    by_line: dict[str, list[Listed]] = {}
    for take in Take.objects.filter(scenario=scenario):
        mismatch = takes.mismatch(take.words, take.line, scenario.current.spec.variants)
        by_line.setdefault(take.line, []).append(Listed(take, mismatch))
    lines = [(key, line, is_turn, by_line.pop(line, [])) for key, (line, is_turn) in _lines(scenario).items()]
    return page(
        request,
        "authoring/scenarios/recordings",
        "Recordings",
        [("Scenarios", reverse("admin:scenarios_app_scenario_changelist")), (scenario.name, url_of(scenario))],
        scenario=scenario,
        lines=lines[:MOST_LINES],
        hidden=max(len(lines) - MOST_LINES, 0),
        unrecorded=sum(is_turn and all(each.mismatch for each in its_takes) for _, _, is_turn, its_takes in lines),
        stale=list(by_line.items()),
        missing_extra=None if extra.is_installed() else extra.MISSING,
        speaker=request.session.get("speaker", ""),
    )


def add_takes(request: TeamRequest, pk: int) -> HttpResponse:
    scenario, files = get_object_or_404(Scenario, team=request.team, pk=pk), request.FILES.getlist("files")
    line, added = _lines(scenario).get(request.POST.get("line", "")), 0
    speaker = request.session["speaker"] = request.POST.get("speaker", "").strip()[:100]
    if not (line and files):
        messages.error(request, "Choose a file." if line else "That line has been edited. Record it as it is now.")
    for file in files if line else ():
        try:
            assert line
            assert scenario.current
            data, vouched_for = file.read(takes.TAKE_LIMIT + 1), "listened" in request.POST
            if takes.add(scenario.current, line[0], speaker, file.name or "", data, vouched_for=vouched_for)[1]:
                added += 1
            elif vouched_for:
                messages.info(request, f"{file.name} was there already, and now counts as the line.")
            else:
                messages.info(request, f"{file.name} was there already.")
        except BadInput as error:
            messages.error(request, f"{file.name}: {error}")
    if added:
        messages.success(request, f"Added {count(added, 'recording')}.")
    return _back(pk)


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
