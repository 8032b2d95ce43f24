"""The tools of one trial: run in its sandbox or forwarded, and written down either way."""

import asyncio
from collections.abc import Callable
from typing import Any

from evaluations.connectors.base import ToolAnswer, ToolRequest
from evaluations.grading.known_tools import described
from evaluations.net.outage import Outage
from evaluations.simulation.outside import OutsideSystem
from evaluations.simulation.recorder import Recorder
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.outcomes import outcome
from scenarios_app.spec.base import Row
from scenarios_app.spec.sandbox import Sandbox
from scenarios_app.spec.steps import Refusal

MOST_TOOL_CALLS = 200
LOOPING = f"The agent was in a loop: it made {MOST_TOOL_CALLS} tool calls in one call."


class Toolbox:
    def __init__(self, sandbox: Sandbox, outside: OutsideSystem, recorder: Recorder, conversation_id: str) -> None:
        self.sandbox, self.outside, self.recorder, self.conversation_id = sandbox, outside, recorder, conversation_id
        self.calls = 0
        self.last_returned_ms: int | None = None
        self.outage: Outage | None = None
        self._closers: list[Callable[[], object]] = []
        self._running: set[asyncio.Task[ToolAnswer]] = set()

    def on_close(self, closer: Callable[[], object]) -> None:
        self._closers.append(closer)

    async def close(self) -> None:
        """Take no more calls, and let those under way finish: a write that the agent did not wait for still lands."""
        while self._closers:
            self._closers.pop()()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def use_from_outside(self, request: ToolRequest) -> ToolAnswer:
        self._running.add(task := asyncio.create_task(self.use(request)))
        return await asyncio.shield(task)

    @property
    def is_busy(self) -> bool:
        return not all(task.done() for task in self._running)

    @property
    def exhausted(self) -> bool:
        return self.calls >= MOST_TOOL_CALLS

    async def use(self, request: ToolRequest) -> ToolAnswer:
        self.calls += 1
        key = f"t{self.calls}"  # agents reuse their own ids, and two like calls must stay two
        tool = self.sandbox.stage.tools.get(request.name)
        arguments = tool_arguments(request.arguments)
        self.recorder.event("tool_call", id=key, name=request.name, **described(tool), **arguments)
        try:
            if tool and tool.delay_ms:
                await asyncio.sleep(tool.delay_ms / 1000)
            if "args" not in arguments:
                raise Refusal("The arguments must be a JSON object.")
            ok, result = await self._run(request.name, arguments["args"], forwards=bool(tool and tool.forward))
        except Refusal as refusal:
            ok, result = False, {"error": str(refusal)}
        except Outage as outage:
            self.outage = outage
            raise
        self.recorder.event("tool_result", id=key, ok=ok, result=result)
        self.last_returned_ms = self.recorder.now()
        return ToolAnswer(request, ok is not False, result)

    async def _run(self, name: str, args: Row, *, forwards: bool) -> tuple[bool | None, Any]:
        if not forwards:
            return True, self.sandbox.call(name, args)
        tool, invocation = self.sandbox.admit(name, args)
        result = await self.outside.forward(tool, invocation.args, self.conversation_id)
        ok = outcome(name, result, stated=True)  # a real system can refuse in the body of a 200
        if ok is not False:
            self.sandbox.successes.append((name, invocation.args))
        return ok, result
