import json

import pytest

from evaluations.calls import deliveries, receiving
from evaluations.checks.catalogue import MetricFile
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Metric, ScorecardEntry
from evaluations.scoring import scoring
from scenarios_app import publishing


@pytest.fixture
def line(transactional_db, team):
    """An agent with production calls. `use` enables metrics, and `deliver` sends it calls and lets the workers work."""
    agent = publishing.publish(Agent(team=team), AgentSpec(name="Phone line"))

    def use(*metrics):
        for metric in metrics:
            row = publishing.publish(
                publishing.named(Metric, team, metric["name"]), MetricFile.model_validate(metric).root
            )
            placed = {"must_pass": metric.get("must_pass", False)}
            ScorecardEntry.objects.get_or_create(placed, team=team, agent=agent, group="agent", metric=row)
        Agent.objects.filter(pk=agent.pk).update(evaluation_enabled=True)
        agent.refresh_from_db()

    def deliver(*bodies):
        for body in bodies:
            receiving.receive(agent, "test", body if isinstance(body, bytes) else json.dumps(body).encode())
        deliveries.digest_deliveries()
        scoring.score_new_calls()

    agent.use, agent.deliver = use, deliver
    return agent
