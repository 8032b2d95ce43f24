"""OpenAI's GPT-Live. It listens and speaks all the time, and hands tool calls to a second model."""

from typing import Any

from pydantic import Field
from pydantic_core import to_json

from evaluations.connectors.base import ToolRequest
from evaluations.connectors.openai_voice import OpenAiVoiceSession, OpenAiVoiceSettings
from evaluations.connectors.usage import openai_usage
from evaluations.connectors.voice import VoiceConnector
from evaluations.connectors.websocket import decoded, encoded
from evaluations.core.cost import Usage
from evaluations.net.outage import NotUnderstood, Outage, Withheld, broken_off
from scenarios_app.spec.base import Label, Row

NOT_CALLS = ("message", "reasoning", "compaction")


class LiveSettings(OpenAiVoiceSettings):
    tool_model: Label = Field(
        title="Model for tool calls", description="The Responses model that GPT-Live hands tasks to."
    )

    @property
    def address(self) -> str:
        return self.url or "wss://api.openai.com/v1/live/sessions"


class LiveSession(OpenAiVoiceSession):
    settings: LiveSettings
    bills_by_the_minute = streams_silence = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._usage: list[Usage] = []
        self._requests: dict[str | None, list[ToolRequest]] = {}
        self.usage_gap = "the session's last seconds"

    def handshake(self) -> tuple[str, dict[str, str]]:
        return self.settings.address, self.bearer()

    async def set_up(self) -> None:
        instructions = self.brief.instructions(self.settings.prompt)
        # Left to itself, the Responses API makes a schema strict, and so every optional parameter required.
        tools = [{"type": "function", "strict": False, **tool} for tool in self.brief.tools]
        backend = {"model": self.settings.tool_model, "instructions": instructions, "tools": tools}
        voice = {"output": {"voice": self.settings.voice}} if self.settings.voice else {}
        session = {
            "model": self.settings.model,
            "instructions": instructions,
            "audio": {"format": {"type": "audio/pcm", "rate": self.hears_at}, **voice},
            "delegation": {"type": "responses", "responses": backend},
        }
        await self.socket.send({"type": "session.start", "session": session})
        await self.wait_for(lambda message: message["type"] == "session.started")

    async def send(self, pcm: bytes) -> None:
        await self.socket.send({"type": "session.input_audio.append", "audio": encoded(pcm)})

    async def tell(self, note: str) -> None:
        content = f"{note} Respond to this now."
        await self.socket.send({"type": "session.instructions.append", "delegation_id": None, "content": content})

    def receive(self, message: Row) -> None:
        match message["type"]:
            case "session.output_audio.delta":
                self.phone.play(decoded(message["delta"]))
            case "session.output_transcript.delta":
                self.phone.caption(message["delta"])
            case "session.delegation.created":
                self.is_working = True
            case "response.event":
                self._from_backend(message["event"], message.get("delegation_id"))
            case "session.usage.updated":
                self.billed_seconds = float(message["usage"]["seconds"])
            case "session.closed":
                self.billed_seconds, self.usage_gap = float(message["usage"]["seconds"]), None
                if message["reason"] != "close_requested":
                    raise Outage(f"{self.name} ended the session ({message['reason']}).", "lost")
            case "error":
                self.note_error(message["error"])

    async def hang_up(self) -> None:
        await self.socket.send({"type": "session.close"})
        await self.wait_for(lambda message: message["type"] == "session.closed")

    def usage(self) -> list[Usage]:
        return self._usage

    def _from_backend(self, event: Row, delegation: str | None) -> None:
        item, response = event.get("item") or {}, event.get("response") or {}
        if response.get("usage") and event["type"] in ("response.completed", "response.incomplete", "response.failed"):
            if not (usage := openai_usage(self.settings.tool_model, response["usage"])):
                raise NotUnderstood(self.name, "usage with no token counts")
            self._usage.append(usage)
        cut_by = (response.get("incomplete_details") or {}).get("reason")
        match event["type"]:
            case "response.created":
                self.is_working = True
            case "response.output_item.done" if item["type"] == "function_call":
                if item.get("status") in ("completed", None):
                    request = ToolRequest(item["call_id"], item["name"], item["arguments"])
                    self._requests.setdefault(delegation, []).append(request)
            case "response.output_item.done" if item["type"] not in NOT_CALLS:
                raise NotUnderstood(self.name, f"an item of type {item['type']}")
            case "response.incomplete" if cut_by == "content_filter":
                raise Withheld(self.name, cut_by)
            case "response.incomplete" if cut_by != "steered":  # a steered response is followed by another
                raise broken_off(self.name, cut_by or "incomplete")
            case "response.completed" | "response.incomplete":
                self.is_working = False
                if requests := self._requests.pop(delegation, None):
                    self.phone.start(self._answer(requests))
            case "response.failed" | "error":
                self.note_error(response.get("error") or event)
                self.is_working = False
                if event["type"] == "response.failed":
                    self._requests.pop(delegation, None)

    async def _answer(self, requests: list[ToolRequest]) -> None:
        for request in requests:
            result = to_json((await self.phone.use(request)).result).decode()
            item = {"type": "function_call_output", "call_id": request.id, "output": result}
            await self.socket.send({"type": "response.item.create", "item": item})
        if not self.phone.is_ending:
            self.is_working = True
            await self.socket.send({"type": "response.create"})


class LiveConnector(VoiceConnector):
    label = "Voice: GPT-Live"
    settings_class = LiveSettings
    session_class = LiveSession
    own_tools = "none"
