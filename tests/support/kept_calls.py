"""Production calls with something private in them, and what is kept of them."""

from datetime import timedelta
from pathlib import Path

from django.db import connection
from django.utils import timezone

from evaluations.audio.stored import Audio
from evaluations.calls import recordings
from evaluations.models import Recording
from tests.support.calls import agent, call_file, caller

CARD = "4111 1111 1111 1111"


def call(key, text="Hello.", number="+14155550132", days_ago=0):
    started = (timezone.now() - timedelta(days=days_ago)).replace(microsecond=0).isoformat()
    facts = {"id": f"call-id-{key}", "started_at": started, "metadata": {"caller_number": number}}
    return call_file(caller(text), agent("It is booked."), before=None, after=None, **facts)


def on_disk():
    file = Path(connection.settings_dict["NAME"])
    return b"".join(path.read_bytes() for path in file.parent.glob(f"{file.name}*")).decode(errors="replace")


def recorded(row):
    recordings.attach_if_missing(row, Audio(b"sound", 1000, [[1], [1]]))
    return Recording.objects.get(call=row).file.name
