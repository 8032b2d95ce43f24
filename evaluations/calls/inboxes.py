"""An agent's webhooks."""

import secrets
import time
from datetime import timedelta
from functools import lru_cache

from django.db import transaction
from django.utils import timezone

from evaluations.authoring.authoring import Author, set_secrets
from evaluations.models import Agent, Inbox
from evaluations.sources.webhooks import webhook_of
from scenarios_app import vault
from scenarios_app.spec.base import BadInput, Row, parse

NOTE_REFUSALS_EVERY = timedelta(seconds=5)


def find(token: str) -> tuple[Inbox, str | None] | None:
    """With its secret, if that can be used. Other processes learn of a change within a second."""
    return _found(token, int(time.monotonic()))


@lru_cache(maxsize=256)
def _found(token: str, second: int) -> tuple[Inbox, str | None] | None:
    if not (inbox := Inbox.objects.filter(token=token).select_related("agent").first()):
        return None
    try:
        return inbox, vault.reveal(inbox.agent, [inbox.audience]).get(inbox.audience)
    except BadInput:
        return inbox, None


@transaction.atomic
def set_up_inbox(author: Author, agent: Agent, vendor: str, secret: str) -> None:
    """Setting it up again keeps its address and changes its secret."""
    webhook = webhook_of(vendor)
    inbox, _ = Inbox.objects.update_or_create(team=author.team, agent=agent, vendor=vendor, defaults={"refusal": ""})
    if webhook.takes_our_secret:
        secret = secrets.token_urlsafe(32)
    if secret.strip():  # a vendor may show its secret only once it has been given the address
        set_secrets(author, agent, {inbox.audience: secret})
    _found.cache_clear()


def change_settings(inbox: Inbox, given: Row) -> None:
    """A setting that is left out goes back to its default."""
    settings = parse(webhook_of(inbox.vendor).settings, given)
    Inbox.objects.filter(pk=inbox.pk).update(settings=settings.document(), refusal="")
    _found.cache_clear()


@transaction.atomic
def close_inbox(author: Author, inbox: Inbox) -> None:
    set_secrets(author, inbox.agent, {inbox.audience: None})
    inbox.delete()
    _found.cache_clear()


def note_refusal(inbox: Inbox, reason: str) -> None:
    now = timezone.now()
    if not (inbox.refusal and inbox.refused_at) or abs(now - inbox.refused_at) > NOTE_REFUSALS_EVERY:
        inbox.refused_at, inbox.refusal = now, reason[:300]
        Inbox.objects.filter(pk=inbox.pk).update(refused_at=now, refusal=inbox.refusal)
