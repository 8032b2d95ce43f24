"""Storing the scenario that a call makes, with the caller's own voice where that gives nothing away."""

from django.db import transaction

from evaluations.audio import extra
from evaluations.authoring import takes
from evaluations.authoring.authoring import Author
from evaluations.calls import cut_takes
from evaluations.grading.from_call.drafting import draft_from_call
from evaluations.models import Call, Origin, Recording
from scenarios_app import publishing
from scenarios_app.models import Backend, Scenario
from scenarios_app.spec.base import BadInput

MARGIN_MS = 150
MOST_TAKES = 20
NOT_MASKED_YET = "The caller's audio was not taken, since the recording is waiting to be masked."


def scenario_from(author: Author, call: Call) -> tuple[Scenario, list[str]]:
    """A call makes one scenario, so asking again gives the same."""
    with transaction.atomic():
        Call.objects.select_for_update(no_key=True).get(pk=call.pk)
        if known := Origin.objects.filter(call=call).first():
            return known.scenario, []
        settings = {"language": call.agent.language, "today": f"{call.started_at.astimezone(author.team.zone).date()}"}
        made = draft_from_call(
            call.evidence.record, f"From call {call.pk}", f"call_{call.pk}", _failed_metrics(call), settings
        )
        note = f"Made from call {call.pk}"
        publishing.publish(Backend(team=author.team), made.backend, author.user, note=note)
        scenario = publishing.publish(Scenario(team=author.team, is_draft=True), made.scenario, author.user, note=note)
        Origin.objects.create(team=author.team, scenario=scenario, call=call)
    recording = Recording.objects.filter(call=call).first()
    if recording and recording.awaits_masking:
        return scenario, [*made.notes, NOT_MASKED_YET]
    return scenario, made.notes + (
        [_add_takes(scenario, recording, made.spans)] if recording and recording.file else []
    )


def _failed_metrics(call: Call) -> list[object]:
    grading = call.gradings.filter(current=True).first()
    if not (grading and grading.scorecard and (groups := grading.grade.scorecard)):
        return []
    slots = grading.scorecard.spec.slots()
    return [metric for (group, n), metric in slots if group == "agent" and groups[group].metrics[n].outcome == "failed"]


def _add_takes(scenario: Scenario, recording: Recording, spans: dict[str, tuple[int, int]]) -> str:
    assert scenario.current
    try:
        extra.require()
        from evaluations.audio import files, sound

        with recording.file.open() as file:
            channels = files.decode(file)
    except (BadInput, OSError) as error:
        return f"The caller's audio was not taken. {error}"
    if channels.shape[1] != 2:
        return "The caller's audio was not taken, since the recording has both sides on one channel."
    added = 0
    for line, (start, end) in list(cut_takes.audible(spans, recording.silences).items())[:MOST_TAKES]:
        piece = channels[max(start - MARGIN_MS, 0) * sound.A_MS : (end + MARGIN_MS) * sound.A_MS, :1]
        try:
            added += takes.add(scenario.current, line, "The caller", scenario.origin.take_name, files.lossless(piece))[
                1
            ]
        except BadInput:  # it does not sound like its words, so it is better left out
            continue
    if not Recording.objects.filter(pk=recording.pk, file=recording.file.name, awaits_masking=False).exists():
        cut_takes.remove_all(recording.call)  # more of it turned out to be secret while these were being cut
        return NOT_MASKED_YET
    turns = len(scenario.current.spec.input.turns)
    return f"{added} of {turns} turns have the caller's own audio. A turn with a masked detail has none."
