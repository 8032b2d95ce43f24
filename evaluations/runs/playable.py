"""What a run needs of its scenarios, whether the portal plays it or a Python program does. This needs no Django."""

from collections.abc import Sequence

from evaluations.audio import extra
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.scenario import Scenario

DEFAULT_CONCURRENCY = 100


def backend_name(scenario: Scenario, agents_backend: str | None, source: str) -> str:
    """`source` says which scenario a refusal is about."""
    if name := scenario.backend or agents_backend:
        return name
    raise BadInput("Neither the scenario nor the agent names a backend. Give one of them one.", source)


def require_caller(scenario: Scenario, stages: Sequence[str], source: str) -> None:
    """Only Walk plays recordings. Text, which has no `stages`, needs words, and the other stages a voice too."""
    if list(stages) == ["walk"]:
        return
    if not (scenario.input.script or scenario.input.simulated_caller):
        raise BadInput("This scenario has only audio, which only Walk plays. Give the caller's words too.", source)
    if stages:
        try:
            extra.voices_for(scenario.language)
        except BadInput as error:
            raise BadInput(error.problems, source) from None


def shared_id(scenario: Scenario) -> BadInput:
    return BadInput("Two different scenarios have this id. Rename one.", scenario.id)
