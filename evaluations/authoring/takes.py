"""People's recordings of a scenario's lines, for the Walk stage."""

import hashlib
from collections.abc import Iterable
from functools import partial
from pathlib import PurePath

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction

from evaluations.audio import extra
from evaluations.language.line_values import differences, is_word_for_word
from evaluations.models import PageTask, Take
from evaluations.models.fields import storable
from evaluations.simulation import plan
from evaluations.storage.audio_files import discard, save_file
from scenarios_app.models import ScenarioVersion
from scenarios_app.spec import scenario as spec
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import MEGABYTE
from scenarios_app.spec.wording import listed, quoted

TAKE_LIMIT = 50 * MEGABYTE
IF_MISHEARD = "If it was misheard, add it on the scenario's Recordings page with “I have listened” ticked."


def check_size(size: int) -> None:
    if size > TAKE_LIMIT:
        raise BadInput(f"The file is over the limit of {TAKE_LIMIT // MEGABYTE} MB. Shorten it, or save it as MP3.")


def add_upload(task: PageTask) -> str:
    """Returns what the page should say. A new take needs no words, since it is in the list."""
    assert task.scenario
    assert task.scenario.current
    line, speaker, name, listened = (task.request[key] for key in ("line", "speaker", "name", "listened"))
    _, is_new = add(task.scenario.current, line, speaker, name, task.attachment, vouched_for=listened)
    if is_new:
        return ""
    return f"{name} was there already, and now counts as the line." if listened else f"{name} was there already."


def add(
    version: ScenarioVersion, line: str, speaker: str, name: str, data: bytes, *, vouched_for: bool = False
) -> tuple[Take, bool]:
    """Also returns whether it is new: the same file for the same line is kept once."""
    extra.require()
    from evaluations.audio import helper_processes, utterances

    check_size(len(data))
    identity = {
        "team_id": version.team_id,
        "scenario": version.owner,
        "line": line,
        "digest": hashlib.sha256(data).hexdigest(),
    }
    if known := Take.objects.filter(**identity).first():
        known.vouched_for |= vouched_for
        _check(known, version)
        known.save(update_fields=["vouched_for"])
        return known, False
    stored, duration_ms, heard = helper_processes.submit(
        utterances.checked_take, data, line, version.spec.language
    ).result()
    names = {"speaker": storable(speaker or PurePath(name).stem, 100), "uploaded_as": storable(name, 200)}
    take = Take(**identity, **names, duration_ms=duration_ms, heard=heard, vouched_for=vouched_for)
    _check(take, version)
    take.file = save_file(version.team_id, stored, "flac")
    try:
        take.save()
    except IntegrityError:
        discard([(take.team_id, take.file.name or "")])
        raise BadInput("The scenario was deleted while the recording was being checked.") from None
    return take, True


def _check(take: Take, version: ScenarioVersion) -> None:
    if why := mismatch(take.words, take.line, version.spec.variants):
        raise BadInput(f"{why} {IF_MISHEARD}")


def mismatch(words: str, line: str, variants: Iterable[spec.Scenario]) -> str | None:
    """Why a recording of `words` cannot stand for `line`. The agent would be blamed for acting on what it heard."""
    saying = [variant for variant in variants if line and line in variant.input.lines]
    if not saying:
        return None
    calls = (call for variant in saying for call in variant.expectations.tools_required)
    expected = sorted({value for call in calls for value in call.args.values() if isinstance(value, str)})
    if differing := differences(line, words, saying[0].language, expected):
        return f"It differs from the line in {listed(differing)}. It sounds like {quoted(words, 300)}"
    return None


def move(take: Take, line: str, scenario: spec.Scenario) -> int:
    """With the other takes of its line. Returns how many were moved."""
    together = Take.objects.filter(scenario=take.scenario_id, line=take.line)
    for each in together:
        if why := mismatch(each.words, line, scenario.variants):
            raise BadInput(f"Nothing was moved, because the recording by {each.speaker} says something else. {why}")
    return together.update(line=line)


@transaction.atomic
def remove(take: Take) -> None:
    discard([(take.team_id, take.file.name or "")])
    take.delete()


def chosen_for(variant: spec.Scenario, takes: Iterable[Take]) -> list[Take]:
    """Every turn needs one. An answer to a question that has none is spoken by a synthetic voice."""
    chosen, mismatches = [], {}
    for take in (take for take in takes if take.line in variant.input.lines):
        if why := mismatch(take.words, take.line, [variant]):
            mismatches[take.line] = why
        else:
            chosen.append(take)
    recorded = {take.line for take in chosen}
    if not variant.input.spoken_turns:
        raise BadInput("Walk plays recordings of the caller's turns, and this scenario has no turns.", variant.id)
    for line in (line for line in variant.input.spoken_turns if line not in recorded):
        which = f"the turn {quoted(line)}" if line else "it"
        mend = "Add one on the scenario's Recordings page, or name one in its file."
        if why := mismatches.get(line):
            raise BadInput(f"The recording of {which} says something else. {why} {mend}", variant.id)
        raise BadInput(f"Nobody has recorded {which}, so it cannot be walked. {mend}", variant.id)
    return chosen


def playable(take: Take, language: str) -> plan.PlayableTake:
    other_words = "" if is_word_for_word(take.line, take.words, language) else take.words
    speaker = f"{take.speaker} ({take.uploaded_as})"
    return plan.PlayableTake(take.line, speaker, partial(_read, take.file.name or ""), other_words)


def _read(name: str) -> bytes:
    try:
        with default_storage.open(name) as file:
            return file.read()
    except FileNotFoundError:
        raise BadInput(
            "A recording's file is missing. It was removed, or the workers do not share the audio folder."
        ) from None
