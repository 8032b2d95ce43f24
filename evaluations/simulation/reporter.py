"""Writing down what a session says that the agent did on its own side."""

from collections import Counter
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal

from evaluations.connectors.base import ToolRequest
from evaluations.connectors.reports import PlatformRecord, RecordedTool
from evaluations.language.thoughts import without_thoughts
from evaluations.simulation.toolbox import Toolbox, ToolUnderWay

NO_TIMES = "The platform's record does not say when the agent used its tools."


class Reporter:
    """A tool runs either here or on the agent's side, so its name is enough to tell a use that we already have."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox, self._recorder = toolbox, toolbox.recorder
        self._under_way: dict[str, ToolUnderWay] = {}
        self._already_had: Counter[str] = Counter()

    def tool_called(self, call_id: str, name: str, arguments: Any) -> None:
        self._toolbox.calls_reported += 1
        if self._already_had[name] < self._toolbox.run_from_outside[name]:
            self._already_had[name] += 1
        elif not self._toolbox.exhausted:
            self._under_way[call_id] = self._toolbox.note_call(ToolRequest(call_id, name, arguments))

    def tool_returned(self, call_id: str, ok: bool | None, result: Any = None) -> None:
        if not (use := self._under_way.pop(call_id, None)):
            return
        self._toolbox.note_result(use, ok, result)
        if ok and use.args is not None:  # a backend's tool may need this one to have come first
            self._toolbox.sandbox.successes.append((use.name, use.args))

    def said(self, text: str) -> None:
        if spoken := without_thoughts(text).text:
            self._recorder.speech("agent", spoken)

    def before(self, call_id: str | None) -> AbstractContextManager[None]:
        key = self._toolbox.keys.get(call_id) if call_id else None
        return self._recorder.before_tool_call(key) if key else nullcontext()

    def keys_pressed(self, keys: str) -> None:
        self._recorder.agent_pressed(keys)

    def call_ended(self, how: Literal["hang_up", "transfer"]) -> None:
        self._recorder.agent_ended(how)

    def now_ms(self) -> int:
        return self._recorder.now()

    def add_tools_of(self, record: PlatformRecord) -> None:
        known = self._toolbox.used.copy()
        new = []
        for tool in record.tools or ():
            known[tool.name] -= 1
            if known[tool.name] < 0:
                new.append(tool)
        for tool in new:
            self._add(tool)
        if new:
            self._recorder.facts["result_lag_ms"] = record.lag_ms
        if any(tool.called_ms is None or tool.returned_ms is None for tool in new):
            self._recorder.tools_unread(NO_TIMES)

    def _add(self, tool: RecordedTool) -> None:
        use = self._toolbox.note_call(ToolRequest("", tool.name, tool.arguments), tool.called_ms)
        self._toolbox.note_result(use, tool.ok, tool.result, tool.returned_ms)
