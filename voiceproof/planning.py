"""From the arguments of `run` to the trials to play. All that can be refused is refused before any is played."""

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evaluations.audio import extra
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.function import AgentFunction, FunctionConnector
from evaluations.connectors.settings import ConnectorSettings
from evaluations.grading.scorecard import Scorecard
from evaluations.runs.playable import backend_name, require_caller, require_variables, shared_id
from evaluations.runs.request import RunRequest
from evaluations.simulation.class_backend import backend_of
from evaluations.simulation.plan import LIVE_CALLS_A_WORKER, Plan, Task
from portal.cli.agent_file import read_agent, read_backend
from portal.cli.scenario_files import Source, read_scenarios
from portal.cli.scorecard_file import read_scorecard
from portal.cli.starter_backend import starter_backend
from scenarios_app.spec.authored import Given, names_a_file
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.fit import NO_BACKEND, misfits
from scenarios_app.spec.scenario import Scenario
from voiceproof.criteria import give_cards

Scenarios = Given | Sequence[Given]
Agent = AgentFunction | Given
GivenBackend = Callable[[], object] | Given


@dataclass(frozen=True)
class PlannedRun:
    """There is a `connector` when the agent is a function."""

    plan: Plan
    connector: FunctionConnector | None
    repeats: dict[Task, int]
    scorecard: Scorecard | None


def plan_run(
    scenario: Scenarios,
    agent: Agent,
    backend: GivenBackend | None,
    scorecard: Given | None,
    repeats: int | None,
    concurrency: int | None,
    timeout_seconds: float | None,
    loop: asyncio.AbstractEventLoop | None = None,
) -> PlannedRun:
    """An async agent, and a backend's async methods, run on `loop`, if one is given."""
    scenarios, backends = read_scenarios(_each_file(scenario))
    timeout = {} if timeout_seconds is None else {"timeout_seconds": timeout_seconds}
    if callable(agent):
        connector = FunctionConnector(parse(ConnectorSettings, timeout), agent, loop)
        plan, own_backend = Plan(AgentSpec(name=connector.label)), None
    else:
        connector, file = None, read_agent(agent)
        plan = Plan(parse(AgentSpec, file.spec.document() | timeout), file.key, other_secrets=file.secrets)
        own_backend = file.backend
        plan.agent.require_playable()
    spec = plan.agent
    parse(RunRequest, {"agent": spec, "repeats": repeats, "concurrency": concurrency})
    if backend is not None:
        own_backend = backend_of(backend, loop) if callable(backend) else _backend(backend, backends)
    if own_backend:
        backends[own_backend.name] = own_backend
    concurrency = (connector or spec).settings.trials_at_once(concurrency)
    stages = []
    if spec.has_voice:
        extra.require()
        stages = ["crawl"]
        concurrency = min(concurrency, LIVE_CALLS_A_WORKER)
    tasks = _tasks(scenarios, spec, backends, own_backend.name if own_backend else spec.backend, stages)
    if any(task.backend.shares_state for task in tasks):  # two trials at once would see each other's writes
        concurrency = 1
    card = None if scorecard is None else read_scorecard(scorecard)
    give_cards(tasks, scenarios, card, spec.prompt)
    return PlannedRun(
        replace(plan, concurrency=concurrency),
        connector,
        {task: repeats or task.scenario.run.repeats for task in tasks},
        card,
    )


def _each_file(scenario: Any) -> list[Given]:
    if isinstance(scenario, str) or not isinstance(scenario, Sequence):
        return [scenario]
    return list(scenario)


def _backend(given: Given, brought: Mapping[str, Backend]) -> Backend:
    if not isinstance(given, str | os.PathLike | Mapping | Sequence):
        raise BadInput(f"Give the class {type(given).__name__} itself, so that each trial can have its own.", "backend")
    if isinstance(given, str) and not names_a_file(given):
        return brought.get(given) or starter_backend(given)
    return read_backend(given)


def _tasks(
    scenarios: list[tuple[Source, Scenario]],
    agent: AgentSpec,
    backends: dict[str, Backend],
    usual: str | None,
    stages: Sequence[str],
) -> list[Task]:
    """One for each variation. `usual` is the backend of scenarios that name none."""
    tasks: dict[str, Task] = {}
    for source, scenario in scenarios:
        name = backend_name(scenario, agent, usual, source.name)
        if name and name not in backends:
            backends[name] = starter_backend(name)
        backend = backends[name] if name else NO_BACKEND
        if problems := misfits(scenario, backend):
            raise source.fault(problems)
        for variant in scenario.variants:
            require_caller(variant, stages, source.name)
            require_variables(variant, agent, source.name)
            task = tasks.setdefault(variant.id, Task(variant, backend))
            if task.scenario.document() != variant.document():
                raise shared_id(variant)
    return list(tasks.values())
