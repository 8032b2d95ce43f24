"""Stand-ins for the tools of an agent that runs its own, so that its calls can be acted out."""

from evaluations.facts.tools import guess_in_any_language
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.expectations import Demands, ForbiddenCall
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.tools import Forward, Parameter, Tool


def with_own_tools(backend: Backend, scenario: Scenario) -> Backend:
    """A backend that has no tools gets one for each that the scenario names, with the arguments that it names."""
    if backend.tools:
        return backend
    arguments: dict[str, list[str]] = {}
    writing: set[str] = set()
    for demands in _all_demands(scenario):
        named = [(call.name, call.args) for call in demands.tools_required]
        named += [(entry.tool, entry.args_match) for entry in demands.forbidden if isinstance(entry, ForbiddenCall)]
        named += [(name, {}) for name in sorted(demands.awaited_tools)]
        for name, args in named:
            arguments.setdefault(name, []).extend(args)
        writing.update(name for rule in demands.rules for name in rule.tools)
    tools = [_stand_in(name, names, writes=name in writing) for name, names in arguments.items()]
    return Backend.model_construct(name=backend.name, tables=backend.tables, tools=tools, outside=backend.outside)


def _all_demands(scenario: Scenario) -> list[Demands]:
    expected = scenario.expectations
    of_turns = [scenario.demands_of_turn(number) for number in scenario.turn_checks]
    return [expected.all_demands, *(alternative.all_demands for alternative in expected.any_of), *of_turns]


def _stand_in(name: str, arguments: list[str], *, writes: bool) -> Tool:
    parameters = [Parameter.model_construct(name=each, type="any", required=False) for each in dict.fromkeys(arguments)]
    step = Forward.model_construct(do="forward", url="", writes=writes or bool(guess_in_any_language(name).writes))
    return Tool.model_construct(name=name, parameters=parameters, steps=[step])
