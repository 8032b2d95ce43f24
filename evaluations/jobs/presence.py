"""Which workers and schedulers are running."""

import os
import socket
import uuid
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from evaluations.models import Process

REPORT_SECONDS = 4
TAKEN_FOR_DEAD = timedelta(seconds=30)
_THIS = uuid.uuid4()


def report(role: str, doing: list[str]) -> None:
    now = timezone.now()
    if not Process.objects.filter(pk=_THIS).update(seen_at=now, doing=doing):
        Process.objects.filter(seen_at__lt=now - TAKEN_FOR_DEAD).delete()
        name = f"{socket.gethostname()}, process {os.getpid()}"
        Process.objects.create(pk=_THIS, role=role, name=name, doing=doing, seen_at=now)


def leave() -> None:
    Process.objects.filter(pk=_THIS).delete()


def living() -> QuerySet[Process]:
    return Process.objects.filter(seen_at__gte=timezone.now() - TAKEN_FOR_DEAD)


def has_a_worker() -> bool:
    return living().filter(role=Process.Role.WORKER).exists()
