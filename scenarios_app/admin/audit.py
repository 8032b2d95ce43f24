"""The audit trail. Nobody can change it through the portal."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.urls import URLPattern

from scenarios_app.admin.base import RecordAdmin
from scenarios_app.models import AuditEntry, Role
from scenarios_app.teams import TeamRequest


@admin.register(AuditEntry)
class AuditAdmin(RecordAdmin):
    view_role = Role.ADMIN
    list_display = ["at", "who", "action", "detail", "address"]
    list_display_links = actions = None
    list_filter = ["kind"]
    search_fields = ["who", "action", "detail"]
    sortable_by: list[str] = []
    empty_text = "Changes, exports and sign-ins show here."

    def get_queryset(self, request: TeamRequest) -> QuerySet[AuditEntry]:
        shown_to_us = AuditEntry.shown_to.through.objects.filter(team=request.team).values("auditentry")
        of_no_team = Q(team=None) if request.user.is_superuser else Q(pk__in=shown_to_us)
        return AuditEntry.objects.filter(Q(team=request.team) | of_no_team)

    def has_change_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        return [route for route in super().get_urls() if str(route.name).endswith("_changelist")]
