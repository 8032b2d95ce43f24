"""What a worker needs to play a run's trials, and what it hands back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from evaluations.audio.stored import Audio
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.base import Brief
from evaluations.core.call import CallRecord
from evaluations.core.cost import Rates
from evaluations.core.results import Grade
from evaluations.core.tool_effects import ToolEffect
from evaluations.grading.trial_card import TrialCard
from evaluations.language_models.choice import ModelChoice, from_environment
from evaluations.simulation import keypad_tool
from evaluations.simulation.waiting_grades import WaitingGrades
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.sandbox import Stage
from scenarios_app.spec.scenario import Scenario

LONGEST_TRIAL_SECONDS = 1800
LIVE_CALLS_A_WORKER = 50


class PlayableTake(NamedTuple):
    """A recording of a person saying one of the caller's lines. `other_words` are its own, where they differ."""

    line: str
    speaker: str
    read: Callable[[], bytes]
    other_words: str = ""


@dataclass(eq=False)
class Task:
    """One scenario on one backend. `keys` are the backend's secrets, by who may be sent them."""

    scenario: Scenario
    backend: Backend
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    takes: Sequence[PlayableTake] = ()
    card: TrialCard | None = None

    @cached_property
    def stage(self) -> Stage:
        return Stage(self.backend, self.scenario.setup, self.scenario.input.today)

    @cached_property
    def brief(self) -> Brief:
        tools = [
            {"name": t.name, "description": t.description, "parameters": t.json_schema()} for t in self.backend.tools
        ]
        caller = self.scenario.input
        if caller.has_a_menu and keypad_tool.NAME not in self.backend.tool:
            tools.append(keypad_tool.DEFINITION)
        return Brief(caller.context, tools, caller.first_speaker == "agent")


@dataclass
class Plan:
    """`key` is the one secret that most connectors take. `other_secrets` are any more, by their settings' names."""

    agent: AgentSpec
    key: str | None = field(default=None, repr=False)
    concurrency: int = 1
    phrases: Phrases | None = None
    prices: Mapping[str, Rates] = field(default_factory=dict)
    caller_model: ModelChoice = field(default_factory=lambda: from_environment("caller"))
    has_worked: bool = False
    tool_host: str = "127.0.0.1"
    publish_tools: Callable[[str], str] = str
    other_secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    tools: Mapping[str, ToolEffect] = field(default_factory=dict)
    waiting_grades: WaitingGrades | None = None
    listed_numbers: Collection[str] = ()


class Attempt(NamedTuple):
    """`interrupted` attempts were ended by us or by a set-up fault, and say nothing about the agent's reliability."""

    trial_id: int
    call: CallRecord
    grade: Grade
    interrupted: bool = False
    setup_fault: str | None = None
    audio: Audio | None = None
    judge_was_away: bool = False
    timed_out: bool = False  # one of its requests got no reply

    @property
    def may_stop_the_run(self) -> bool:
        return bool(self.interrupted or self.setup_fault) or self.call.end_reason == "outage"
