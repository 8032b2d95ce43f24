"""For a bot that is built on Pipecat 1.15."""

import asyncio
import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import aiohttp

from .portal import SIGNATURE, Trial, require_signed, send_to_inbox

ROUTED = "voiceproof_routed"
_confirming: set[asyncio.Task[Any]] = set()  # the event loop alone would not keep them


def route_tools(llm: Any, body: Any, keep: Collection[str] = ()) -> Trial | None:
    """`body` is what the call began with. In a production call this does nothing, and returns None.

    `keep` names the tools that touch nothing outside the bot, and so run in a test as they always do.
    """
    if not isinstance(body, Mapping) or "tools_url" not in body:
        return None
    require_signed(body["tools_url"], body.get(SIGNATURE))
    run_function_call = llm._run_function_call

    async def ask_the_trial(params: Any) -> None:
        answer = await _post(body["tools_url"], params.function_name, dict(params.arguments))
        await params.result_callback(answer.get("result", answer))

    async def run_in_the_trial(call: Any) -> None:
        """Handlers can be registered at any time, so each is replaced just as it is about to run."""
        if call.function_name not in {*keep, *llm._cancel_tool_names}:  # the latter are Pipecat's own
            llm._functions[call.function_name] = replace(call.registry_item, handler=ask_the_trial)
        await run_function_call(call)

    llm._run_function_call = run_in_the_trial
    if body.get(ROUTED):  # the test waits to be told
        task = asyncio.create_task(_post(body["tools_url"], ROUTED, {}))
        _confirming.add(task)
        task.add_done_callback(_confirming.discard)
    context = body["context"]
    return Trial(body["conversation_id"], json.loads(context) if isinstance(context, str) else context)


async def send_call(context: Any, trial: Trial | None, call_id: str | None = None) -> None:
    """Send the messages of the bot's `LLMContext` to the portal, unless the call was a test."""
    if not trial:
        messages = [message for message in context.get_messages() if isinstance(message, dict)]
        await send_to_inbox({"id": call_id, "messages": messages})


async def _post(tools_url: str, name: str, arguments: dict[str, Any]) -> Any:
    url = f"{tools_url}/{quote(name, safe='')}"
    async with aiohttp.ClientSession() as http, http.post(url, json=arguments) as reply:
        return await reply.json()
