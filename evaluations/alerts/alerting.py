"""Opening and closing alerts. People hear once of each change of state."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q

from evaluations.models import Agent, Alert, Channel, Notice
from evaluations.models.fields import storable


def open_alert(team_id: int, key: str) -> Alert | None:
    return Alert.objects.filter(team=team_id, key=key, resolved_at=None).first()


@transaction.atomic
def raise_alert(agent: Agent, key: str, now: datetime, title: str, detail: str, **more: Any) -> None:
    """Nothing happens if it is already open."""
    facts = {"agent": agent, "title": storable(title, 500), "detail": storable(detail, 5000), "opened_at": now, **more}
    alert, is_new = Alert.objects.get_or_create(team_id=agent.team_id, key=key, resolved_at=None, defaults=facts)
    if is_new:
        channels = Channel.objects.filter(Q(agents=None) | Q(agents=agent), team=agent.team_id).distinct()
        _tell(alert, list(channels.values_list("pk", flat=True)), now)


@transaction.atomic
def resolve(team_id: int, key: str, now: datetime, resolution: str, link: str = "") -> None:
    """Those who were told of the trouble are told of its end."""
    if alert := Alert.objects.select_for_update().filter(team=team_id, key=key, resolved_at=None).first():
        alert.resolved_at = now
        alert.resolution = storable(resolution, 5000)
        alert.resolution_link = link
        alert.save()
        _tell(alert, list(alert.notices.values_list("channel", flat=True)), now)


def supersede(alert: Alert, now: datetime) -> None:
    """For a trouble that has grown. Nobody is told that it ended, since a new alert follows."""
    Alert.objects.filter(pk=alert.pk).update(resolved_at=now, resolution=Alert.SUPERSEDED)


def _tell(alert: Alert, channels: list[int], now: datetime) -> None:
    Notice.objects.bulk_create(
        Notice(team_id=alert.team_id, alert=alert, channel_id=pk, is_recovery=bool(alert.resolved_at), due_at=now)
        for pk in channels
    )
