"""The job that masks production calls' recordings. Until it has, one cannot be played, and a new one is encrypted."""

import logging
import time
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.audio import extra
from evaluations.audio.silences import Silence, Unplaceable, covered, has_transcript, to_silence
from evaluations.audio.stored import Audio, caller_first
from evaluations.calls import cut_takes
from evaluations.core.call import CallRecord
from evaluations.jobs.claiming import MOST_ATTEMPTS, claimed
from evaluations.jobs.dispatch import stopping
from evaluations.models import Call, CallDocument, Recording
from evaluations.storage.audio_files import discard, keep
from evaluations.storage.privacy import redactor_of
from scenarios_app import vault
from scenarios_app.spec.base import BadInput

logger = logging.getLogger(__name__)
Columns = dict[str, Any]
TURN_SECONDS = 15
TRY_AGAIN_IN = timedelta(minutes=5)
TRANSCRIPT_HOURS = 24
AWAITS_TRANSCRIPT = (
    f"It is waiting for the call's transcript, and is deleted if none comes in {TRANSCRIPT_HOURS} hours."
)
NO_TRANSCRIPT = f"No transcript came in {TRANSCRIPT_HOURS} hours, so there was no telling what it held."
_SETTLED = {"awaits_masking": False, "sealed": b"", "sealed_at": None, "message": "", "due_at": None, "token": None}


def queued() -> Columns:
    """This also takes the recording from a worker that is masking it by older evidence."""
    return {"awaits_masking": True, "due_at": timezone.now(), "token": None, "attempts": 0, "message": ""}


def sealed(audio: Audio) -> Columns:
    held = {"sealed": vault.seal(audio.data), "sealed_at": timezone.now(), "awaits_masking": True, "withheld": False}
    return held | {"file": "", "duration_ms": audio.duration_ms, "peaks": audio.peaks}


def waiting() -> QuerySet[Recording]:
    return Recording.objects.filter(awaits_masking=True)


def holds_no_secret(audio: Audio, record: CallRecord) -> bool:
    return not audio.may_hold_keys and _secrets(record, audio.duration_ms) == []


def is_masked_for(recording: Recording, record: CallRecord) -> bool:
    if recording.awaits_masking or recording.silenced is None:
        return False
    secrets = _secrets(record, recording.duration_ms or 0)
    return secrets is not None and covered(secrets, recording.silences)


def can_be_masked(recording: Recording, record: CallRecord) -> bool:
    return _secrets(record, recording.duration_ms or 0) is not None


def _secrets(record: CallRecord, length_ms: int) -> list[Silence] | None:
    """None where there is no telling."""
    try:
        return to_silence(record, length_ms) if has_transcript(record) else None
    except Unplaceable:
        return None


def mask_recordings() -> None:
    """New recordings go first, since after an upgrade all the stored ones are waiting too."""
    deadline = time.monotonic() + TURN_SECONDS
    for recordings in (waiting().filter(file=""), waiting()):
        while time.monotonic() < deadline and not stopping.is_set() and mask_one(recordings):
            pass


def mask_one(recordings: QuerySet[Recording]) -> bool:
    """Returns whether one was due. Trouble that may pass never costs the recording: it is tried again."""
    with claimed(recordings.filter(awaits_masking=True), 1) as ours:
        if not (row := ours.select_related("team", "call__evidence").first()):
            return False
        try:
            if row.attempts > MOST_ATTEMPTS:
                raise BadInput(f"Masking it was interrupted {MOST_ATTEMPTS} times.")
            store(row, _audio_of(row), ours)
        except (InterfaceError, OperationalError):
            raise
        except Exception as error:
            if not isinstance(error, BadInput):
                logger.exception("Masking the recording of call %s broke", row.call_id)
            why = str(error) if isinstance(error, BadInput) else f"Masking it broke ({type(error).__name__})."
            again = {"due_at": timezone.now() + TRY_AGAIN_IN, "token": None, "attempts": 0}
            ours.update(**again, message=f"{why[:450]} It will be tried again.")
    return True


def store(row: Recording, audio: Audio, ours: QuerySet[Recording]) -> None:
    """Keeps what may be kept of the audio of `row`, which was claimed among `ours` and read with its evidence."""
    record = redactor_of(row.team)(row.call.evidence.record)
    columns = _outcome(row, audio, record)
    before, after = row.file.name or "", columns.get("file", row.file.name or "")
    with transaction.atomic():
        # Whoever changes the evidence or deletes the call holds this lock, so nothing slips in after the check.
        Call.objects.select_for_update(no_key=True).filter(pk=row.call_id).first()
        if not CallDocument.objects.filter(pk=row.call_id, document=row.call.evidence.document).exists():
            ours.filter(pk=row.pk).update(**queued() | ({} if row.awaits_masking else sealed(audio)))
        is_stored = ours.filter(pk=row.pk).update(**columns)
        if before != after:
            discard([(row.team_id, before if is_stored else after)])
        if is_stored and columns.get("withheld"):
            cut_takes.remove_all(row.call)
        elif is_stored and before != after and columns.get("silenced"):
            cut_takes.remove_silenced(row.call, record, columns["silenced"])


def _audio_of(row: Recording) -> Audio:
    if not row.file:
        return Audio(vault.unseal(row.sealed), row.duration_ms or 0, row.peaks, may_hold_keys=True)
    try:
        with row.file.open("rb") as file:
            return Audio(file.read(), row.duration_ms or 0, row.peaks, may_hold_keys=True)
    except FileNotFoundError:
        raise BadInput("Its file is missing. It was removed, or the workers do not share the audio folder.") from None


def _outcome(row: Recording, audio: Audio, record: CallRecord) -> Columns:
    if not row.team.masks:
        return _SETTLED | ({} if row.file else keep(row.team_id, audio).columns)
    try:
        if not has_transcript(record):
            return _held_for_transcript(row, audio)
        return _SETTLED | _masked(row, audio, record)
    except Unplaceable as reason:
        gone: Columns = {"file": "", "peaks": [], "silenced": None, "duration_ms": audio.duration_ms}
        return _SETTLED | gone | {"withheld": True, "message": str(reason)}


def _held_for_transcript(row: Recording, audio: Audio) -> Columns:
    until = (row.sealed_at or timezone.now()) + timedelta(hours=TRANSCRIPT_HOURS)
    if until <= timezone.now():
        raise Unplaceable(NO_TRANSCRIPT)
    return ({} if row.sealed_at else sealed(audio)) | queued() | {"due_at": until, "message": AWAITS_TRANSCRIPT}


def _masked(row: Recording, audio: Audio, record: CallRecord) -> Columns:
    changed, silences = None, to_silence(record, audio.duration_ms)
    if silences or audio.may_hold_keys:
        extra.require()
        from evaluations.audio import helper_processes, masking

        try:
            changed, silences = helper_processes.submit(masking.masked, audio, silences, row.silences).result()
        except BadInput:
            if silences:
                raise Unplaceable("The call holds a masked detail, and the audio's file is damaged.") from None
    if row.file and not changed:
        return {"silenced": silences}
    return keep(row.team_id, caller_first(changed, record) if changed else audio).columns | {"silenced": silences}
