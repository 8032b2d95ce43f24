"""What a run needs of its scenarios, whether the portal plays it or a Python program does. This needs no Django."""

from collections.abc import Sequence

from evaluations.audio import extra
from evaluations.connectors import variables
from evaluations.connectors.agent import AgentSpec
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.expectations import Demands, tool_of
from scenarios_app.spec.fit import needs_backend
from scenarios_app.spec.scenario import Scenario


def backend_name(scenario: Scenario, agent: AgentSpec, agents_backend: str | None, source: str) -> str | None:
    """None for a scenario that is played with no backend. `source` says which scenario a refusal is about."""
    if name := scenario.backend or agents_backend:
        return name
    lacks_tools = not agent.has_own_tools and _needs_tools(scenario)
    if needs_backend(scenario) or scenario.expected.checks_state or lacks_tools:
        mend = "This scenario needs one for its tools or its data, so give one of them one."
        raise BadInput(f"Neither the scenario nor the agent names a backend. {mend}", source)
    return None


def _needs_tools(scenario: Scenario) -> bool:
    """Wherever it asks for one: in the whole call, in a turn's answer, or in every one of its outcomes."""
    turns = [scenario.demands_of_turn(number) for number in scenario.turn_checks]
    outcomes = [outcome.all_demands for outcome in scenario.expectations.any_of]
    in_every_outcome = bool(outcomes) and all(map(_asks_for_a_tool, outcomes))
    return in_every_outcome or any(map(_asks_for_a_tool, [scenario.demands, *turns]))


def _asks_for_a_tool(demands: Demands) -> bool:
    return bool(demands.tools_required) or any(tool_of(each.after_event) for each in demands.spoken_confirmation)


def require_variables(scenario: Scenario, agent: AgentSpec, source: str) -> None:
    names = variables.unfilled(agent.played_prompt, scenario.input.context)
    if names:
        written = ", ".join("{{" + name + "}}" for name in names)
        mend = "Add it there. For braces that should reach the agent as they are, put a backslash before them."
        raise BadInput(f"The agent's prompt has {written}, which the scenario's context gives no value. {mend}", source)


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
