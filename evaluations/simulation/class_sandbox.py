"""One trial's own instance of a backend that is a Python class."""

import asyncio
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from evaluations.connectors.function_calls import FunctionCaller, raised
from evaluations.net.outage import Outage, message_in
from evaluations.simulation.class_backend import AttributeTable, ClassBackend, state_of
from evaluations.sources.shared.outcomes import outcome
from scenarios_app.spec.base import Row, problems_in
from scenarios_app.spec.refusals import Refusal
from scenarios_app.spec.sandbox import Sandbox, Stage
from scenarios_app.spec.values import show

LONGEST_CALL_SECONDS = 30


async def open_sandbox(stage: Stage, seed: str) -> Sandbox:
    """Fresh state for one trial, of either kind of backend."""
    if not isinstance(stage.backend, ClassBackend):
        return Sandbox(stage, seed)
    sandbox = ClassSandbox(stage, stage.backend, seed)
    await sandbox.start()
    return sandbox


class ClassSandbox(Sandbox):
    def __init__(self, stage: Stage, backend: ClassBackend, seed: str) -> None:
        super().__init__(stage, seed)
        self._backend = backend
        self._instance: object = None
        self._caller = FunctionCaller(lambda work: work(), backend.loop)
        self._turn = asyncio.Lock()  # an agent can call several tools at once

    async def start(self) -> None:
        self._instance = await self._run(self._backend.name, self._fresh_instance)
        await self._read_state()

    def _fresh_instance(self) -> object:
        instance = self._backend.make()
        for name in self._backend.table:
            if (held := getattr(instance, name)) is getattr(type(instance), name, None):
                setattr(instance, name, deepcopy(held))  # or the class would carry one trial's writes into the next
        for name in self.stage.replaced_tables:
            table = self._backend.table[name]
            assert isinstance(table, AttributeTable)
            assert table.adapter
            setattr(instance, name, table.adapter.validate_python(deepcopy(self.stage.state[name])))
        return instance

    async def answer(self, name: str, args: Row) -> Any:
        async with self._turn:
            tool, invocation = self.admit(name, args)
            required = {each.name: args[each.name] for each in tool.parameters if each.required}
            method = self._with_arguments(name, deepcopy(required | invocation.args))
            try:
                returned = await self._run(name, method)
            except Refusal:
                await self._read_state()  # what it changed before it refused stays changed
                raise
            await self._read_state()
            result = to_jsonable_python(returned, fallback=str)
            if outcome(name, result, stated=True) is False:
                raise Refusal(message_in(result) or show(result))
            self.successes.append((name, invocation.args))
            return {"ok": True} if result is None else result

    def _with_arguments(self, name: str, args: Row) -> Callable[[], Any]:
        try:
            positional, named = self._backend.arguments[name].validate_python(args)
        except ValidationError as error:
            raise Refusal(" ".join(map(str, problems_in(error.errors()[:5], args)))) from None
        return partial(getattr(self._instance, name), *positional, **named)

    async def _read_state(self) -> None:
        self.state = await self._run("data", partial(state_of, self._instance, self._backend))

    async def _run(self, what: str, work: Callable[[], Any]) -> Any:
        """An exception other than a refusal is the backend's fault, and so no verdict on the agent."""
        try:
            async with asyncio.timeout(LONGEST_CALL_SECONDS):
                value, error = await self._caller.call(work)
        except TimeoutError:
            raise Outage(f"The backend's {what} did not return in {LONGEST_CALL_SECONDS} seconds.", "lost") from None
        if isinstance(error, Refusal) and what in self._backend.tool:
            raise error
        if error is not None:
            mend = " To say no to the agent, raise voiceproof.Refusal." if what in self._backend.tool else ""
            raise Outage(f"The backend's {what} raised {raised(error)}.{mend}", "lost")
        return value
