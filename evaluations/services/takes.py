"""People's recordings of a scenario's lines, for the Walk stage."""

import hashlib
from collections.abc import Iterable
from functools import partial
from pathlib import PurePath

from django.core.files.storage import default_storage
from django.db import transaction

from evaluations.models import Take
from evaluations.models.fields import storable
from evaluations.services.audio_files import discard, save_file
from evaluations.simulation import plan
from evaluations.speech import extra
from scenarios_app.models import ScenarioVersion
from scenarios_app.spec import scenario as spec
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import MEGABYTE
from scenarios_app.spec.wording import quoted

TAKE_LIMIT = 50 * MEGABYTE


def add(version: ScenarioVersion, line: str, speaker: str, name: str, data: bytes) -> tuple[Take, bool]:
    """Also returns whether it is new: the same file for the same line is kept once."""
    extra.require()
    from evaluations.speech import studio, utterances

    if len(data) > TAKE_LIMIT:
        raise BadInput(f"The file is over the limit of {TAKE_LIMIT // MEGABYTE} MB. Shorten it, or save it as MP3.")
    identity = {
        "team_id": version.team_id,
        "scenario": version.owner,
        "line": line,
        "digest": hashlib.sha256(data).hexdigest(),
    }
    if known := Take.objects.filter(**identity).first():
        return known, False
    stored, duration_ms, heard = studio.submit(utterances.checked_take, data, line, version.spec.language).result()
    names = {"speaker": storable(speaker or PurePath(name).stem, 100), "uploaded_as": storable(name, 200)}
    file = save_file(version.team_id, stored, "flac")
    return Take.objects.create(**identity, **names, file=file, duration_ms=duration_ms, heard=heard), True


def move(take: Take, line: str) -> None:
    """With the other takes of its line."""
    Take.objects.filter(scenario=take.scenario_id, line=take.line).update(line=line)


@transaction.atomic
def remove(take: Take) -> None:
    discard([(take.team_id, take.file.name or "")])
    take.delete()


def chosen_for(variant: spec.Scenario, takes: Iterable[Take]) -> list[Take]:
    """Every turn needs one. An answer to a question that has none is spoken by a synthetic voice."""
    chosen = [take for take in takes if take.line in variant.input.lines]
    recorded = {take.line for take in chosen}
    if not variant.input.spoken_turns:
        raise BadInput("Walk plays recordings of the caller's turns, and this scenario has no turns.", variant.id)
    for line in (line for line in variant.input.spoken_turns if line not in recorded):
        which = f"the turn {quoted(line)}" if line else "it"
        mend = "Add one on the scenario's Recordings page, or name one in its file."
        raise BadInput(f"Nobody has recorded {which}, so it cannot be walked. {mend}", variant.id)
    return chosen


def playable(take: Take) -> plan.Take:
    return plan.Take(take.line, f"{take.speaker} ({take.uploaded_as})", partial(_read, take.file.name or ""))


def _read(name: str) -> bytes:
    try:
        with default_storage.open(name) as file:
            return file.read()
    except FileNotFoundError:
        raise BadInput(
            "A recording's file is missing. It was removed, or the workers do not share the audio folder."
        ) from None
