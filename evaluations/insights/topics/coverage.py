"""Which scenarios test each topic, as it was last worked out."""

from django.db.models import Count, Max, QuerySet

from evaluations.models import Agent
from scenarios_app.models import Scenario
from scenarios_app.spec.base import Record


class Coverage(Record):
    """By topic. `library` tells whether the scenarios have changed since, and `topics` whether the topics have."""

    library: str = ""
    topics: list[int] = []
    scenarios: dict[int, list[int]] = {}
    typical_calls: dict[int, int] = {}

    def scenarios_of(self, topics: list[int]) -> list[int]:
        return sorted({pk for topic in topics for pk in self.scenarios.get(topic, ())})


def scenarios_for(agent: Agent) -> QuerySet[Scenario]:
    return Scenario.objects.filter(team=agent.team_id, archived=False, current__isnull=False)


def state_of_library(agent: Agent) -> str:
    return str(scenarios_for(agent).aggregate(count=Count("pk"), newest=Max("current"), changed=Max("updated_at")))
