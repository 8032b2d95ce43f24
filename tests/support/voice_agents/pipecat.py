"""A stand-in for a Pipecat bot on SmallWebRTC.

Pipecat needs an environment of its own, so the types here follow its source; a real bot is the independent check.
"""

import asyncio
import json
from typing import Annotated, Literal

from aiohttp import ClientSession
from pydantic import BaseModel, Field

from tests.support.voice_agents.call import check, ids
from tests.support.voice_agents.webrtc import WebRtcCall


class _Offer(BaseModel, extra="forbid", strict=True):
    sdp: str
    type: Literal["offer"]
    request_data: dict


class _ClientReady(BaseModel, extra="forbid", strict=True):
    version: Annotated[str, Field(pattern=r"^2\.\d+\.\d+$")]
    about: dict[Literal["library"], str]


class _Dtmf(BaseModel, extra="forbid", strict=True):
    buttons: list[Annotated[str, Field(pattern=r"^[0-9*#]$")]]


class _Message(BaseModel, extra="forbid", strict=True):
    label: Literal["rtvi-ai"]
    type: Literal["client-ready", "dtmf"]
    id: str
    data: _ClientReady | _Dtmf


class Pipecat(WebRtcCall):
    async def answer(self):
        offer = json.loads(await self.request.content.read())
        check(_Offer, offer)
        self.parameters, self.pings, self._captioning = offer["request_data"], 0, set()
        if self.parameters.get("routes", True):
            await self._post("voiceproof_routed", {})
        return {"sdp": await self.far_end.answer(offer["sdp"]), "type": "answer", "pc_id": next(ids)}

    async def receive(self, text):
        if text.startswith("ping"):
            self.pings += 1
            return
        self.received.append(message := json.loads(text))
        check(_Message, message)
        if message["type"] == "client-ready":
            await self.event("bot-ready", version="2.3.0")
            self.ready.set()
        for key in message["data"].get("buttons", ()):
            self.cues.put_nowait(key)

    async def event(self, kind, **data):
        await self.send({"label": "rtvi-ai", "type": kind, "data": data})

    async def stop_talking(self):
        await super().stop_talking()
        for task in self._captioning:
            task.cancel()
        await self.event("bot-interrupted")
        await self.event("bot-stopped-speaking")

    async def reply(self, text, pcm, tool, args):
        if text:
            if not self.far_end.waiting:
                await self.event("bot-started-speaking")
            self.far_end.play(pcm)
            self._captioning.add(asyncio.create_task(self._caption(text)))
        return await self._use(tool, args) if tool else None

    async def fail(self, message, fatal=True):
        await self.event("error", error=message, fatal=fatal)

    async def _caption(self, text):
        """As with a voice that does not time its words, the text comes when it has all been played."""
        await self.played()
        await self.event("bot-tts-text", text=text)

    async def _use(self, tool, args):
        call = {"tool_call_id": next(ids), "function_name": tool}
        await self.event("llm-function-call-in-progress", **call, arguments=args)
        result = await self._post(tool, args)
        await self.event("llm-function-call-stopped", **call, cancelled=False, result=result)
        return result

    async def _post(self, name, args):
        async with ClientSession() as http, http.post(f"{self.parameters['tools_url']}/{name}", json=args) as reply:
            return await reply.json()
