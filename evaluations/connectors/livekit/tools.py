"""A LiveKit agent's tools: which of them a test may use, and the uses that the agent runs by itself."""

from collections.abc import Iterable

from livekit.protocol.agent_pb.agent_session import TC_DONE, TC_ERROR, AgentSessionEvent

from evaluations.connectors.base import Brief
from evaluations.connectors.livekit.happenings import WHO
from evaluations.connectors.production_tools import refusal
from evaluations.connectors.reports import Report
from evaluations.sources.shared.outcomes import outcome
from scenarios_app.spec.base import Record
from scenarios_app.spec.wording import listed

Ended = AgentSessionEvent.ToolExecutionUpdated.Ended


class RoutingNote(Record):
    """How an agent says that it routes its tools. It cannot route a provider's. `keep` are the harmless ones."""

    tools: list[str]
    provider_tools: list[str]
    keep: list[str]


class Routing:
    def __init__(self, brief: Brief, *, allows_production: bool) -> None:
        self.backend_tools = [tool["name"] for tool in brief.tools]
        self.allows_production = allows_production
        self.note: RoutingNote | None = None

    def is_routed(self, name: str) -> bool:
        return self.note is not None and name in self.backend_tools

    def require_safe_start(self, listed_tools: Iterable[str]) -> None:
        """A call with no backend, such as a test of the connection, is not meant to use the tools that are barred."""
        if not self.note:
            self.require_safe(listed_tools)
            return
        self.require_safe(self.note.provider_tools)
        if self.backend_tools:
            self.require_safe(self.note.tools)

    def require_safe(self, names: Iterable[str]) -> None:
        """An agent that does not route is refused even if it lists no tool, since it lists only some of them."""
        if self.allows_production:
            return
        if not self.note:
            tools = listed(sorted(names)) or "any tools that it has"
            danger = f"{WHO} does not route its tools to the test, so it would run {tools} for real."
            raise refusal(danger, "Add route_tools to its code")
        if unknown := sorted(set(names) - {*self.backend_tools, *self.note.keep}):
            raise refusal(
                f"{WHO} has {listed(unknown)}, which the backend lacks and a test may not run for real.",
                'Give the backend what it lacks, list what is harmless under "keep" in route_tools',
            )


class OwnTools:
    """In text, LiveKit can report a result before the words that came with the call. So results wait for those."""

    def __init__(self, report: Report, *, results_wait: bool) -> None:
        self._report, self._results_wait = report, results_wait
        self._names: dict[str, str] = {}
        self._in_this_step: set[str] = set()
        self._waiting: list[Ended] = []

    def started(self, call_id: str, name: str, arguments: str) -> None:
        self._names[call_id] = name
        self._in_this_step.add(call_id)
        self._report.tool_called(call_id, name, arguments)

    def ended(self, ended: Ended) -> None:
        if self._results_wait and ended.call_id in self._in_this_step:
            self._waiting.append(ended)
        else:
            self._report_result(ended)

    def end_step(self) -> None:
        """All that was said with the calls so far has arrived."""
        self._in_this_step.clear()
        while self._waiting:
            self._report_result(self._waiting.pop(0))

    def _report_result(self, ended: Ended) -> None:
        if not (name := self._names.pop(ended.call_id, None)):
            return
        result = ended.message if ended.HasField("message") else None
        # A tool that was cancelled may or may not have done its work.
        ok = outcome(name, result, ended.status == TC_DONE) if ended.status in (TC_DONE, TC_ERROR) else None
        self._report.tool_returned(ended.call_id, ok, result)
