"""When a job tries again after an outage. Every job waits alike, and says only how many tries its work is worth."""

from datetime import datetime, timedelta

from django.utils import timezone

FIRST_WAITS = [timedelta(seconds=20), timedelta(minutes=1), timedelta(minutes=4), timedelta(minutes=15)]
LONGEST_WAIT = timedelta(hours=1)


def wait_after(tries: int) -> timedelta:
    return FIRST_WAITS[tries - 1] if tries <= len(FIRST_WAITS) else LONGEST_WAIT


def next_try(tries: int, most_tries: int) -> datetime | None:
    """For work that has just failed for the `tries`th time. None if it is to be given up."""
    return timezone.now() + wait_after(tries) if tries < most_tries else None
