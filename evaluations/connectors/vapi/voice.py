"""An assistant aloud, through Vapi's WebSocket transport."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import AliasPath, Field

from evaluations.connectors.hosted.client import NotFound
from evaluations.connectors.hosted.record import fetch_record
from evaluations.connectors.hosted.replies import understood
from evaluations.connectors.reports import PlatformRecord, RecordedTool
from evaluations.connectors.settings import VoiceSettings
from evaluations.connectors.vapi.assistant import TrialAssistant
from evaluations.connectors.vapi.client import LABEL
from evaluations.connectors.vapi.connector import VapiConnector, VapiSettings
from evaluations.connectors.vapi.envelope import TOOL_CALLS, ToolCall
from evaluations.connectors.voice import VoiceConnector
from evaluations.connectors.websocket import SocketSession
from evaluations.net.outage import NotUnderstood, Outage
from evaluations.sources.shared.payloads import Payload, dig
from evaluations.sources.vendors.vapi import PLATFORM_FAILED
from scenarios_app.spec.base import Row

RATE = 16_000
TRANSPORT = {
    "provider": "vapi.websocket",
    "audioFormat": {"format": "pcm_s16le", "container": "raw", "sampleRate": RATE},
}
GREETING_SECONDS = 8
REASON_SECONDS = 10
LOOK_SECONDS = 0.25
TRANSFERRED = "assistant-forwarded-call"
# The last two are limits that the assistant's owner has set.
HUNG_UP = ("assistant-ended-call", "assistant-said-end-call-phrase", "silence-timed-out", "exceeded-max-duration")


class VapiVoiceSettings(VapiSettings, VoiceSettings):
    pass


class _Placed(Payload):
    id: str
    url: str = Field(validation_alias=AliasPath("transport", "websocketCallUrl"))


class VapiVoiceSession(SocketSession):
    connector: "VapiVoiceConnector"
    hears_at = speaks_at = RATE
    has_captions = False  # Vapi's own are recognised from the sound too, and do not say which audio they are of

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._assistant = TrialAssistant(self.connector, self.brief, self.link)
        self._end_reason: str | None = None

    @property
    def greeting_seconds(self) -> float:
        return GREETING_SECONDS if self._assistant.greets else 0

    async def connect(self) -> None:
        request = {**self._assistant.request, "transport": TRANSPORT}
        self._call = understood(LABEL, _Placed, await self.connector.client.request_once("POST", "/call", request))
        self.connector.leftovers.add("/call", self._call.id)
        await super().connect()

    def handshake(self) -> tuple[str, dict[str, str]]:
        return self._call.url, {}

    async def set_up(self) -> None:
        self.name = self.socket.name = self.connector.client.label  # the address is all that it takes to join the call

    async def send(self, pcm: bytes) -> None:
        await self.socket.send_audio(pcm)

    async def send_keys(self, keys: str) -> None:
        """This transport has no message for keys, so Vapi is given what it would make of them on a telephone."""
        if entry := self._assistant.keypad_entry(keys):
            await self.socket.send({"type": "add-message", "message": entry, "triggerResponseEnabled": True})
        else:
            await super().send_keys(keys)

    async def listen(self) -> None:
        """Vapi closes the line in the same way whether the assistant hung up or a provider failed."""
        try:
            await self._listen_until_it_ends()
        except Outage as outage:
            if outage.kind != "lost" or isinstance(outage, NotUnderstood):
                raise
            if not await self._learn_why_it_ended():
                raise
        reason = self._end_reason or ""
        if not reason.startswith((TRANSFERRED, *HUNG_UP)):
            raise self._cut_short(reason)
        self.link.report.call_ended("transfer" if reason == TRANSFERRED else "hang_up")
        await asyncio.Future()  # the caller ends the call, once it has heard what is still to be played

    def receive(self, message: Row) -> None:
        match message.get("type"):
            case "user-interrupted":
                self.phone.clear()
            case "status-update" if message.get("status") == "ended":
                self._end_reason = message.get("endedReason")
            case kind if kind == TOOL_CALLS:
                for call in map(ToolCall.model_validate, message["toolCallList"]):
                    self._assistant.report_keys(call)
            case "error":
                self.setback = self.error(message)
            case kind if message.get("audio"):
                raise NotUnderstood(self.name, f"audio in a message named {kind}")

    async def hang_up(self) -> None:
        await self.socket.send({"type": "end-call"})

    async def platform_record(self) -> PlatformRecord:
        record = await fetch_record(self.connector.client, self._call.id, began_ms=0)
        if (reason := await self._recorded_reason()) and PLATFORM_FAILED.search(reason):
            self.setback = self._cut_short(reason)
        if record.tools is None:
            return record
        try:
            await self._assistant.envelope.deliveries.require(tool.name for tool in record.tools)
        except Outage as outage:
            self.setback = outage
            return replace(record, tools=None)
        return replace(record, tools=[self._finished(tool) for tool in record.tools])

    async def _listen_until_it_ends(self) -> None:
        with self._reading():
            while not self._end_reason:
                received = await self.socket.receive_audio_or_message()
                if isinstance(received, bytes):
                    self.phone.play(received)
                else:
                    self.phone.note_life()
                    self.receive(received)

    async def _learn_why_it_ended(self) -> str | None:
        self.is_working = True  # so that the caller does not talk into a closed line
        with suppress(TimeoutError, Outage):
            async with asyncio.timeout(REASON_SECONDS):
                while not (reason := await self._recorded_reason()):  # noqa: ASYNC110
                    await asyncio.sleep(LOOK_SECONDS)
                self._end_reason = reason
        self.is_working = False
        return self._end_reason

    async def _recorded_reason(self) -> str | None:
        with suppress(NotFound):
            return dig(await self.connector.client.call(self._call.id), "endedReason")
        return None

    def _cut_short(self, reason: str) -> Outage:
        return Outage(f'Vapi ended the call with "{reason}".', "lost")

    def _finished(self, tool: RecordedTool) -> RecordedTool:
        """A tool that ends the call leaves no time for its result to be logged."""
        if tool.returned_ms is None and self._assistant.ending_of(tool.name):
            return replace(tool, returned_ms=tool.called_ms)
        return tool


class VapiVoiceConnector(VapiConnector, VoiceConnector):
    label = "Voice: an assistant on Vapi"
    settings_class: ClassVar[type[VapiVoiceSettings]] = VapiVoiceSettings
    session_class = VapiVoiceSession
    settings: VapiVoiceSettings
