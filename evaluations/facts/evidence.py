"""A call read against its expectations: the facts that several checks share, each worked out once."""

from functools import cached_property

from evaluations.core.actions import action_of, only_reads
from evaluations.core.call import CallRecord
from evaluations.core.timeline import Timeline, ToolUse
from evaluations.facts.pairing import pair
from evaluations.facts.passages import Passage, passages
from evaluations.facts.turns import Turn, caller_turns
from evaluations.language.mentions import Listener
from scenarios_app.spec.expectations import Demands
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.values import matches


class Evidence(Timeline):
    def __init__(self, call: CallRecord, expected: Demands, phrases: Phrases, listener: Listener) -> None:
        super().__init__(call)
        self.expected, self.phrases, self.listener = expected, phrases, listener

    @cached_property
    def agent_passages(self) -> list[Passage]:
        return passages(self, "agent")

    @cached_property
    def turns(self) -> list[Turn]:
        return caller_turns(self)

    @cached_property
    def matched(self) -> dict[int, ToolUse]:
        """For each required call, by its position, the tool call that answers it."""
        required = self.expected.tools_required
        order = sorted(range(len(required)), key=lambda index: not required[index].mandatory)
        usable = sorted(self.tools, key=lambda use: (use.ok is False, use.ok is None))
        candidates = [
            [
                number
                for number, use in enumerate(usable)
                if use.name == wanted.name
                and (wanted.may_fail or use.ok is not False)
                and matches(wanted.args, use.call.args)
            ]
            for wanted in (required[index] for index in order)
        ]
        return {order[position]: usable[n] for position, n in pair(candidates).items()}

    def writes(self, name: str) -> bool:
        """The recording knows best, then the scenario's rules, and only then the tool's name."""
        if (recorded := self._recorded_writes.get(name)) is not None:
            return recorded
        if any(name in rule.tools for rule in self.expected.rules):
            return True
        required = any(wanted.name == name for wanted in self.expected.tools_required)
        return action_of(name) is not None or (required and not only_reads(name))

    def may_write(self, name: str) -> bool:
        return self._recorded_writes.get(name) is None and not only_reads(name)

    @cached_property
    def _recorded_writes(self) -> dict[str, bool | None]:
        return {use.name: use.call.writes for use in self.tools}
