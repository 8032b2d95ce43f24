"""The Vapi stand-in, aloud."""

import asyncio
from datetime import UTC, datetime

from tests.support import vapi
from tests.support.vapi.documents import adapter, checked, stamp
from tests.support.voice_agents.call import Call

EVENTS = {
    "speech-update": "ClientMessageSpeechUpdate",
    "user-interrupted": "ClientMessageUserInterrupted",
    "tool-calls": "ClientMessageToolCalls",
}


class Vapi(Call):
    hears_at = speaks_at = 16_000

    @staticmethod
    def platform():
        for kind in EVENTS.values():  # they are slow to load
            adapter(kind)
        return vapi.Vapi()

    async def open(self):
        self.id = self.request.path.split("/")[1]
        self.conversation = self.hosted_on.conversations[self.id]
        self.conversation.began = datetime.now(UTC)
        self.hosted_on.calls[self.id] |= {"status": "in-progress", "startedAt": stamp(self.conversation.began)}
        self.end_reason = "phone-call-provider-closed-websocket"
        audio = self.conversation.request["transport"]["audioFormat"]
        assert (audio["format"], audio["sampleRate"]) == ("pcm_s16le", self.hears_at)
        self.ready.set()

    async def receive(self, message):
        match checked("ClientInboundMessageMessage", message)["type"]:
            case "add-message":
                self.cues.put_nowait(message["message"]["content"])
            case "end-call":
                self.end_reason = "customer-ended-call"
                await self.socket.close()

    async def event(self, kind, **fields):
        if kind in self.conversation.assistant["clientMessages"]:
            await self.send(checked(EVENTS[kind], {"type": kind, **fields}))

    async def caller_stopped(self):
        self.conversation.note("user", message="Something was said.")
        await self.event("speech-update", status="stopped", role="user")

    async def stop_talking(self):
        await self.event("user-interrupted")

    async def reply(self, text, pcm, tool, args):
        if text:
            self.conversation.note("bot", message=text)
            await self.socket.send_bytes(pcm)
        if not tool:
            return None
        call = self.conversation.tool_call(tool, args)
        await self.event("tool-calls", toolCallList=[call], toolWithToolCallList=[])
        return await self.conversation.use(call)

    async def hang_up(self, reason):
        self.end_reason = reason
        await self.socket.close()

    async def fail(self, message):
        """Vapi closes in good order, and only its record says why."""
        await self.hang_up("pipeline-error-openai-llm-failed")

    def end(self):
        self._ending = asyncio.create_task(self._write_the_record())

    async def _write_the_record(self):
        await self.conversation.end()
        self.hosted_on.end_call(self.id, self.end_reason, self.conversation.log, datetime.now(UTC))
