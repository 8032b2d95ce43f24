"""Keeping calls' audio. What may hold a secret reaches the storage only through `silencing`."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from evaluations.audio.stored import Audio
from evaluations.calls import silencing
from evaluations.models import Call, CallDocument, Recording
from evaluations.storage.audio_files import Kept, keep

HAS_AUDIO = ~Q(file="") | Q(awaits_masking=True)


def attach(recorded: Iterable[tuple[Call, Kept]]) -> None:
    """For new trials."""
    Recording.objects.bulk_create(Recording(team_id=row.team_id, call=row, **kept.columns) for row, kept in recorded)


def attach_if_missing(row: Call, audio: Audio) -> None:
    """Masking is slow, so it follows the transaction. Should that be cut short, a worker finds it waiting."""
    its_own = Recording.objects.filter(call=row)
    if its_own.filter(HAS_AUDIO).exists():
        return
    if not row.team.masks:
        columns = keep(row.team_id, audio).columns | {"withheld": False}
    elif silencing.holds_no_secret(audio, CallDocument.objects.get(call=row).record):
        columns = keep(row.team_id, audio).columns | {"withheld": False, "silenced": []}
    else:
        columns = silencing.sealed(audio) | silencing.queued()
        transaction.on_commit(lambda: silencing.mask_one(its_own), robust=True)
    Recording.objects.update_or_create(team_id=row.team_id, call=row, defaults=columns)


def await_fetching(rows: list[Call]) -> None:
    """For calls whose platform holds a recording, or that have come with an address for one, or a newer one."""
    waiting = {"due_at": timezone.now(), "token": None, "attempts": 0, "message": "", "withheld": False}
    Recording.objects.filter(call__in=rows).exclude(HAS_AUDIO).update(**waiting)
    new = (Recording(team_id=row.team_id, call=row, **waiting) for row in rows)
    Recording.objects.bulk_create(new, ignore_conflicts=True)


def evidence_changed(rows: Sequence[Call]) -> None:
    """In the transaction that replaces these calls' evidence, which may now show a secret that can still be heard."""
    ours = Recording.objects.filter(call__in=rows, call__kind=Call.Kind.PRODUCTION)
    ours = ours.filter(Q(team__masks=True) | Q(awaits_masking=True))
    to_mask, to_fetch = [], []
    for recording in (
        ours.filter(HAS_AUDIO | Q(withheld=True)).select_related("call__evidence").defer("sealed", "peaks")
    ):
        record = recording.call.evidence.record
        if not recording.withheld:
            if not silencing.is_masked_for(recording, record):
                to_mask.append(recording.pk)
        elif record.recording_url and silencing.can_be_masked(recording, record):
            to_fetch.append(recording.call)
    if to_mask:
        Recording.objects.filter(pk__in=to_mask).update(**silencing.queued())
    if to_fetch:
        await_fetching(to_fetch)
