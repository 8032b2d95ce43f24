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
from evaluations.pages.settings_form import SettingsForm
from evaluations.pages.shared import agent_page, author_of
from evaluations.sources.catalogue import all_sources, vendor_labels
from evaluations.sources.source import Webhook
from scenarios_app import vault
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count
from scenarios_app.teams import TeamRequest

DELIVERIES_SHOWN = 10
SETTING = "setting"  # starts the name of each setting's box


def _agent(request: TeamRequest, pk: int) -> Agent:
    return get_object_or_404(Agent, team=request.team, pk=pk)


def _back(pk: int) -> HttpResponse:
    return redirect(reverse("admin:evaluations_agent_incoming", args=[pk]))


def incoming(request: TeamRequest, pk: int) -> HttpResponse:
    agent = _agent(request, pk)
    last = list(agent.deliveries.defer("body")[:DELIVERIES_SHOWN])
    return agent_page(
        request,
        "incoming",
        agent,
        panels=_panels(request, agent),
        vendors=vendor_labels(),
        deliveries=last,
        waiting=any(delivery.status == delivery.Status.WAITING for delivery in last),
        is_public=bool(settings.PORTAL_URL),
    )


def _panels(request: TeamRequest, agent: Agent) -> list[dict[str, Any]]:
    """The vendors' webhooks, then the others, then any inbox whose plug-in has gone."""
    opened = {inbox.vendor: inbox for inbox in agent.inboxes.all()}
    panels = []
    for name, source in sorted(all_sources().items(), key=lambda named: not named[1].is_vendor):
        if not source.webhook:
            continue
        panel: dict[str, Any] = {"vendor": name, "label": source.label, "webhook": source.webhook}
        if inbox := opened.pop(name, None):
            panel |= _details(request, inbox, source.webhook)
        panels.append(panel)
    return panels + [{"vendor": name, "label": str(inbox), "inbox": inbox} for name, inbox in opened.items()]


def _details(request: TeamRequest, inbox: Inbox, webhook: Webhook) -> dict[str, Any]:
    path = reverse("inbound", args=[inbox.token])
    try:
        secret = vault.reveal(inbox.agent, [inbox.audience]).get(inbox.audience)
    except BadInput:
        secret = None
    # Only a secret of our own making is shown, since the vendor must be given it. Theirs stay write-only.
    is_shown = webhook.takes_our_secret and request.role >= Role.ADMIN
    return {
        "inbox": inbox,
        "url": settings.PORTAL_URL + path if settings.PORTAL_URL else request.build_absolute_uri(path),
        "has_secret": bool(secret),
        "secret": secret if is_shown else None,
        "settings": SettingsForm(webhook.settings, inbox.settings, prefix=SETTING, auto_id=f"{inbox.vendor}-%s"),
    }


def set_up_inbox(request: TeamRequest, pk: int) -> HttpResponse:
    agent, vendor = _agent(request, pk), request.POST.get("vendor", "")
    try:
        if "close" in request.POST:
            inboxes.close_inbox(author_of(request), get_object_or_404(agent.inboxes, vendor=vendor))
        elif "settings" in request.POST:
            inbox = get_object_or_404(agent.inboxes, vendor=vendor)
            form = SettingsForm(inboxes.webhook_of(vendor).settings, inbox.settings, data=request.POST, prefix=SETTING)
            inboxes.change_settings(inbox, form.typed())
            messages.success(request, "The settings are saved.")
        else:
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
            request, f"Took {count(len(files), 'file')}. What was read shows under Last deliveries, below."
        )
    return _back(pk)
