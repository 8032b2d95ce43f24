"""An agent's Incoming calls tab: webhooks, uploads and the last deliveries."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from evaluations.calls import inboxes, receiving
from evaluations.models import Agent, Inbox
from evaluations.pages.shared import agent_page, author_of
from evaluations.sources.webhooks import SENDERS
from scenarios_app import vault
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count
from scenarios_app.teams import TeamRequest

DELIVERIES_SHOWN = 10


def _agent(request: TeamRequest, pk: int) -> Agent:
    return get_object_or_404(Agent, team=request.team, pk=pk)


def _back(pk: int) -> HttpResponse:
    return redirect(reverse("admin:evaluations_agent_incoming", args=[pk]))


def incoming(request: TeamRequest, pk: int) -> HttpResponse:
    agent = _agent(request, pk)
    opened = {inbox.vendor: inbox for inbox in agent.inboxes.all()}
    last = list(agent.deliveries.defer("body")[:DELIVERIES_SHOWN])
    panels = [_panel(request, agent, vendor, opened.get(vendor)) for vendor in SENDERS]
    waiting = any(delivery.status == delivery.Status.WAITING for delivery in last)
    return agent_page(
        request, "incoming", agent, panels=panels, deliveries=last, waiting=waiting, is_public=bool(settings.PORTAL_URL)
    )


def _panel(request: TeamRequest, agent: Agent, vendor: str, inbox: Inbox | None) -> dict[str, Any]:
    ours = SENDERS[vendor].takes_our_secret
    panel: dict[str, Any] = {"vendor": vendor, "inbox": inbox, "sender": SENDERS[vendor], "ours": ours}
    if inbox:
        path = reverse("inbound", args=[inbox.token])
        panel["url"] = settings.PORTAL_URL + path if settings.PORTAL_URL else request.build_absolute_uri(path)
        try:
            # Only a secret of our own making is shown, since the vendor must be given it. Theirs stay write-only.
            secret = vault.reveal(agent, [inbox.audience]).get(inbox.audience)
            panel |= {"has_secret": bool(secret), "secret": secret if ours and request.role >= Role.ADMIN else None}
        except BadInput:
            panel["has_secret"] = False
    return panel


def set_up_inbox(request: TeamRequest, pk: int) -> HttpResponse:
    agent, vendor = _agent(request, pk), request.POST.get("vendor")
    try:
        if "close" in request.POST:
            inboxes.close_inbox(author_of(request), get_object_or_404(agent.inboxes, vendor=vendor))
        elif vendor in SENDERS:
            inboxes.set_up_inbox(author_of(request), agent, vendor, request.POST.get("secret", ""))
    except BadInput as error:
        messages.error(request, str(error))
    return _back(pk)


def upload_calls(request: TeamRequest, pk: int) -> HttpResponse:
    agent, files = _agent(request, pk), request.FILES.getlist("files")
    speaker = request.POST.get("agent_speaker", "")
    if large := next((file for file in files if (file.size or 0) > receiving.BODY_LIMIT), None):
        messages.error(
            request, f"Nothing was taken: {large.name} is over 64 MB. Use voiceproof import for such a file."
        )
    elif not files:
        messages.error(request, "Choose at least one file.")
    else:
        with transaction.atomic():
            for file in files:
                receiving.receive(agent, file.name or "upload", file.read(), speaker)
        messages.success(
            request, f"Took {count(len(files), 'file')}. What was in each shows under the last deliveries."
        )
    return _back(pk)
