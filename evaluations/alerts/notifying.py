"""The job that delivers alerts, and tries again when it cannot."""

import logging
from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from evaluations.alerts import digests
from evaluations.jobs import retries
from evaluations.jobs.claiming import claimed
from evaluations.jobs.dispatch import stopping
from evaluations.models import Agent, Channel, Notice
from evaluations.models.fields import storable
from scenarios_app import vault
from scenarios_app.spec.base import BadInput

logger = logging.getLogger(__name__)
MOST_TRIES = 10
NOTICES_A_TURN = 20


def ready() -> QuerySet[Notice]:
    """A recovery never overtakes its alert."""
    alerts = Notice.objects.filter(is_recovery=False, due_at__isnull=False)
    return Notice.objects.exclude(
        Exists(alerts.filter(alert=OuterRef("alert"), channel=OuterRef("channel"))), is_recovery=True
    )


def send_notices() -> None:
    for _ in range(NOTICES_A_TURN):
        with claimed(ready(), 1) as ours:
            if stopping.is_set() or not (notice := ours.select_related("alert", "channel").first()):
                return
            if failure := deliver(notice.channel, *_words(notice), is_good=notice.is_recovery or not notice.alert):
                due_at = retries.next_try(notice.attempts, MOST_TRIES)
                ours.update(sent_at=None, failure=storable(failure, 500), due_at=due_at, token=None)
            else:
                ours.update(sent_at=timezone.now(), failure="", due_at=None, token=None)


def _words(notice: Notice) -> tuple[str, str]:
    alert = notice.alert
    if not alert:
        title, text, link = digests.digest_for(notice.channel)
    elif notice.is_recovery:
        title = f"Resolved: {alert.title}"
        text = alert.resolution
        link = alert.resolution_link or alert.link
    else:
        title = alert.title
        text = "\n\n".join([alert.detail, *digests.findings_for(alert)])
        link = alert.link
    return title, f"{text}\n\n{settings.PORTAL_URL or settings.LOCAL_URL}{link}"


def deliver(channel: Channel, title: str, body: str, *, is_good: bool) -> str | None:
    """Returns why it failed, if it did."""
    from evaluations.net import messengers  # slow to import

    try:
        return messengers.send(
            vault.reveal(channel, [Channel.AUDIENCE])[Channel.AUDIENCE], title, body, is_good=is_good
        )
    except BadInput as error:
        return str(error)
    except Exception as error:  # one channel's trouble must not keep the others from hearing
        logger.error("Sending to channel %s broke with %s", channel.pk, type(error).__name__)
        return f"Sending broke ({type(error).__name__})."


@transaction.atomic
def save_channel(channel: Channel, address: str, agents: Iterable[Agent]) -> None:
    """An empty address keeps the stored one."""
    from evaluations.net import messengers

    channel.service = messengers.service_of(address) if address else channel.service
    channel.save()
    channel.agents.set(agents)
    if address:
        vault.store(channel, Channel.AUDIENCE, address)


@transaction.atomic
def delete_channel(channel: Channel) -> None:
    vault.forget(channel, Channel.AUDIENCE)
    channel.delete()


def send_again(notice: Notice) -> None:
    Notice.objects.filter(pk=notice.pk, sent_at=None, token=None).update(due_at=timezone.now(), attempts=0)
