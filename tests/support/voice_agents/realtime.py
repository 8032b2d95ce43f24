"""A stand-in for OpenAI Realtime."""

import base64
import json

from tests.support.voice_agents.call import Call, b64, check, ids


class Realtime(Call):
    USAGE = {
        "total_tokens": 1300,
        "input_tokens": 1000,
        "output_tokens": 300,
        "input_token_details": {
            "text_tokens": 600,
            "audio_tokens": 400,
            "cached_tokens": 300,
            "cached_tokens_details": {"text_tokens": 200, "audio_tokens": 100},
        },
        "output_token_details": {"text_tokens": 100, "audio_tokens": 200},
    }
    responses = 0

    async def event(self, kind, **fields):
        from openai.types.realtime import RealtimeServerEvent

        message = {"type": kind, "event_id": next(ids), **fields}
        self.strict and check(RealtimeServerEvent, message)
        await self.send(message)

    async def open(self):
        self.lengths_ms, self.outputs, self.notes = {}, [], []
        await self.event("session.created", session={"type": "realtime"})

    async def receive(self, message):
        from openai.types.realtime import RealtimeClientEvent

        self.strict and check(RealtimeClientEvent, message)
        match message["type"]:
            case "session.update":
                await self.event("session.updated", session=message["session"])
                self.ready.set()
            case "input_audio_buffer.append":
                await self.hear(base64.b64decode(message["audio"]))
            case "conversation.item.create" if message["item"]["type"] == "message":
                self.notes.append(message["item"]["content"][0]["text"])
            case "response.create" if self.notes:
                self.cues.put_nowait(self.notes.pop())
            case "conversation.item.create":
                self.outputs.append(json.loads(message["item"]["output"]))
            case "response.create":
                self.results.put_nowait(self.outputs.pop())
            case "conversation.item.truncate":
                assert message["audio_end_ms"] <= self.lengths_ms[message["item_id"]]

    async def stop_talking(self):
        await self.event("input_audio_buffer.speech_started", audio_start_ms=0, item_id=next(ids))

    async def caller_stopped(self):
        await self.event("input_audio_buffer.speech_stopped", audio_end_ms=0, item_id=next(ids))
        await self.event("response.created", response={"status": "in_progress"})
        await self.event("response.done", response={"status": "completed"})

    async def reply(self, text, pcm, tool, args, status="completed"):
        place = {"item_id": next(ids), "response_id": next(ids), "output_index": 0, "content_index": 0}
        self.lengths_ms[place["item_id"]] = len(pcm) / 48
        await self.event("response.created", response={"id": place["response_id"], "status": "in_progress"})
        if text:
            await self.event("response.output_audio_transcript.delta", delta=text, **place)
            for start in range(0, len(pcm), 12_001):  # an odd size, which splits samples
                await self.event("response.output_audio.delta", delta=b64(pcm[start : start + 12_001]), **place)
            await self.event("response.output_audio.done", **place)
        call = {"type": "function_call", "call_id": next(ids), "name": tool, "arguments": json.dumps(args)}
        self.responses += 1
        await self.event(
            "response.done", response={"status": status, "output": [call] * bool(tool), "usage": self.USAGE}
        )
        return await self.results.get() if tool and status == "completed" else None

    async def fail(self, message):
        await self.event("error", error={"type": "server_error", "message": message})

    async def cut_short(self, reason="content_filter"):
        details = {"type": "incomplete", "reason": reason}
        await self.event("response.done", response={"status": "incomplete", "status_details": details})
