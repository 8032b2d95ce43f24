"""Keeping calls' audio."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from evaluations.models import Call, Discard, Recording
from evaluations.services.claiming import claimed
from evaluations.speech.audio import Audio
from scenarios_app.spec.base import BadInput

DISCARDS_AT_ONCE = 200


class StorageAway(BadInput):
    pass


class Kept(NamedTuple):
    """The file is written first and outside any transaction, so that no row ever points at nothing."""

    file: str
    duration_ms: int
    peaks: list[list[int]]

    @property
    def columns(self) -> dict[str, Any]:
        return {**self._asdict(), "message": "", "due_at": None, "token": None}


def save_file(team_id: int, data: bytes, suffix: str) -> str:
    name = uuid.uuid4().hex
    try:
        return default_storage.save(f"{team_id}/{name[:2]}/{name}.{suffix}", ContentFile(data))
    except Exception as error:  # each kind of storage has its own
        raise StorageAway(f"The storage did not take a recording ({type(error).__name__}). Check it.") from error


def keep(team_id: int, audio: Audio) -> Kept:
    return Kept(save_file(team_id, audio.data, "ogg"), audio.duration_ms, audio.peaks)


def discard(files: Iterable[tuple[int, str]]) -> None:
    """Each with its team's id, in the transaction that deletes the rows that name them."""
    now = timezone.now()
    Discard.objects.bulk_create(Discard(team_id=team, file=file, due_at=now) for team, file in files if file)


def remove_discarded() -> None:
    with claimed(Discard.objects.all(), DISCARDS_AT_ONCE) as ours:
        for file in list(ours.values_list("file", flat=True)):
            default_storage.delete(file)
        ours.delete()


def attach(recorded: Iterable[tuple[Call, Kept]]) -> None:
    """For new calls."""
    Recording.objects.bulk_create(Recording(team_id=row.team_id, call=row, **kept.columns) for row, kept in recorded)


def attach_if_missing(row: Call, audio: Audio) -> None:
    if not Recording.objects.filter(call=row).exclude(file="").exists():
        Recording.objects.update_or_create(team_id=row.team_id, call=row, defaults=keep(row.team_id, audio).columns)


def await_fetching(rows: list[Call]) -> None:
    """For calls that have come with an address for their recording, or with a newer one."""
    waiting = {"due_at": timezone.now(), "token": None, "attempts": 0, "message": ""}
    Recording.objects.filter(call__in=rows, file="").update(**waiting)
    new = (Recording(team_id=row.team_id, call=row, **waiting) for row in rows)
    Recording.objects.bulk_create(new, ignore_conflicts=True)


def evidence_changed(rows: Sequence[Call]) -> None:
    """In the transaction that replaces these calls' evidence, which may now show a secret that can still be heard."""
    ours = Recording.objects.filter(call__in=rows, call__kind=Call.Kind.PRODUCTION, team__masks=True)
    ours.exclude(file="").update(awaits_masking=True)
