"""Where an agent's failures concentrate. All of it is worked out from the calls, and can be made again."""

from datetime import timedelta

from django.db import models

from evaluations.models.agents import Agent
from evaluations.models.calls import CallDocument
from evaluations.models.claimable import Claimable
from scenarios_app.models import TeamOwned

SHORTEST_REST = timedelta(minutes=1)
LONGEST_WAIT = timedelta(hours=25)  # with no new calls, the periods still move on each midnight


class CallTraits(TeamOwned):
    """What the search needs from a call's evidence. It goes when that is deleted or replaced."""

    evidence = models.OneToOneField(CallDocument, models.CASCADE, primary_key=True, related_name="traits")
    document = models.TextField()

    def __str__(self) -> str:
        return f"Traits of call {self.pk}"


class Insight(Claimable):
    """The work on one agent's topics and findings, and its latest result for each kind of call and period."""

    agent = models.OneToOneField(Agent, models.CASCADE, related_name="+")
    is_stale = models.BooleanField(default=True)
    rest = models.DurationField(default=SHORTEST_REST, help_text="How long after a change the work is done again.")
    erasures = models.PositiveIntegerField(default=0, help_text="Work that began before an erasure is not stored.")
    document = models.TextField(blank=True)
    made_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Insights of agent {self.agent_id}"


class FindingCalls(TeamOwned):
    """The newest calls of a finding. Its `key` stays the same when it is found again, so that links last."""

    insight = models.ForeignKey(Insight, models.CASCADE, related_name="findings")
    key = models.CharField(max_length=32, db_index=True)
    summary = models.TextField()
    call_ids = models.JSONField()

    def __str__(self) -> str:
        return self.summary
