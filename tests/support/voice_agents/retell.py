"""The Retell stand-in, aloud."""

from datetime import UTC, datetime

from tests.support import retell
from tests.support.retell.documents import utterance
from tests.support.voice_agents.call import ids
from tests.support.voice_agents.webrtc import WebRtcCall


class Retell(WebRtcCall):
    platform = retell.Retell

    async def answer(self):
        self.id, self.session_id = self.request.path.split("/")[2], next(ids)
        self.conversation, self.record = self.hosted_on.conversations[self.id], self.hosted_on.calls[self.id]
        self.hosted_on.lines[self.id] = self
        sdp = await self.far_end.answer((await self.request.json())["sdp"])
        return {"session_id": self.session_id, "sdp": sdp}

    async def carry(self):
        try:
            await self.far_end.opened.wait()
            self.record["pre_session_transcript_with_tool_calls"] = await self.conversation.begin()
        except BaseException:
            await self.far_end.close()
            raise
        self.record |= {"call_status": "ongoing", "start_timestamp": int(self.conversation.began * 1000)}
        self.ready.set()
        await super().carry()

    def be_told(self, control):
        self.received.append(control)
        if control.get("trigger_response"):
            self.cues.put_nowait(control["additional_context"])

    async def caller_stopped(self):
        self.conversation.log.append(utterance("user", "Something was said.", self.conversation.seconds))

    async def reply(self, text, pcm, tool, args):
        if text:
            self.conversation.log.append(utterance("agent", text, self.conversation.seconds))
            self.far_end.play(pcm)
        return await self.conversation.use(tool, args) if tool else None

    async def hang_up(self, reason):
        self.write_the_record(reason)
        await self.send({"type": "status", "state": "ended"})

    async def fail(self, message):
        """Retell closes in good order, and only its record says why."""
        self.write_the_record("error_asr")
        await self.socket.close()

    def write_the_record(self, reason):
        if self.record["call_status"] == "ongoing":
            self.hosted_on.end_call(self.id, reason, self.conversation.log, datetime.now(UTC))
