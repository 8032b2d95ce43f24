"""Google's Gemini Live. Its messages have no type, and one can hold several things."""

from typing import Any, Literal

from pydantic import Field, field_validator

from evaluations.connectors.base import ToolRequest
from evaluations.connectors.content import refuse_unread
from evaluations.connectors.settings import (
    ModelName,
    Prompt,
    Secret,
    SocketAddress,
    VoiceName,
    VoiceSettings,
)
from evaluations.connectors.voice import VoiceConnector
from evaluations.connectors.voice_model import ModelSession
from evaluations.connectors.websocket import decoded, encoded
from evaluations.core.cost import Usage
from evaluations.net.outage import NotUnderstood, Withheld, broken_off
from scenarios_app.spec.base import Row
from scenarios_app.spec.described_settings import choice_labels

HOST = "wss://generativelanguage.googleapis.com"
PATH = "/ws/google.ai.generativelanguage.v1.GenerativeService.BidiGenerateContent"
# The model's own doing. Google has dozens of other reasons to end a turn, nearly all of them its filters.
OWN_ENDINGS = ("TURN_COMPLETE_REASON_UNSPECIFIED", "NEED_MORE_INPUT", "RESPONSE_REJECTED", "MALFORMED_FUNCTION_CALL")
GAVE_UP = ("MAX_REGENERATION_REACHED", "GENERATED_OTHER")
# Code is how some models work out a call, which then comes as a call too.
KNOWN_IN_PARTS = ("inlineData", "text", "functionCall", "thoughtSignature", "executableCode", "codeExecutionResult")


class GeminiSettings(VoiceSettings):
    key_variables = {f"{HOST}:443": "GEMINI_API_KEY"}

    url: SocketAddress | None = Field(None, description="Leave it empty for Google's own API.")
    key: Secret = None
    model: ModelName
    prompt: Prompt = ""
    voice: VoiceName = None
    thinking_level: Literal["minimal", "low", "medium", "high", "xhigh"] | None = Field(
        None,
        description="Extended-thinking models need one. Some others refuse any.",
        json_schema_extra=choice_labels(xhigh="Extra high"),
    )
    tool_behavior: Literal["blocking", "non_blocking"] | None = Field(
        None,
        title="While a tool runs",
        description="Choose what your agent does in production.",
        json_schema_extra=choice_labels(
            unset="The model's default", blocking="Wait (blocking)", non_blocking="Talk (non-blocking)"
        ),
    )

    @property
    def address(self) -> str:
        return self.url or HOST + PATH

    @field_validator("thinking_level", "tool_behavior", mode="before")
    @classmethod
    def _in_any_case(cls, choice: object) -> object:
        """Google writes these in capitals."""
        return choice.lower() if isinstance(choice, str) else choice


class GeminiSession(ModelSession):
    settings: GeminiSettings
    hears_at, speaks_at = 16_000, 24_000

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._turn, self._turn_is_open = 0, False
        self._usage: dict[int, Usage] = {}
        self._withdrawn: set[str] = set()
        self._first_came_in: dict[str, str] = {}

    def handshake(self) -> tuple[str, dict[str, str]]:
        return self.settings.address, {"x-goog-api-key": self.settings.key} if self.settings.key else {}

    async def set_up(self) -> None:
        model, instructions = self.settings.model, self.brief.instructions(self.settings.prompt)
        functions = [
            {"name": tool["name"], "description": tool["description"], "parametersJsonSchema": tool["parameters"]}
            for tool in self.brief.tools
        ]
        if behavior := self.settings.tool_behavior:
            functions = [{**function, "behavior": behavior.upper()} for function in functions]
        generation: Row = {"responseModalities": ["AUDIO"]}
        if level := self.settings.thinking_level:
            generation["thinkingConfig"] = {"thinkingLevel": level.upper()}
        if voice := self.settings.voice:
            generation["speechConfig"] = {"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": voice}}}
        setup: Row = {
            "model": model if "/" in model else f"models/{model}",
            "generationConfig": generation,
            "outputAudioTranscription": {},
        }
        if instructions:
            setup["systemInstruction"] = {"parts": [{"text": instructions}]}
        if functions:
            setup["tools"] = [{"functionDeclarations": functions}]
        await self.socket.send({"setup": setup})
        await self.wait_for(lambda message: "setupComplete" in message)

    async def send(self, pcm: bytes) -> None:
        audio = {"data": encoded(pcm), "mimeType": f"audio/pcm;rate={self.hears_at}"}
        await self.socket.send({"realtimeInput": {"audio": audio}})

    async def tell(self, note: str) -> None:
        await self.socket.send({"realtimeInput": {"text": note}})

    def receive(self, message: Row) -> None:
        if error := message.get("error"):
            raise self.error(error)
        content = message.get("serverContent") or {}
        parts = [part for part in (content.get("modelTurn") or {}).get("parts") or () if not part.get("thought")]
        calls = self._new_calls(message, parts)
        if (calls or content.get("modelTurn")) and not self._turn_is_open:
            self._turn, self._turn_is_open, self.is_working = self._turn + 1, True, True
        for part in parts:
            self._part(part)
        self._content(content)
        if usage := message.get("usageMetadata"):
            # A turn's last figure stands for it, and one that comes after its end is still its own.
            self._usage[self._turn] = _usage(self.settings.model, usage)
        self.usage_gap = "a turn that never ended" if self._turn and self._turn not in self._usage else None
        if (ending := content.get("turnCompleteReason")) and ending not in OWN_ENDINGS:
            raise broken_off(self.name, ending) if ending in GAVE_UP else Withheld(self.name, ending)
        self._withdrawn.update((message.get("toolCallCancellation") or {}).get("ids") or ())
        if calls:
            self.phone.start(
                self._answer([ToolRequest(c.get("id", ""), c["name"], c.get("args") or {}) for c in calls])
            )

    def shows_life(self, message: Row) -> bool:
        return bool({"modelTurn", "turnComplete"} & set(message.get("serverContent") or ())) or "toolCall" in message

    def usage(self) -> list[Usage]:
        return list(self._usage.values())

    def _new_calls(self, message: Row, parts: list[Row]) -> list[Row]:
        """A call can come among a turn's parts, by itself, or both ways."""
        ways = {
            "parts": [part["functionCall"] for part in parts if part.get("functionCall")],
            "toolCall": (message.get("toolCall") or {}).get("functionCalls") or [],
        }
        return [
            call
            for way, calls in ways.items()
            for call in calls
            if not call.get("id") or self._first_came_in.setdefault(call["id"], way) == way
        ]

    def _part(self, part: Row) -> None:
        others = {key: value for key, value in part.items() if key not in KNOWN_IN_PARTS and value}
        refuse_unread(self.name, (key for key in others if not key.endswith(("Metadata", "Resolution"))))
        if (blob := part.get("inlineData")) and blob.get("data"):
            kind, _, rate = (blob.get("mimeType") or "audio/pcm").replace(" ", "").partition(";rate=")
            if kind != "audio/pcm" or rate not in ("", str(self.speaks_at)):
                raise NotUnderstood(self.name, f"data of type {blob['mimeType']}")
            self.phone.play(decoded(blob["data"]), str(self._turn))
        elif (part.get("text") or "").strip():
            self.note_unspoken_text()

    def _content(self, content: Row) -> None:
        if text := (content.get("outputTranscription") or {}).get("text"):
            # A turn's first words can come ahead of its audio.
            turn = self._turn if self._turn_is_open else self._turn + 1
            self.phone.caption(text, str(turn))
        if content.get("interrupted"):
            self.phone.clear(str(self._turn) if self._turn_is_open else None)
        if content.get("turnComplete"):
            if not self._turn_is_open and self._turn in self._usage:  # a turn with no output
                self._turn += 1
            self._turn_is_open, self.is_working = False, content.get("interactionStatus") == "IN_PROGRESS"

    async def _answer(self, requests: list[ToolRequest]) -> None:
        answers = [await self.phone.use(request) for request in requests if request.id not in self._withdrawn]
        responses = [
            {"id": request.id, "name": request.name, "response": {"output": result} if ok else result}
            for request, ok, result in answers
            if request.id not in self._withdrawn
        ]
        if responses and not self.phone.is_ending:
            self.is_working = True
            await self.socket.send({"toolResponse": {"functionResponses": responses}})


def _usage(model: str, usage: Row) -> Usage:
    """The prompt's count takes in cached tokens. The response's leaves out thoughts, which are billed as text."""

    def audio(details: str) -> int:
        return sum(each.get("tokenCount", 0) for each in usage.get(details) or () if each.get("modality") == "AUDIO")

    audio_in, audio_out = audio("promptTokensDetails"), audio("responseTokensDetails")
    cached_audio = audio("cacheTokensDetails")
    cached_text = max(usage.get("cachedContentTokenCount", 0) - cached_audio, 0)
    prompt = usage.get("promptTokenCount", 0) + usage.get("toolUsePromptTokenCount", 0)
    return Usage(
        model=model,
        input_tokens=max(prompt - audio_in - cached_text, 0),
        output_tokens=max(usage.get("responseTokenCount", 0) - audio_out, 0) + usage.get("thoughtsTokenCount", 0),
        cache_read_tokens=cached_text,
        input_audio_tokens=max(audio_in - cached_audio, 0),
        output_audio_tokens=audio_out,
        cache_audio_read_tokens=cached_audio,
    )


class GeminiConnector(VoiceConnector):
    label = "Voice: Gemini Live"
    settings_class = GeminiSettings
    session_class = GeminiSession
    own_tools = "none"
