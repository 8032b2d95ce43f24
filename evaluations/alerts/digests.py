"""The top findings in messages: under an alert, and in a channel's weekly digest."""

from datetime import datetime, timedelta

from django.db import transaction
from django.urls import reverse

from evaluations.insights import stored
from evaluations.insights.search import wording
from evaluations.insights.search.findings import Findings
from evaluations.models import Agent, Alert, Call, Channel, Notice
from scenarios_app.spec.wording import count, percent

SENT_AFTER = timedelta(hours=8)  # on Monday, in the team's time zone
MOST_AGENTS = 10


def findings_for(alert: Alert) -> list[str]:
    """They are looked up each time, so that an alert keeps nothing of calls that are erased."""
    if alert.resolved_at or (alert.schedule_id and not alert.run_id):  # the latter is about a run that never happened
        return []
    kind = Call.Kind.TEST if alert.run_id else Call.Kind.PRODUCTION
    return [finding.summary for _, finding in stored.top_findings([alert.agent_id], kind, stored.WEEK)]


def queue_due(now: datetime) -> None:
    for channel in Channel.objects.filter(wants_digest=True).select_related("team"):
        day = (now.astimezone(channel.team.zone) - SENT_AFTER).date()
        monday = day - timedelta(days=day.weekday())
        if channel.digest_week != monday:
            with transaction.atomic():
                if Channel.objects.filter(pk=channel.pk).exclude(digest_week=monday).update(digest_week=monday):
                    channel.notices.filter(alert=None).delete()
                    Notice.objects.create(team_id=channel.team_id, channel=channel, due_at=now)


def digest_for(channel: Channel) -> tuple[str, str, str]:
    """Its title, its text and its link."""
    agents = channel.agents.all() or Agent.objects.filter(team=channel.team_id)
    weeks = stored.latest_of([agent.pk for agent in agents], Call.Kind.PRODUCTION, stored.WEEK)
    busiest = sorted(((agent, week) for agent, week in weeks if week.calls), key=lambda pair: -pair[1].calls)
    paragraphs = [_paragraph(agent, week) for agent, week in busiest[:MOST_AGENTS]]
    text = "\n\n".join(paragraphs) or "No production call got a verdict in the last 7 days."
    link = f"{reverse('admin:evaluations_insight_changelist')}?kind=production&days={stored.WEEK}"
    return f"The last 7 days of calls for {channel.team}", text, link


def _paragraph(agent: Agent, week: Findings) -> str:
    passed = percent(1 - week.failed / week.calls)
    lines = [f"{agent}: {passed} of {count(week.calls, 'call')} passed."]
    if week.movement:
        lines.append(wording.moved(week.movement))
    top = [f"- {finding.summary}" for finding in week.findings[: stored.TOP]]
    return "\n".join(lines + (top or ["No group of calls stands out."]))
