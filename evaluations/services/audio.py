"""Keeping calls' audio."""

import uuid
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from evaluations.models import Call, Recording
from evaluations.speech.audio import Audio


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
    return default_storage.save(f"{team_id}/{name[:2]}/{name}.{suffix}", ContentFile(data))


def keep(team_id: int, audio: Audio) -> Kept:
    return Kept(save_file(team_id, audio.data, "ogg"), audio.duration_ms, audio.peaks)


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
