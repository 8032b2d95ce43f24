from functools import cached_property
from typing import Any

from django.db import models

from evaluations.connectors.agent import AgentSpec
from scenarios_app.models import Document, TeamOwned, Version
from scenarios_app.spec.tools import LONGEST_THING

LONGEST_TOOL_NAME = 200


class Agent(Document):
    current = models.ForeignKey("AgentVersion", models.SET_NULL, null=True, related_name="+")
    connector = models.CharField(max_length=40, blank=True)
    model = models.CharField(max_length=200, blank=True)
    is_demo = models.BooleanField("demo data", default=False)
    evaluation_enabled = models.BooleanField(default=False)
    agent_minimum = models.FloatField(default=4)
    caller_minimum = models.FloatField(default=4)
    language = models.CharField(max_length=10, default="en")

    @staticmethod
    def addresses_in(spec: AgentSpec) -> list[str]:
        return [spec.address]

    def adopt(self, spec: AgentSpec) -> None:
        self.connector, self.model = spec.connector, spec.model or ""


class AgentVersion(Version):
    owner = models.ForeignKey(Agent, models.CASCADE, related_name="versions")
    spec_class = AgentSpec

    @cached_property
    def spec(self) -> Any:
        return AgentSpec.from_stored(self.document)


class AgentTool(TeamOwned):
    """What a person has confirmed that one of an agent's own tools does."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="tools", db_index=False)
    name = models.CharField(max_length=LONGEST_TOOL_NAME)
    effect = models.CharField(max_length=10)
    thing = models.CharField(max_length=LONGEST_THING, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "name"], name="one_tool_a_name")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def can_be_named(name: str) -> bool:
        return 0 < len(name) <= LONGEST_TOOL_NAME and name.isprintable()
