"""What a load balancer and a monitor ask."""

from collections.abc import Iterator
from hmac import compare_digest
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import Error, connection
from django.db.models import Max
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from evaluations.jobs import dispatch, presence
from evaluations.models import Alert, Call, Delivery, Process
from evaluations.upkeep.backlog import backlog
from portal import disk


def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


def readiness(request: HttpRequest) -> HttpResponse:
    """Only the database and its disk decide. Without the other parts, calls are still taken in and wait."""
    full = [name for name, has_room in _disks().items() if not has_room]
    try:
        parts = {"database": "database" not in full, "worker": presence.has_a_worker()}
    except Error:
        parts = {"database": False, "worker": False}
    answer = {**parts, "queue": dispatch.is_reachable(), **({"full_disks": full} if full else {})}
    return JsonResponse(answer, status=200 if parts["database"] else 503)


def _disks() -> dict[str, bool]:
    """Whether each of this host's disks that the portal stores on can be written to."""
    folders = {}
    if connection.vendor == "sqlite":
        folders["database"] = Path(connection.settings_dict["NAME"]).parent
    if isinstance(default_storage, FileSystemStorage):
        folders["recordings"] = Path(default_storage.location)
    return {name: disk.can_write_in(folder) for name, folder in folders.items()}


def metrics(request: HttpRequest) -> HttpResponse:
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    if not settings.METRICS_TOKEN:
        return JsonResponse({"detail": "Set VOICEPROOF_METRICS_TOKEN to serve metrics."}, status=404)
    if not compare_digest(
        request.headers.get("Authorization", "").encode(), f"Bearer {settings.METRICS_TOKEN}".encode()
    ):
        return JsonResponse({"detail": "Send VOICEPROOF_METRICS_TOKEN as a bearer token."}, status=401)
    return HttpResponse(generate_latest(_Installation()), CONTENT_TYPE_LATEST)


class _Installation:
    """Read from the database, so every web process gives the same figures."""

    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

        def gauge(name: str, text: str, label: str, values: dict[str, float]) -> Any:
            family = GaugeMetricFamily(f"voiceproof_{name}", text, labels=[label])
            for key, value in values.items():
                family.add_metric([key], value)
            return family

        now, jobs = timezone.now(), {each.work.job.__name__: each for each in backlog()}
        ages = {name: (now - each.since).total_seconds() if each.since else 0 for name, each in jobs.items()}
        roles = list(presence.living().values_list("role", flat=True))
        yield gauge("processes", "Running processes.", "role", {r: roles.count(r) for r in Process.Role.values})
        yield gauge("waiting", "Items that wait for a worker.", "work", {n: e.waiting for n, e in jobs.items()})
        yield gauge("in_hand", "Items that a worker holds.", "work", {n: e.in_hand for n, e in jobs.items()})
        yield gauge("longest_wait_seconds", "How long the oldest item has waited.", "work", ages)
        yield gauge("disk_writable", "Whether this host can store more.", "holds", {**_disks()})
        yield GaugeMetricFamily("voiceproof_queue_up", "Whether jobs can be delivered.", dispatch.is_reachable())
        yield GaugeMetricFamily(
            "voiceproof_open_alerts", "Open alerts.", Alert.objects.filter(resolved_at=None).count()
        )
        for name, model in (("calls", Call), ("deliveries", Delivery)):
            highest = model.objects.aggregate(highest=Max("pk", default=0))["highest"]
            yield CounterMetricFamily(f"voiceproof_{name}", f"The highest id among {name}, for rates.", highest)
