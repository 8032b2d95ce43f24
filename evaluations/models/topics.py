"""What callers wanted. A topic keeps no centre of its own, so whatever is known of a call goes with that call."""

from django.db import models

from evaluations.models.agents import Agent
from evaluations.models.calls import CallDocument
from scenarios_app.models import TeamOwned

LONGEST_NAME = 80


class Topic(TeamOwned):
    """One that is merged keeps its calls, which count under the other. That other is never itself merged."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="parts")
    given_name = models.CharField("name", max_length=LONGEST_NAME, blank=True)
    judges_name = models.CharField(max_length=LONGEST_NAME, blank=True)
    judge_asked_at = models.DateTimeField(null=True)
    shared_words = models.CharField(max_length=LONGEST_NAME, blank=True)
    named_from = models.PositiveIntegerField(default=0, help_text="How many callers it had when its words were chosen.")
    found_at = models.DateTimeField(auto_now_add=True)
    came_later = models.BooleanField(default=False, help_text="Its calls began after the first topics were found.")

    def __str__(self) -> str:
        return self.given_name or self.found_name

    @property
    def found_name(self) -> str:
        return self.judges_name or self.shared_words or f"Topic {self.pk}"


class Opening(TeamOwned):
    """Where a caller says what they want, a turn to a line. It goes when the evidence is deleted or replaced."""

    class State(models.TextChoices):
        WAITING = "waiting"
        LOOSE = "loose"  # close to no topic, and so may yet be part of a new one
        ANCHOR = "anchor"  # one of those that make its topic's centre
        SETTLED = "settled"  # its vector is no longer kept

    evidence = models.OneToOneField(CallDocument, models.CASCADE, primary_key=True, related_name="opening")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    text = models.TextField()
    is_english = models.BooleanField()
    state = models.CharField(max_length=8, choices=State)
    vector = models.BinaryField(null=True)
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="openings")

    class Meta:
        indexes = [models.Index(fields=["agent", "state", "is_english", "evidence"])]

    def __str__(self) -> str:
        return f"Opening of call {self.pk}"


class TopicSummary(TeamOwned):
    """What pages read in place of an agent's calls. It holds counts and ids, and none of the callers' words."""

    agent = models.OneToOneField(Agent, models.CASCADE, related_name="+")
    embedded_with = models.JSONField(default=list, help_text="The models that the stored vectors came from.")
    trouble = models.TextField(blank=True)
    tallies = models.TextField(blank=True)
    coverage = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Topics of agent {self.agent_id}"
