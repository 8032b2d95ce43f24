"""Queues and workers."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpResponse
from django.urls import URLPattern
from django.utils import timezone

from evaluations.jobs import dispatch, presence
from evaluations.models import Process
from evaluations.upkeep.backlog import backlog
from scenarios_app.admin.base import RecordAdmin, page
from scenarios_app.models import Role
from scenarios_app.teams import TeamRequest


@admin.register(Process)
class ProcessAdmin(RecordAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.changelist, Role.VIEWER)]

    def changelist(self, request: TeamRequest) -> HttpResponse:
        now = timezone.now()
        waiting = backlog(request.team)
        labels = {each.work.job.__name__: each.work.label for each in waiting}
        processes: list[Any] = list(presence.living())
        for process in processes:
            process.jobs = sorted({labels.get(name, "Housekeeping") for name in process.doing})
        return page(
            request,
            "upkeep/operations",
            "Queues and workers",
            processes=processes,
            backlog=[(each, each.since and (now - each.since).total_seconds() * 1000) for each in waiting],
            uses_redis=bool(settings.REDIS_URL),
            is_reachable=dispatch.is_reachable(),
        )
