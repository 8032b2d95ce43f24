"""The tools of one trial: run in its sandbox or forwarded, and written down either way."""

import asyncio
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from evaluations.connectors.base import ToolAnswer, ToolRequest
from evaluations.connectors.keys import keys_in
from evaluations.grading.known_tools import described
from evaluations.net.outage import Outage
from evaluations.simulation import keypad_tool
from evaluations.simulation.outside import OutsideSystem
from evaluations.simulation.recorder import Recorder
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.outcomes import outcome
from scenarios_app.spec.base import Row
from scenarios_app.spec.refusals import BrokenTool, Refusal
from scenarios_app.spec.sandbox import Sandbox

MOST_TOOL_CALLS = 200
LOOPING = f"The agent was in a loop: it made {MOST_TOOL_CALLS} tool calls in one call."


class ToolUnderWay(NamedTuple):
    """`args` is None when they could not be read."""

    key: str
    name: str
    args: Row | None


class Toolbox:
    def __init__(self, sandbox: Sandbox, outside: OutsideSystem, recorder: Recorder, conversation_id: str) -> None:
        self.sandbox, self.outside, self.recorder, self.conversation_id = sandbox, outside, recorder, conversation_id
        self.used: Counter[str] = Counter()
        self.run_from_outside: Counter[str] = Counter()
        self.calls_reported = 0  # of those that the agent says it made itself
        self.keys: dict[str, str] = {}  # our id of each call, by the agent's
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
        self.run_from_outside[request.name] += 1
        self._running.add(task := asyncio.create_task(self.use(request)))
        return await asyncio.shield(task)

    @property
    def calls(self) -> int:
        return self.used.total()

    @property
    def is_busy(self) -> bool:
        return not all(task.done() for task in self._running)

    @property
    def exhausted(self) -> bool:
        return self.calls >= MOST_TOOL_CALLS

    async def use(self, request: ToolRequest) -> ToolAnswer:
        tool = self.sandbox.stage.tools.get(request.name)
        if request.name == keypad_tool.NAME and not tool:
            return self._press_keys(request)
        use = self.note_call(request)
        try:
            if tool and tool.delay_ms:
                await asyncio.sleep(tool.delay_ms / 1000)
            if use.args is None:
                raise Refusal("The arguments must be a JSON object.")
            ok, result = await self._run(request.name, use.args, forwards=bool(tool and tool.forward))
        except BrokenTool as fault:
            self.outage = Outage(str(fault), "lost")
            raise self.outage from None
        except Refusal as refusal:
            ok, result = False, {"error": str(refusal)}
        except Outage as outage:
            self.outage = outage
            raise
        self.note_result(use, ok, result)
        return ToolAnswer(request, ok is not False, result)

    def note_call(self, request: ToolRequest, at_ms: int | None = None) -> ToolUnderWay:
        self.used[request.name] += 1
        key = f"t{self.calls}"  # agents reuse their own ids, and two like calls must stay two
        self.keys[request.id] = key
        tool, arguments = self.sandbox.stage.tools.get(request.name), tool_arguments(request.arguments)
        self.recorder.event("tool_call", at_ms, id=key, name=request.name, **described(tool), **arguments)
        return ToolUnderWay(key, request.name, arguments.get("args"))

    def note_result(self, use: ToolUnderWay, ok: bool | None, result: Any, at_ms: int | None = None) -> None:
        self.recorder.event("tool_result", at_ms, id=use.key, ok=ok, result=result)
        self.last_returned_ms = self.recorder.now()
        tool = self.sandbox.stage.tools.get(use.name)
        if tool and tool.ends_call and ok is not False:
            self.recorder.agent_ended(tool.ends_call)

    def _press_keys(self, request: ToolRequest) -> ToolAnswer:
        """It is recorded as the keys themselves, so that it counts neither for nor against the agent's tools."""
        self.used[request.name] += 1
        if not (keys := keys_in(tool_arguments(request.arguments).get("args", {}).get("keys"))):
            return ToolAnswer(request, False, {"error": keypad_tool.NO_KEYS})
        self.recorder.agent_pressed(keys)
        return ToolAnswer(request, True, {"pressed": keys})

    async def _run(self, name: str, args: Row, *, forwards: bool) -> tuple[bool | None, Any]:
        if not forwards:
            return True, await self.sandbox.answer(name, args)
        tool, invocation = self.sandbox.admit(name, args)
        result = await self.outside.forward(tool, invocation.args, self.conversation_id)
        ok = outcome(name, result, stated=True)  # a real system can refuse in the body of a 200
        if ok is not False:
            self.sandbox.successes.append((name, invocation.args))
        return ok, result
