"""OpenAI's Realtime API. Its audio comes faster than it plays, so the model is told how much was heard."""

from typing import Any, Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import Field
from pydantic_core import to_json

from evaluations.connectors.base import ToolRequest
from evaluations.connectors.openai_voice import OpenAiVoiceSession, OpenAiVoiceSettings
from evaluations.connectors.voice import VoiceConnector
from evaluations.connectors.websocket import decoded, encoded
from evaluations.core.cost import Usage
from evaluations.net.outage import NotUnderstood, Outage, Withheld
from scenarios_app.spec.base import Row
from scenarios_app.spec.described_settings import choice_labels

FORMAT = {"type": "audio/pcm", "rate": 24_000}
# Our names for two messages that may find their item gone, which harms nothing.
TRUNCATION, WITHDRAWAL = "truncate", "withdraw"
NOT_RUN = '{"error":"This was not run, because the response was cut short. Call it again if it is still needed."}'
# Our request crossed with the server's own. Its response serves as well.
ALREADY_ANSWERING = "conversation_already_has_active_response"
# Compatible servers still use these older names.
RENAMED = {
    "response.audio.delta": "response.output_audio.delta",
    "response.audio.done": "response.output_audio.done",
    "response.audio_transcript.delta": "response.output_audio_transcript.delta",
    "response.audio_transcript.done": "response.output_audio_transcript.done",
    "response.text.delta": "response.output_text.delta",
}
KNOWN_ITEMS = ("message", "function_call", "reasoning")


class RealtimeSettings(OpenAiVoiceSettings):
    turn_detection: Literal["server_vad", "semantic_vad"] = Field(
        "server_vad", json_schema_extra=choice_labels(server_vad="By silence", semantic_vad="By meaning (semantic)")
    )

    @property
    def address(self) -> str:
        return self.url or "wss://api.openai.com/v1/realtime"


class RealtimeSession(OpenAiVoiceSession):
    settings: RealtimeSettings

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._usage: list[Usage] = []
        self._truncated: set[str] = set()
        self._captioned: set[str] = set()
        self._announced: list[Row] = []  # some servers do not list a response's items again at its end
        self._streaming: str | None = None
        self._caller_speaks = self._owes_response = False

    def handshake(self) -> tuple[str, dict[str, str]]:
        url = urlsplit(self.settings.address)
        query = urlencode({**dict(parse_qsl(url.query)), "model": self.settings.model})
        return url._replace(query=query).geturl(), self.bearer()

    async def set_up(self) -> None:
        await self.wait_for(lambda message: message["type"] == "session.created")
        voice = {"voice": self.settings.voice} if self.settings.voice else {}
        session = {
            "type": "realtime",
            "instructions": self.brief.instructions(self.settings.prompt),
            "tools": [{"type": "function", **tool} for tool in self.brief.tools],
            "output_modalities": ["audio"],
            "audio": {
                "input": {"format": FORMAT, "turn_detection": {"type": self.settings.turn_detection}},
                "output": {"format": FORMAT, **voice},
            },
        }
        await self.socket.send({"type": "session.update", "session": session})
        await self.wait_for(lambda message: message["type"] == "session.updated")

    async def send(self, pcm: bytes) -> None:
        await self.socket.send({"type": "input_audio_buffer.append", "audio": encoded(pcm)})

    async def tell(self, note: str) -> None:
        item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": note}]}
        await self.socket.send({"type": "conversation.item.create", "item": item})
        await self._ask_for_a_response()

    def receive(self, message: Row) -> None:
        match RENAMED.get(message["type"], message["type"]):
            case "response.output_audio.delta" if message["item_id"] not in self._truncated:
                self._streaming = message["item_id"]
                self.phone.play(decoded(message["delta"]), message["item_id"])
            case "response.output_audio_transcript.delta":
                self._captioned.add(message["item_id"])
                self.phone.caption(message["delta"], message["item_id"])
            case "response.output_audio_transcript.done" if message["item_id"] not in self._captioned:
                self.phone.caption(message["transcript"], message["item_id"])
            case "response.output_text.delta":
                self.note_unspoken_text()
            case "response.output_item.done":
                self._announced.append(message["item"])
            case "response.output_audio.done":
                self._streaming = None
            case "input_audio_buffer.speech_started":
                self._caller_speaks = True
                self._truncate()
            case "input_audio_buffer.speech_stopped":
                self._caller_speaks, self.is_working = False, True  # a response follows by itself
            case "response.created":
                self.is_working, self._owes_response = True, False
                self.usage_gap = "a response that never ended"
            case "response.done":
                self._finish(message["response"])
            case "error" if message["error"].get("code") == ALREADY_ANSWERING:
                self._owes_response = True
            case "error" if message["error"].get("event_id") not in (TRUNCATION, WITHDRAWAL):
                self.note_error(message["error"])

    def usage(self) -> list[Usage]:
        return self._usage

    def _truncate(self) -> None:
        for item, heard_ms in self.phone.clear(self._streaming).items():
            self._truncated.add(item)
            place = {"item_id": item, "content_index": 0, "audio_end_ms": heard_ms}
            self.phone.start(self.socket.send({"type": "conversation.item.truncate", "event_id": TRUNCATION, **place}))
        self._streaming = None

    def _finish(self, response: Row) -> None:
        self.is_working, self._streaming, self.usage_gap = False, None, None
        if response.get("usage"):
            self._usage.append(_usage(self.settings.model, response["usage"]))
        details = response.get("status_details") or {}
        if response["status"] == "failed":
            self.note_error(details.get("error") or {"type": "server_error", "message": "The response failed"})
        if details.get("reason") == "max_output_tokens":
            raise Outage("The agent's reply was cut off by its token limit.", "lost")
        if details.get("reason") == "content_filter":
            raise Withheld(self.name, details["reason"])
        output, self._announced = response.get("output") or self._announced, []
        if unknown := [item["type"] for item in output if item["type"] not in KNOWN_ITEMS]:
            raise NotUnderstood(self.name, f"an item of type {unknown[0]}")
        items = [item for item in output if item["type"] == "function_call"]
        if response["status"] != "completed":
            self._withdraw(items)
            items = []
        if items or self._owes_response:
            self.phone.start(self._answer([ToolRequest(i["call_id"], i["name"], i["arguments"]) for i in items]))

    def _withdraw(self, calls: list[Row]) -> None:
        """Their response was cancelled, or failed. The model would wait for their results unless told."""
        for call in calls:
            if call.get("status") == "completed":
                item = {"type": "function_call_output", "call_id": call["call_id"], "output": NOT_RUN}
                message = {"type": "conversation.item.create", "event_id": WITHDRAWAL, "item": item}
                self.phone.start(self.socket.send(message))

    async def _answer(self, requests: list[ToolRequest]) -> None:
        for request in requests:
            result = to_json((await self.phone.use(request)).result).decode()
            item = {"type": "function_call_output", "call_id": request.id, "output": result}
            await self.socket.send({"type": "conversation.item.create", "item": item})
        if not self.phone.is_ending:
            await self._ask_for_a_response()

    async def _ask_for_a_response(self) -> None:
        # While the caller speaks, the server will itself respond when they stop.
        self._owes_response = self.is_working
        if not (self.is_working or self._caller_speaks):
            self.is_working = True
            await self.socket.send({"type": "response.create"})


def _usage(model: str, usage: Row) -> Usage:
    """OpenAI counts cached tokens inside the input."""
    given, made = usage.get("input_token_details") or {}, usage.get("output_token_details") or {}
    audio_in, audio_out = given.get("audio_tokens") or 0, made.get("audio_tokens") or 0
    cached_audio = (given.get("cached_tokens_details") or {}).get("audio_tokens") or 0
    cached_text = max((given.get("cached_tokens") or 0) - cached_audio, 0)
    return Usage(
        model=model,
        input_tokens=max(usage["input_tokens"] - audio_in - cached_text, 0),
        output_tokens=max(usage["output_tokens"] - audio_out, 0),
        cache_read_tokens=cached_text,
        input_audio_tokens=max(audio_in - cached_audio, 0),
        output_audio_tokens=audio_out,
        cache_audio_read_tokens=cached_audio,
    )


class RealtimeConnector(VoiceConnector):
    label = "Voice: OpenAI Realtime"
    settings_class = RealtimeSettings
    session_class = RealtimeSession
    own_tools = "none"
