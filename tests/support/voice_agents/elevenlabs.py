"""The ElevenLabs stand-in, aloud."""

import base64

from evaluations.audio import sound
from tests.support import elevenlabs
from tests.support.voice_agents.call import Call, b64


class ElevenLabs(Call):
    hears_at = speaks_at = 16_000

    @staticmethod
    def platform():
        platform = elevenlabs.ElevenLabs()
        transfer = {"type": "client", "name": "transfer_call", "description": "Hand over.", "expects_response": True}
        platform.prompt["tool_ids"].append(platform.add_tool(transfer))
        return platform

    async def open(self):
        config = self.hosted_on.config
        self._hears, hears_at = config["asr"]["user_input_audio_format"].split("_")
        self._speaks, speaks_at = config["tts"]["agent_output_audio_format"].split("_")
        self.hears_at, self.speaks_at = int(hears_at), int(speaks_at)
        self.chat = self.hosted_on.new_chat(self.socket)
        self.chat.ready, self.chat.turns, self.chat.results = self.ready, self.cues, self.results

    async def receive(self, message):
        await self.chat.receive(message)
        if "user_audio_chunk" in message:
            audio = base64.b64decode(message["user_audio_chunk"])
            pcm = sound.from_mulaw(audio) if self._hears == "ulaw" else audio
            assert len(pcm) == self.hears_at // 25
            await self.hear(pcm)

    def end(self):
        self.chat.end()

    async def caller_stopped(self):
        self.chat.event_id += 1
        heard = {"user_transcript": "Something was said.", "event_id": self.chat.event_id}
        await self.chat.send("user_transcript", user_transcription_event=heard)

    async def stop_talking(self):
        """Audio that was already on its way follows the interruption."""
        chat = self.chat
        await chat.send("interruption", interruption_event={"event_id": chat.event_id})
        await self._send_audio(self._last_pcm)
        correction = {"original_agent_response": self._last_text, "corrected_agent_response": self._last_text[:9]}
        await chat.send("agent_response_correction", agent_response_correction_event=correction)

    async def reply(self, text, pcm, tool, args):
        if text:
            self._last_text, self._last_pcm = text, pcm
            await self._send_audio(pcm)
        return await self.chat.say(text and f"[warmly] {text}", tool, args)

    async def fail(self, message):
        await self.chat.fail(message)

    async def _send_audio(self, pcm):
        audio = sound.to_mulaw(pcm) if self._speaks == "ulaw" else pcm
        await self.chat.send("audio", audio_event={"audio_base_64": b64(audio), "event_id": self.chat.event_id})
