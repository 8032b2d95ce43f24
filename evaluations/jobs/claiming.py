"""Claiming waiting rows under a lease that is renewed for as long as the work goes on."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

logger = logging.getLogger(__name__)
LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 5


def due(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.filter(due_at__lte=timezone.now())


@contextmanager
def claimed(rows: QuerySet[Any], most: int) -> Iterator[QuerySet[Any]]:
    """Yields a query for the rows that are still ours. Lock it when storing results: a row may have been taken over."""
    token = uuid.uuid4()
    everything = rows.model.objects
    with transaction.atomic():
        free = due(rows).order_by("due_at").select_for_update(skip_locked=True, of=["self"], no_key=True)
        ids = list(free.values_list("pk", flat=True)[:most])
        everything.filter(pk__in=ids).update(token=token, due_at=timezone.now() + LEASE, attempts=F("attempts") + 1)
    ours = everything.filter(token=token)
    with renewed(ours, "due_at"):
        yield ours


@contextmanager
def renewed(rows: QuerySet[Any], column: str) -> Iterator[None]:
    """Keeps the time in `column` a lease ahead, for as long as the block runs and this process lives."""
    finished = threading.Event()
    threading.Thread(target=_renew, args=(rows.all(), column, finished), daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def await_database() -> None:
    """Ride out a restart, but give up well before a lease ends and another worker takes over."""
    deadline = time.monotonic() + LEASE.total_seconds() * 0.6
    while not connection.in_atomic_block:
        try:
            connection.ensure_connection()
            if connection.is_usable():
                return
        except (InterfaceError, OperationalError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
        connection.close()


def _renew(ours: QuerySet[Any], column: str, finished: threading.Event) -> None:
    while not finished.wait(LEASE.total_seconds() / 3):
        try:
            ours.update(**{column: timezone.now() + LEASE})
        except Error as error:
            logger.warning("A lease could not be renewed: %s", error)
        finally:
            connection.close()
