"""Google's Gemini Live. Its messages have no type, and one can hold several things."""

from typing import Any

from evaluations.connectors.base import Request
from evaluations.connectors.voice import VoiceConnector, VoiceSession, decoded, encoded
from evaluations.core.cost import Usage
from evaluations.outage import Withheld, broken_off
from scenarios_app.spec.base import Row

# The model's own doing. Google has dozens of other reasons to end a turn, nearly all of them its filters.
OWN_ENDINGS = ("TURN_COMPLETE_REASON_UNSPECIFIED", "NEED_MORE_INPUT", "RESPONSE_REJECTED", "MALFORMED_FUNCTION_CALL")
GAVE_UP = ("MAX_REGENERATION_REACHED", "GENERATED_OTHER")


class GeminiSession(VoiceSession):
    hears_at, speaks_at = 16_000, 24_000

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._turn, self._turn_is_open = 0, False
        self._usage: dict[int, Usage] = {}
        self._withdrawn: set[str] = set()

    def address(self) -> tuple[str, dict[str, str]]:
        return self.agent.address, {"x-goog-api-key": self.key} if self.key else {}

    async def set_up(self) -> None:
        model, instructions = self.agent.model or "", self.brief.instructions(self.agent.prompt)
        functions = [
            {"name": tool["name"], "description": tool["description"], "parametersJsonSchema": tool["parameters"]}
            for tool in self.brief.tools
        ]
        generation: Row = {"responseModalities": ["AUDIO"]}
        if voice := self.agent.voice:
            generation["speechConfig"] = {"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": voice}}}
        setup = {
            "model": model if "/" in model else f"models/{model}",
            "generationConfig": generation,
            "outputAudioTranscription": {},
            **({"systemInstruction": {"parts": [{"text": instructions}]}} if instructions else {}),
            **({"tools": [{"functionDeclarations": functions}]} if functions else {}),
        }
        await self.socket.send({"setup": setup})
        await self.wait_for(lambda message: "setupComplete" in message)

    async def send(self, pcm: bytes) -> None:
        audio = {"data": encoded(pcm), "mimeType": f"audio/pcm;rate={self.hears_at}"}
        await self.socket.send({"realtimeInput": {"audio": audio}})

    def receive(self, message: Row) -> None:
        if error := message.get("error"):
            raise self.error(error)
        content = message.get("serverContent") or {}
        calls = (message.get("toolCall") or {}).get("functionCalls")
        if (calls or content.get("modelTurn")) and not self._turn_is_open:
            self._turn, self._turn_is_open, self.is_working = self._turn + 1, True, True
        self._content(content)
        if usage := message.get("usageMetadata"):
            # A turn's last figure stands for it, and one that comes after its end is still its own.
            self._usage[self._turn] = _usage(self.agent.model or "", usage)
        self.usage_gap = "a turn that never ended" if self._turn and self._turn not in self._usage else None
        if (ending := content.get("turnCompleteReason")) and ending not in OWN_ENDINGS:
            raise (broken_off if ending in GAVE_UP else Withheld)(self.socket.name, ending)
        self._withdrawn.update((message.get("toolCallCancellation") or {}).get("ids") or ())
        if calls:
            self.phone.start(self._answer([Request(c.get("id", ""), c["name"], c.get("args") or {}) for c in calls]))

    def shows_life(self, message: Row) -> bool:
        return bool({"modelTurn", "turnComplete"} & set(message.get("serverContent") or ())) or "toolCall" in message

    def usage(self) -> list[Usage]:
        return list(self._usage.values())

    def _content(self, content: Row) -> None:
        for part in (content.get("modelTurn") or {}).get("parts") or ():
            if (blob := part.get("inlineData")) and blob.get("data"):
                self.phone.play(decoded(blob["data"]), str(self._turn))
        if text := (content.get("outputTranscription") or {}).get("text"):
            # A turn's first words can come ahead of its audio.
            self.phone.caption(text, str(self._turn + (not self._turn_is_open)))
        if content.get("interrupted"):
            self.phone.clear(str(self._turn) if self._turn_is_open else None)
        if content.get("turnComplete"):
            self._turn += not self._turn_is_open and self._turn in self._usage  # a turn with no output
            self._turn_is_open, self.is_working = False, content.get("interactionStatus") == "IN_PROGRESS"

    async def _answer(self, requests: list[Request]) -> None:
        answers = [await self.phone.use(request) for request in requests if request.id not in self._withdrawn]
        responses = [
            {"id": request.id, "name": request.name, "response": {"output": result} if ok else result}
            for request, ok, result in answers
            if request.id not in self._withdrawn
        ]
        if responses:
            self.is_working = True
            await self.socket.send({"toolResponse": {"functionResponses": responses}})


def _usage(model: str, usage: Row) -> Usage:
    """The prompt's count takes in cached tokens. The response's leaves out thoughts, which are billed as text."""

    def audio(details: str) -> int:
        return sum(each.get("tokenCount", 0) for each in usage.get(details) or () if each.get("modality") == "AUDIO")

    audio_in, audio_out, cached_audio = map(audio, (f"{of}TokensDetails" for of in ("prompt", "response", "cache")))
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
    session_class = GeminiSession


CONNECTOR = GeminiConnector
