"""Renaming and merging topics, as people do."""

from django.db import transaction

from evaluations.models import Topic
from evaluations.storage import insight_marks
from scenarios_app.spec.base import BadInput

GONE = "That topic has been merged or removed since. Choose another."


@transaction.atomic
def save(topic: Topic) -> None:
    """Stores its name and what it is merged into. Those that were merged into it go with it."""
    if topic.merged_into_id:
        wanted = Topic.objects.filter(pk=topic.merged_into_id, agent=topic.agent_id, merged_into=None)
        if not wanted.exclude(pk=topic.pk).select_for_update(no_key=True).first():
            raise BadInput(GONE)
        Topic.objects.filter(merged_into=topic).update(merged_into=topic.merged_into_id)
    topic.save(update_fields=["given_name", "merged_into"])
    insight_marks.mark_stale(topic.team_id, [topic.agent_id])
