"""An agent's webhooks."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from evaluations.importers.webhooks import SENDERS
from evaluations.models import Agent, Inbox
from evaluations.services.authoring import Author, set_secrets

NOTE_REFUSALS_EVERY = timedelta(seconds=5)


@transaction.atomic
def set_up_inbox(author: Author, agent: Agent, vendor: str, secret: str) -> None:
    """Setting it up again keeps its address and changes its secret."""
    inbox, _ = Inbox.objects.update_or_create(team=author.team, agent=agent, vendor=vendor, defaults={"refusal": ""})
    if SENDERS[vendor].takes_our_secret:
        secret = secrets.token_urlsafe(32)
    if secret.strip():  # ElevenLabs shows its secret only once it has been given the address
        set_secrets(author, agent, {inbox.audience: secret})


@transaction.atomic
def close_inbox(author: Author, inbox: Inbox) -> None:
    set_secrets(author, inbox.agent, {inbox.audience: None})
    inbox.delete()


def note_refusal(inbox: Inbox, reason: str) -> None:
    now = timezone.now()
    if not (inbox.refusal and inbox.refused_at) or now - inbox.refused_at > NOTE_REFUSALS_EVERY:
        Inbox.objects.filter(pk=inbox.pk).update(refused_at=now, refusal=reason[:300])
