"""Webhook bodies and uploads, as they arrived."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from evaluations.calls import receiving
from evaluations.models import Agent, Delivery
from evaluations.pages.filters import team_filter
from evaluations.pages.shared import part
from evaluations.storage.privacy import redactor_of
from scenarios_app import vault
from scenarios_app.admin.base import RecordAdmin, page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest

BYTES_SHOWN = 20_000


def _opened(request: TeamRequest, delivery: Delivery) -> bytes:
    try:
        return vault.unseal(delivery.body)
    except BadInput as error:
        messages.error(request, str(error))
        return b""


@admin.register(Delivery)
class DeliveryAdmin(RecordAdmin):
    list_display = ["received_at", "agent", "source", "outcome", "detail"]
    list_filter = ["status", team_filter("Agent", Agent, "agent")]
    list_select_related = ["agent"]
    sortable_by: list[str] = []
    actions = ["replay_these"]
    empty_text = "Each webhook message and uploaded file shows here. Set them up on an agent's Incoming calls tab."

    def get_queryset(self, request: TeamRequest) -> QuerySet[Delivery]:
        return super().get_queryset(request).defer("body")

    @admin.display(description="Status")
    def outcome(self, delivery: Delivery) -> str:
        return part("delivery_status", delivery=delivery)

    def detail(self, delivery: Delivery) -> str:
        return part("sentence", text=delivery.message)

    @admin.action(description="Replay", permissions=["change"])
    def replay_these(self, request: TeamRequest, rows: QuerySet[Delivery]) -> None:
        messages.success(request, f"Replaying {receiving.replay(rows)}.")

    def routes(self) -> list[URLPattern]:
        return [
            self.route("<int:pk>/replay/", self.replay, Role.AUTHOR, "POST"),
            self.route("<int:pk>/download/", self.download, Role.ADMIN),
        ]

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        delivery = self.row(request, object_id)
        body, shown = _opened(request, delivery), ""
        if request.role >= Role.ADMIN and not (body.startswith(b"PK") or delivery.is_recording):
            shown = redactor_of(request.team).text(body[:BYTES_SHOWN].decode(errors="replace"))
        return page(
            request, "calls/delivery", str(delivery), [self.crumb], delivery=delivery, size=len(body), shown=shown
        )

    def replay(self, request: TeamRequest, pk: int) -> HttpResponse:
        delivery = self.row(request, pk)
        speaker = request.POST.get("agent_speaker", "")
        receiving.replay(Delivery.objects.filter(pk=delivery.pk), agent_speaker=speaker)
        return redirect(url_of(delivery))

    def download(self, request: TeamRequest, pk: int) -> HttpResponse:
        headers = {"Content-Disposition": f'attachment; filename="delivery-{pk}"'}
        return HttpResponse(_opened(request, self.row(request, pk)), "application/octet-stream", headers=headers)
