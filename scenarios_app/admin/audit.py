"""The audit trail. Nobody can change it through the portal."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.urls import URLPattern

from scenarios_app.admin.base import RecordAdmin
from scenarios_app.models import AuditEntry, Membership, Role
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
        members = Q(user__in=Membership.objects.filter(team=request.team).values("user"))
        return AuditEntry.objects.filter(
            Q(team=request.team) | Q(Q() if request.user.is_superuser else members, team=None)
        )

    def has_change_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        return [route for route in super().get_urls() if str(route.name).endswith("_changelist")]
