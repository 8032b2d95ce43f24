"""A run as the command and the API ask for it: by the names of what the team has, or with the documents themselves."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.db import transaction

from evaluations.agents.tools import with_confirmed_tools
from evaluations.authoring import authoring
from evaluations.authoring.authoring import Author
from evaluations.authoring.starters import starter_suite
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Run, Take
from evaluations.runs import runs
from evaluations.runs.early_stop import StopWhen
from evaluations.runs.request import RunRequest, StopEarly
from evaluations.scoring import scorecards
from scenarios_app import publishing
from scenarios_app.models import Backend, ReferenceDocument, Scenario, ScenarioVersion, Suite, Team
from scenarios_app.spec.base import BadInput, suggestion

Row = TypeVar("Row", Agent, Scenario, Suite)


def find(model: type[Row], team: Team, name: str) -> Row:
    rows = model.objects.filter(team=team, **({} if model is Suite else {"archived": False}))
    if found := rows.filter(name=name).first() or rows.filter(name__iexact=name).first():
        return found
    names = rows.values_list("name", flat=True)[:2000]
    raise BadInput(f'The team has no {model._meta.verbose_name} "{name}". {suggestion(name, names)}')


@transaction.atomic
def plan(
    author: Author,
    asked: RunRequest,
    takes_of: Callable[[ScenarioVersion], list[Take]] = lambda _: [],
    *,
    aside: bool = False,
) -> Run:
    team = author.team
    if isinstance(asked.agent, AgentSpec):
        authoring.check_admin_settings(author, publishing.named(Agent, team, asked.agent.name), asked.agent)
    for backend in asked.backends:
        authoring.check_addresses(author, publishing.named(Backend, team, backend.name), backend)
    suite = _suite(team, asked.suite) if asked.suite else None
    versions = [*(runs.versions_in(suite) if suite else ()), *_versions(Scenario, team, asked.scenarios, aside)]
    agent = _versions(Agent, team, [asked.agent], aside)[0]
    card = with_confirmed_tools(agent.owner, asked.scorecard) if asked.scorecard else None
    for document in asked.documents:
        publishing.freeze(ReferenceDocument, team, document, aside=aside)
    options = runs.RunOptions(
        repeats=asked.repeats,
        concurrency=asked.concurrency,
        cap_usd=asked.max_spend_usd,
        scorecard=scorecards.freeze(team, card) if card else None,
        backends={each.name: publishing.freeze(Backend, team, each, aside=aside) for each in asked.backends},
        documents={each.name: each.text for each in asked.documents},
        title=asked.title or "",
        suite=suite,
        user=author.user,
        stages=asked.stages,
        conditions=asked.conditions,
        takes={version.owner_id: takes_of(version) for version in versions if "walk" in asked.stages},
        stop_when=_stop_when(team, asked.stop_early) if asked.stop_early else None,
    )
    return runs.plan_run(agent, versions, options)


def _stop_when(team: Team, asked: StopEarly) -> StopWhen:
    if not isinstance(asked.baseline, int):
        return StopWhen(asked.min_pass_rate, asked.baseline)
    if not (baseline := Run.objects.filter(team=team, pk=asked.baseline).first()):
        raise BadInput(f"The team has no run {asked.baseline} to use as the baseline.")
    return StopWhen.against([baseline], asked.min_pass_rate)


def _suite(team: Team, name: str) -> Suite:
    """The team's own suite comes before a starter of the same name."""
    is_the_teams = Suite.objects.filter(team=team, name__iexact=name).exists()
    starter = None if is_the_teams else starter_suite(team, name)
    return starter or find(Suite, team, name)


def _versions(model: Any, team: Team, named_or_given: Sequence[Any], aside: bool) -> list[Any]:
    versions = []
    for each in named_or_given:
        if not isinstance(each, str):
            versions.append(publishing.freeze(model, team, each, aside=aside))
        elif getattr(row := find(model, team, each), "is_draft", False):
            raise BadInput(f'The scenario "{each}" is a draft. Someone must check and save it first.')
        else:
            versions.append(row.current)
    return versions
