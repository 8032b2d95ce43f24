from functools import cached_property
from typing import Any

from django.db import models

from evaluations.connectors.agent import AgentSpec
from scenarios_app.models import Document, Version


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
