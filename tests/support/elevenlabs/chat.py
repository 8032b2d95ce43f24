"""One conversation as the ElevenLabs stand-in has it. A behaviour is a coroutine function that takes one of these."""

import asyncio
import itertools
import json
import time

from tests.support.calls import BOOKING, CONFIRMATION, SLOT
from tests.support.elevenlabs import documents
from tests.support.elevenlabs.checks import check_from_client, check_from_server

ALWAYS_SENT = ("conversation_initiation_metadata", "ping", "client_tool_call", "client_error")
ids = (f"conv_{number}" for number in itertools.count())


async def books(chat):
    await chat.turns.get()
    await chat.say(None, "check_availability", SLOT)
    await chat.say("One moment, please.", "create_reservation", BOOKING)
    await chat.finish(CONFIRMATION)
    while await chat.turns.get():
        await chat.finish("Goodbye.")


class Chat:
    def __init__(self, platform, socket):
        self.platform, self.socket, self.id = platform, socket, next(ids)
        self.received, self.transcript = [], []
        self.ready, self.turns, self.results = asyncio.Event(), asyncio.Queue(), asyncio.Queue()
        self.event_id, self._began = 1, time.monotonic()

    @property
    def second(self):
        """Each turn takes at least one, since a record whose times are all the same is read as having none."""
        return max(int(time.monotonic() - self._began), self.event_id - 1)

    def of_type(self, kind):
        return [message for message in self.received if message.get("type") == kind]

    async def send(self, kind, **content):
        check_from_server(message := {"type": kind, **content})
        if kind in (*ALWAYS_SENT, *self.platform.config["conversation"]["client_events"]):
            await self.socket.send_json(message)

    async def receive(self, message):
        check_from_client(message)
        self.received.append(message)
        match message.get("type"):
            case "conversation_initiation_client_data":
                await self._begin(message)
            case "user_message":
                self.event_id += 1
                self.transcript.append(documents.says("user", message["text"], self.second))
                self.turns.put_nowait(message["text"])
            case "client_tool_result":
                self.results.put_nowait(message)

    async def _begin(self, opening):
        platform, config = self.platform, self.platform.config
        self.overrides = opening["conversation_config_override"]
        _check_allowed(self.overrides, platform.allowed)
        prompt = config["agent"]["prompt"] | self.overrides.get("agent", {}).get("prompt", {})
        offered = [platform.tools[each]["tool_config"] for each in prompt["tool_ids"]]
        self.tools = {tool["name"]: tool for tool in offered}
        self.record = documents.conversation(
            self.id, time.time(), "in-progress", self.transcript, opening["dynamic_variables"]
        )
        platform.calls[self.id] = self.record
        formats = {**config["asr"], **config["tts"]}
        await self.send(
            "conversation_initiation_metadata",
            conversation_initiation_metadata_event={"conversation_id": self.id, **formats},
        )
        await self.send("ping", ping_event={"event_id": 7, "ping_ms": None})
        self.ready.set()

    def end(self):
        if self.ready.is_set():
            self.record["status"] = "done"

    async def say(self, text, tool=None, args=None):
        """Returns at once, or with the tool's result."""
        if text:
            self.transcript.append(documents.says("agent", text, self.second))
            words = {"agent_response": text, "event_id": self.event_id, "response_id": next(ids)}
            await self.send("agent_response", agent_response_event=words)
        if not tool:
            return None
        if self.tools[tool]["type"] != "client":
            self.platform.production_uses.append(tool)
            return await self.run(tool, args, "webhook")
        key = await self.ask_for(tool, args)
        answer = await self.results.get()
        assert answer["tool_call_id"] == key
        self.transcript += documents.uses(key, tool, args, answer["result"], self.second, answer["is_error"])
        return json.loads(answer["result"]) if answer["result"].startswith("{") else answer["result"]

    async def ask_for(self, tool, args):
        call = {"tool_name": tool, "tool_call_id": next(ids), "parameters": args, "event_id": self.event_id}
        await self.send("client_tool_call", client_tool_call={**call, "expects_response": True})
        return call["tool_call_id"]

    async def run(self, tool, args, kind="system", result='{"id": "R1"}', is_error=False):
        """A tool on ElevenLabs' own side."""
        use = {"tool_name": tool, "tool_call_id": next(ids), "tool_type": kind, "event_id": self.event_id}
        how = {"expects_response": True, "disable_interruptions": False, "response_timeout_secs": 20}
        await self.send("agent_tool_request", agent_tool_request={**use, **how, "execution_mode": "immediate"})
        self.transcript += documents.uses(use["tool_call_id"], tool, args, result, self.second, is_error)
        use |= {"is_error": is_error, "is_called": True}
        await self.send("agent_tool_response", agent_tool_response=use)
        whole = {**use, "full_tool_result": result}
        await self.send("agent_tool_response_full_payload", agent_tool_response_full_payload=whole)

    async def finish(self, text=None):
        await self.say(text)
        await self.send("agent_response_complete", agent_response_complete_event={"event_id": self.event_id})

    async def fail(self, message):
        await self.send("client_error", error_event={"code": 1011, "message": message})


def _check_allowed(overrides, allowed):
    for name, value in overrides.items():
        if isinstance(value, dict):
            _check_allowed(value, allowed.get(name, {}))
        else:
            assert allowed.get(name.removesuffix("_strict")), f"The override of {name} is not allowed."
