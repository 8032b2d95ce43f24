"""The demo's set-up. Only the set-up is seeded: every result comes from a real run."""

from evaluations.authoring.starters import install_starter
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Price, Run
from evaluations.runs import runs
from portal.demo import bistro, history, production, server
from scenarios_app import publishing
from scenarios_app.models import Team

REPEATS = 10


def install(team: Team, agent_url: str, days: int) -> None:
    suite = install_starter(team, "restaurant")
    Price.objects.get_or_create(team=team, model=server.MODEL, defaults={"input": 3, "output": 15})
    production.install(team, agent_url, days)
    if days:
        history.install(team, suite, agent_url, days)
    for agent in install_agents(team, agent_url):
        if agent.current and not Run.objects.filter(agent_version__owner=agent).exists():
            options = runs.RunOptions(repeats=REPEATS, concurrency=25, title=suite.name, suite=suite)
            runs.start_run(agent.current, runs.versions_in(suite), options)


def install_agents(team: Team, agent_url: str) -> list[Agent]:
    agents = []
    for version, description in bistro.VERSIONS.items():
        name = f"Demo bistro: {description}"
        spec = AgentSpec(name=name, connector="http", url=f"{agent_url}/{version}", backend="restaurant")
        agent = publishing.named(Agent, team, name)
        agent.is_demo = True
        agents.append(publishing.publish(agent, spec, note="From the demo"))
    return agents
