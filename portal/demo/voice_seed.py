"""The voice demo's set-up: the booking, played aloud against the example agent on the telephone."""

from decimal import Decimal

from evaluations.authoring.starters import install_starter
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Run
from evaluations.runs import runs
from scenarios_app import publishing
from scenarios_app.models import Scenario, Suite, Team
from scenarios_app.spec import scenario
from scenarios_app.starters.catalogue import STARTERS

USD_A_MINUTE = Decimal("0.05")
SLOW_WRITE = {"tools": {"create_reservation": {"delay_ms": 3000}}}
CUTS_IN = {
    "turns": ["Hi, a table for six tomorrow at eight, please.", "Sorry, make that seven people, under Rivera."],
    "interrupting_turns": [2],
    "interrupt_after_ms": 200,
}
# For each version of the agent: what it is called, its stages and its line conditions.
RUNS = {
    "sound": ("sound", ["crawl", "run"], ["clean", "noise"]),
    "confirms-early": ("confirms early", ["crawl"], ["telephone"]),
}


def install(team: Team, agent_url: str) -> None:
    install_starter(team, "restaurant")
    suite, scenarios = Suite.objects.get_or_create(team=team, name="Restaurant, by voice")[0], _scenarios(team)
    suite.scenarios.add(*scenarios)
    for version, (description, stages, conditions) in RUNS.items():
        name, url = f"Demo bistro by phone: {description}", f"{agent_url.replace('http', 'ws', 1)}/phone/{version}"
        agent = publishing.named(Agent, team, name)
        agent.is_demo = True
        spec = AgentSpec(name=name, connector="twilio", url=url, backend="restaurant", usd_per_minute=USD_A_MINUTE)
        agent = publishing.publish(agent, spec, note="From the demo")
        if agent.current and not Run.objects.filter(agent_version__owner=agent).exists():
            # The example agent shares this machine's cores, and hears slowly when many call at once.
            options = runs.RunOptions(1, concurrency=2, title=suite.name, stages=stages, conditions=conditions)
            runs.start_run(agent.current, [each.current for each in scenarios if each.current], options)


def _scenarios(team: Team) -> list[Scenario]:
    booking = {**STARTERS["restaurant"].scenarios[0].document(), "setup": SLOW_WRITE}
    documents = [
        {**booking, "id": "Six, actually seven, with a slow write", "description": "The booking takes 3 seconds."},
        {
            **booking,
            "id": "The caller cuts in",
            "description": "The caller corrects the party size while the agent is speaking.",
            "input": {**booking["input"], **CUTS_IN},
        },
    ]
    rows = [(publishing.named(Scenario, team, document["id"]), document) for document in documents]
    return [
        row if row.pk else publishing.publish(row, scenario.Scenario.model_validate(document), note="From the demo")
        for row, document in rows
    ]
