"""A stand-in for Gemini Live."""

import base64
import json

from tests.support.voice_agents.call import Call, check, ids


class Gemini(Call):
    hears_at = 16_000
    USAGE = {
        "promptTokenCount": 1000,
        "responseTokenCount": 200,
        "thoughtsTokenCount": 30,
        "promptTokensDetails": [{"modality": "TEXT", "tokenCount": 700}, {"modality": "AUDIO", "tokenCount": 300}],
        "responseTokensDetails": [{"modality": "AUDIO", "tokenCount": 200}],
    }
    responses = 0

    async def send(self, message):
        from google.genai.types import LiveServerMessage

        self.strict and check(LiveServerMessage, message)
        await self.socket.send_bytes(json.dumps(message).encode())

    async def open(self):
        pass

    async def receive(self, message):
        from google.genai.types import LiveClientMessage

        self.strict and check(LiveClientMessage, message)
        if "setup" in message:
            await self.send({"setupComplete": {}})
            self.ready.set()
        elif "text" in message.get("realtimeInput", ()):
            self.cues.put_nowait(message["realtimeInput"]["text"])
        elif "realtimeInput" in message:
            assert message["realtimeInput"]["audio"]["mimeType"] == "audio/pcm;rate=16000"
            await self.hear(base64.b64decode(message["realtimeInput"]["audio"]["data"]))
        else:
            self.results.put_nowait(message["toolResponse"]["functionResponses"][0]["response"])

    async def stop_talking(self):
        await self.send({"serverContent": {"interrupted": True}})

    async def caller_stopped(self):
        await self.send({"serverContent": {"inputTranscription": {"text": "…"}}})
        await self.send({"serverContent": {"turnComplete": True}})

    async def reply(self, text, pcm, tool, args):
        if text:
            blob = {"mimeType": "audio/pcm;rate=24000", "data": base64.urlsafe_b64encode(pcm).decode()}
            await self.send({"serverContent": {"outputTranscription": {"text": f" {text}"}}})
            early = {"promptTokenCount": 5}  # a figure that the turn's last one replaces
            await self.send({"serverContent": {"modelTurn": {"parts": [{"inlineData": blob}]}}, "usageMetadata": early})
        if tool:
            await self.send({"toolCall": {"functionCalls": [{"id": next(ids), "name": tool, "args": args}]}})
        self.responses += 1
        await self.send({"serverContent": {"turnComplete": True}, "usageMetadata": self.USAGE})
        return await self.results.get() if tool else None

    async def cut_short(self, reason="GENERATED_AUDIO_SAFETY"):
        await self.send({"serverContent": {"turnComplete": True, "turnCompleteReason": reason}})

    async def fail(self, message):
        await self.socket.close(code=1011, message=message.encode())
