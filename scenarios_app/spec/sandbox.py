"""One trial's private copy of a backend."""

import random
from collections import Counter
from datetime import date
from typing import Any

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import Row, State
from scenarios_app.spec.refusals import Refusal
from scenarios_app.spec.scenario import Setup
from scenarios_app.spec.steps import Invocation, typed_arguments
from scenarios_app.spec.tools import Tool


class Stage:
    """A backend as one scenario sets it up. It is built once and shared, since nothing changes it."""

    def __init__(self, backend: Backend, setup: Setup, today: date | None) -> None:
        self.backend = backend
        self.today = today or date.today()
        self.state: State = {
            table.name: [table.typed_row(row, self.today) for row in setup.rows[table.name]]
            if table.name in setup.rows
            else table.starting_rows(self.today)
            for table in backend.tables
        }
        self.replaced_tables = list(setup.rows)
        self.tools = dict(backend.tool)
        for name, trouble in setup.tools.items():
            self.tools[name] = self.tools[name].model_copy(update={k: v for k, v in trouble if v is not None})


class Sandbox:
    def __init__(self, stage: Stage, seed: str = "") -> None:
        self.stage = stage
        self.state = stage.state
        self.successes: list[tuple[str, Row]] = []
        self._seed = seed
        self._attempts: Counter[str] = Counter()

    @property
    def succeeded(self) -> set[str]:
        return {name for name, _ in self.successes}

    def copy(self) -> "Sandbox":
        twin = Sandbox(self.stage, self._seed)
        twin.state, twin.successes, twin._attempts = self.state, list(self.successes), self._attempts.copy()
        return twin

    def admit(self, name: str, args: Row) -> tuple[Tool, Invocation]:
        """All that can refuse a call before it runs: its name, its arguments, an injected failure and the guards."""
        if not (tool := self.stage.tools.get(name)):
            raise Refusal(f"There is no tool called {name}. The tools are: {', '.join(self.stage.tools)}.")
        invocation = Invocation(self.stage.backend, tool, typed_arguments(tool, args), self.stage.today)
        self._attempts[name] += 1
        attempt, failure = self._attempts[name], tool.failure
        due = failure and attempt <= (failure.first_calls or attempt)
        if failure and due and random.Random(f"{self._seed}/{name}/{attempt}").randrange(100) < failure.percent:
            raise Refusal(failure.message)
        invocation.check_guards(self.state, self.successes)
        return tool, invocation

    def call(self, name: str, args: Row) -> Any:
        _, invocation = self.admit(name, args)
        self.state, result = invocation.run(self.state)
        self.successes.append((name, invocation.args))
        return result

    async def answer(self, name: str, args: Row) -> Any:
        """A call in a trial, where a backend that is written in Python can take its time."""
        return self.call(name, args)
