"""A stand-in for GPT-Live."""

import base64
import json

from tests.support.voice_agents.call import Call, b64, check, ids


class GptLive(Call):
    SESSION = {"id": "live_1", "expires_at": 2_000_000_000, "model": "gpt-live-1.1", "status": "active"}
    USAGE = {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 400}, "output_tokens": 50}
    responses = 0

    async def event(self, kind, **fields):
        from openai.types.live import ServerEvent

        message = {"type": kind, **({} if kind == "session.output_audio.delta" else {"event_id": next(ids)}), **fields}
        self.strict and check(ServerEvent, message)
        await self.send(message)

    async def open(self):
        self.waiting, self.outputs, self.sent = bytearray(), [], 0

    async def receive(self, message):
        from openai.types.live import ClientEvent

        self.strict and check(ClientEvent, message)
        match message["type"]:
            case "session.start":
                await self.event("session.started", session=self.SESSION)
                self.ready.set()
            case "session.input_audio.append":
                await self.hear(base64.b64decode(message["audio"]))
                await self._stream()
            case "session.instructions.append":
                self.cues.put_nowait(message["content"])
            case "response.item.create":
                self.outputs.append(json.loads(message["item"]["output"]))
            case "response.create":
                await self._backend({"type": "response.completed", "response": {"usage": self.USAGE}})
                self.results.put_nowait(self.outputs.pop())
            case "session.close":
                await self.event(
                    "session.closed", reason="close_requested", session=self.SESSION, usage={"seconds": 30}
                )

    async def _stream(self):
        """In real time, with silence where there is nothing to say."""
        frame, self.waiting = bytes(self.waiting[:960]).ljust(960, b"\0"), self.waiting[960:]
        await self.event("session.output_audio.delta", delta=b64(frame))
        self.sent += 1
        if self.sent % 100 == 0:
            await self.event("session.usage.updated", usage={"seconds": self.sent // 50})

    async def _backend(self, event):
        self.responses += event["type"] == "response.completed"
        await self.event("response.event", delegation_id="item_1", event=event)

    async def stop_talking(self):
        self.waiting.clear()

    async def reply(self, text, pcm, tool, args):
        if text:
            start = self.sent * 20 + len(self.waiting) // 48
            await self.event(
                "session.output_transcript.delta", delta=f" {text}", start_ms=start, end_ms=start + len(pcm) // 48
            )
            self.waiting += pcm
        if tool:
            delegation = {"id": "item_1", "type": "delegation", "target": "responses"}
            item = {"type": "function_call", "status": "completed", "call_id": next(ids), "name": tool}
            await self.event("session.delegation.created", delegation=delegation, offset_ms=self.sent * 20)
            await self._backend({"type": "response.output_item.done", "item": {**item, "arguments": json.dumps(args)}})
            await self._backend({"type": "response.completed", "response": {"output": [], "usage": self.USAGE}})
            return await self.results.get()
        return None

    async def fail(self, message):
        await self.event("error", error={"type": "server_error", "code": "server_error", "message": message})

    async def cut_short(self, reason="content_filter"):
        await self._backend({"type": "response.incomplete", "response": {"incomplete_details": {"reason": reason}}})
