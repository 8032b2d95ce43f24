"""Telling people when a connected agent's production calls have stopped arriving."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce

from evaluations.alerts import alerting
from evaluations.models import Alert, ConnectedAgent, PlatformCall
from scenarios_app.admin.base import url_of

KEY = "pull "
PATIENCE = timedelta(minutes=20)
TRIES = 5  # a call has had these after as long
OVER = "Its calls are being pulled again, or it is no longer followed."


def notice_failing(now: datetime) -> None:
    troubles = _failing_fetches() | _failing_visits(now)
    by_key = {f"{KEY}{connection.pk}": connection for connection in troubles}
    alerts = {alert.key: alert for alert in Alert.objects.filter(key__startswith=KEY, resolved_at=None)}
    for key in alerts.keys() - by_key.keys():
        alerting.resolve(alerts[key].team_id, key, now, OVER)
    for key in by_key.keys() - alerts.keys():
        connection = by_key[key]
        assert connection.agent
        title = f"{connection.agent}: its calls cannot be pulled from {connection.account}"
        detail = f"{troubles[connection]} The calls will be pulled once this is fixed."
        alerting.raise_alert(connection.agent, key, now, title, detail, link=url_of(connection))


def _failing_visits(now: datetime) -> dict[ConnectedAgent, str]:
    troubled = ConnectedAgent.objects.filter(agent__archived=False).exclude(trouble="")
    failing = troubled.alias(since=Coalesce("pulled_at", "agent__current__created_at")).filter(since__lt=now - PATIENCE)
    return {connection: connection.trouble for connection in failing}


def _failing_fetches() -> dict[ConnectedAgent, str]:
    """The platform lists its calls, and will not give them. One that is followed by a good call is no such case."""
    later = PlatformCall.objects.filter(connection=OuterRef("connection"), started_at__gte=OuterRef("started_at"))
    waiting = PlatformCall.objects.filter(fetch_at__isnull=False, tries__gte=TRIES, connection__agent__archived=False)
    failing = waiting.exclude(trouble="").exclude(Exists(later.filter(fetch_at=None, trouble="")))
    troubles = dict(failing.values_list("connection", "trouble").distinct())
    return {connection: troubles[pk] for pk, connection in ConnectedAgent.objects.in_bulk(troubles).items()}
