"""What a team has that an import bears on, to show in its preview and to check again when it is applied."""

import hashlib
from typing import NamedTuple

from evaluations.authoring import authoring
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent
from scenarios_app.models import Backend, ReferenceDocument, Scenario, Suite, Team
from scenarios_app.spec.bundle import Bundle


class Standing(NamedTuple):
    """How an agent, scenario, backend, document or suite stands in the team. The default is one that is not there."""

    number: int = 0
    digest: str = ""
    archived: bool = False
    is_draft: bool = False


Standings = dict[str, Standing]


def label_of(kind: str, name: str) -> str:
    return f"the {kind} “{name}”"


def standings_of(team: Team) -> Standings:
    columns = ("name", "current__number", "current__digest", "archived")
    agents = Agent.objects.filter(team=team).values_list(*columns)
    backends = Backend.objects.filter(team=team).values_list(*columns)
    scenarios = Scenario.objects.filter(team=team).values_list(*columns, "is_draft")
    documents = ReferenceDocument.objects.filter(team=team).values_list(*columns)
    suites = Suite.objects.filter(team=team).values_list("name", "description")
    return {
        **{label_of("agent", row[0]): Standing(*row[1:]) for row in agents},
        **{label_of("backend", row[0]): Standing(*row[1:]) for row in backends},
        **{label_of("scenario", row[0]): Standing(*row[1:]) for row in scenarios},
        **{label_of("document", row[0]): Standing(*row[1:]) for row in documents},
        **{label_of("suite", name): suite_standing(description) for name, description in suites},
    }


def suite_standing(description: str) -> Standing:
    return Standing(digest=hashlib.sha256(description.encode()).hexdigest())


def touched_by(bundle: Bundle, broken: list[str], agent: AgentSpec | None) -> list[str]:
    backends = {each.name for each in bundle.backends} | {each.backend for each in bundle.scenarios if each.backend}
    return [
        *([label_of("agent", agent.name)] if agent else []),
        *(label_of("backend", name) for name in sorted(backends)),
        *(label_of("scenario", name) for name in [*(each.id for each in bundle.scenarios), *broken]),
        *(label_of("document", document.name) for document in bundle.documents),
        *(label_of("suite", suite.name) for suite in bundle.suites),
    ]


def broken_by(team: Team, bundle: Bundle) -> dict[str, list[str]]:
    """By backend, the team's scenarios that fit it now and would not fit the file's."""
    replaced = {each.id for each in bundle.scenarios}
    broken = {}
    for new in bundle.backends:
        if (old := authoring.team_backend(team, new.name)) != new:
            spared = replaced.union(authoring.scenarios_that_misfit(team, old) if old else ())
            broken[new.name] = [name for name in authoring.scenarios_that_misfit(team, new) if name not in spared]
    return broken
