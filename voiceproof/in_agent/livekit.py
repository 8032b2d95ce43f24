"""For an agent that is built on livekit-agents 1.8.

LiveKit's `mock_tools` takes tools by class and name, so it would miss those that come with a hand-over or from an MCP
server. A test therefore hooks the one place where every tool is run. A process that gets no test call is not touched.
"""

from __future__ import annotations

import asyncio
import json
import os
from collections.abc import Collection
from functools import cache, partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from livekit.protocol.agent_pb.agent_session import AgentSessionEvent, AgentSessionMessage, DebugMessage

from .portal import SIGNATURE, Trial, require_signed, send_to_inbox

if TYPE_CHECKING:
    from livekit.agents import AgentSession, JobContext, RunContext

TEST_MARK = "voiceproof_trial"
NOTE = "voiceproof"
HOUSEKEEPING = ("lk_agents_get_running_tasks", "lk_agents_cancel_task")  # LiveKit's own

_routers: WeakKeyDictionary[AgentSession, _Router] = WeakKeyDictionary()


def route_tools(ctx: JobContext, session: AgentSession, keep: Collection[str] = ()) -> Trial | None:
    """Call this before `session.start`. In a production call it does nothing, and returns None.

    `keep` names the tools that touch nothing outside the agent, and may run in a test whose backend lacks them.
    """
    if not (trial := trial_of(ctx)):
        return None
    _hook_livekit()
    _routers[session] = _Router(trial, [*keep, *HOUSEKEEPING])
    session.voiceproof_routed = True  # on the worker's host, no other session is started
    session.on("conversation_item_added", partial(_introduce_after_hand_over, session))
    if trial["in_text"]:  # its leaving the room would be known only after the caller's next turn
        session.once("close", lambda event: _send_note(session, {"close_reason": event.reason.value}))
    return Trial(trial["id"], trial["context"])


def send_call_at_end(ctx: JobContext, session: AgentSession) -> None:
    """Send the session's report to the portal once the job is over, unless it was a test."""

    async def send() -> None:
        await send_to_inbox(ctx.make_session_report(session).to_dict())

    if not trial_of(ctx):
        ctx.add_shutdown_callback(send)


def trial_of(ctx: JobContext) -> Any:
    """What the portal has said of the test, or None in a production call."""
    if ctx.is_fake_job():  # in console mode, where only whoever started the process can have set this
        return json.loads(os.environ.get("VOICEPROOF_TRIAL", "null"))
    try:
        metadata = json.loads(ctx.job.metadata)
    except ValueError:
        return None
    if not isinstance(metadata, dict) or TEST_MARK not in metadata:
        return None
    require_signed(metadata[TEST_MARK], metadata.get(SIGNATURE))
    trial = json.loads(metadata[TEST_MARK])
    if ctx.job.room.name != f"{TEST_MARK}-{trial['id']}":
        raise PermissionError("This call claims to be a test that was signed for another room.")
    return trial


def _send_note(session: AgentSession, note: dict[str, Any]) -> None:
    session._emit_debug_message({NOTE: json.dumps(note)})


def _introduce_after_hand_over(session: AgentSession, event: Any) -> None:
    if event.item.type == "agent_handoff" and event.item.old_agent_id:
        _send_note(session, _routers[session].tools_note(session))


class _Router:
    def __init__(self, trial: dict[str, Any], keep: list[str]) -> None:
        self._trial, self._keep = trial, keep
        self._answers: dict[str, asyncio.Future[dict[str, Any]]] = {}

    def tools_note(self, session: AgentSession) -> dict[str, Any]:
        """It has the tools that LiveKit's own list leaves out: the session's, and those that a provider runs."""
        from livekit.agents.llm import ToolContext

        tools = ToolContext([*session.tools, *session.current_agent.tools])
        provider_tools = [tool.id for tool in tools.provider_tools]
        return {"tools": list(tools.function_tools), "provider_tools": provider_tools, "keep": self._keep}

    def introduction(self, session: AgentSession) -> AgentSessionMessage:
        message = DebugMessage(payload={NOTE: json.dumps(self.tools_note(session))})
        return AgentSessionMessage(event=AgentSessionEvent(debug_message=message))

    def may_use(self, name: str) -> bool:
        return name in self._keep or self._trial["allows_production"]

    def runs_for_real(self, name: str) -> bool:
        return name not in self._trial["tools"] and self.may_use(name)

    async def ask(self, run: RunContext, arguments: dict[str, Any]) -> str:
        from livekit.agents import ToolError

        call = run.function_call
        if call.name not in self._trial["tools"]:
            raise ToolError(f"{call.name} cannot be used in this test.")
        if self._trial["in_text"]:  # words that came with the call must be seen to come before its result
            await run.wait_for_playout()
        given = {name: value for name, value in arguments.items() if value is not None}  # null means the default
        self._answers[call.call_id] = asyncio.get_running_loop().create_future()
        _send_note(run.session, {"call_id": call.call_id, "name": call.name, "arguments": given})
        answer = await self._answers[call.call_id]
        result = json.dumps(answer["result"], ensure_ascii=False)
        if not answer["ok"]:
            raise ToolError(result)
        return result

    def take(self, message: AgentSessionMessage) -> None:
        fields = message.event.debug_message.payload.fields
        if NOTE in fields:
            answer = json.loads(fields[NOTE].string_value)
            awaited = self._answers.pop(answer["call_id"], None)
            if awaited and not awaited.done():
                awaited.set_result(answer)


@cache
def _hook_livekit() -> None:
    """If another version of LiveKit lacks one of these, the test fails here, before any tool can run."""
    from livekit.agents.llm import ProviderTool
    from livekit.agents.voice.agent_activity import AgentActivity
    from livekit.agents.voice.remote_session import SessionHost
    from livekit.agents.voice.tool_executor import _ToolExecutor

    execute = _ToolExecutor.execute
    offered_tools = AgentActivity.tools.fget
    handle_request = SessionHost._handle_request
    take_message = SessionHost._dispatch_transport_message

    async def execute_in_the_trial(executor: Any, *, run_ctx: RunContext, **options: Any) -> Any:
        router = _routers.get(run_ctx.session)
        if router and not router.runs_for_real(run_ctx.function_call.name):
            options["mock"] = partial(router.ask, run_ctx, options["raw_arguments"])
        return await execute(executor, run_ctx=run_ctx, **options)

    def tools_for_the_trial(activity: Any) -> list[Any]:
        """A provider runs its own tools, so one that may not run for real is kept from the model."""
        router, tools = _routers.get(activity._session), offered_tools(activity)
        if not router:
            return tools
        return [tool for tool in tools if not isinstance(tool, ProviderTool) or router.may_use(tool.id)]

    async def handle_for_the_trial(host: Any, request: Any) -> None:
        router = _routers.get(host._session)
        if router and request.HasField("ping") and host._session._closing:
            return  # closing takes seconds, and an answer would give the caller another turn
        if router and request.HasField("get_agent_info"):
            await host._transport.send_message(router.introduction(host._session))
        await handle_request(host, request)

    def take_answers_too(host: Any, kind: str, message: AgentSessionMessage) -> None:
        if router := _routers.get(host._session):
            router.take(message)
        take_message(host, kind, message)

    _ToolExecutor.execute = execute_in_the_trial
    AgentActivity.tools = property(tools_for_the_trial)
    SessionHost._handle_request = handle_for_the_trial
    SessionHost._dispatch_transport_message = take_answers_too
