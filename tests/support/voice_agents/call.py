"""What the stand-ins share: hearing, speaking, and checking a message against a vendor's types."""

import asyncio
import base64
import itertools
import json
import time
from functools import cache

import numpy as np
from pydantic import BaseModel, TypeAdapter

from evaluations.audio import sound
from tests.support.sounds import spoken

LOUD = 0.012
END_OF_TURN_MS = 900
BARGE_IN_MS = 300
ids = (f"id_{number}" for number in itertools.count())


def b64(data):
    return base64.b64encode(data).decode()


@cache
def adapter(kind):
    return TypeAdapter(kind)


def check(kind, message):
    """The OpenAI SDK's models let unknown fields pass, so those are looked for here."""
    pending = [adapter(kind).validate_json(json.dumps(message))]
    for value in pending:
        if isinstance(value, BaseModel):
            assert not value.model_extra, value.model_extra
            pending += vars(value).values()
        elif isinstance(value, list):
            pending += value


class Call:
    """One call as the agent has it. A behaviour is a coroutine function that takes one of these."""

    hears_at = speaks_at = 24_000
    strict = True
    platform = None  # for a hosted agent, this makes the stand-in for its REST API, which a call has as `hosted_on`

    def __init__(self, socket, request):
        self.socket, self.request = socket, request
        self.received, self.audio, self.arrivals = [], bytearray(), []
        self.ready, self.turns, self.results = asyncio.Event(), asyncio.Queue(), asyncio.Queue()
        self.cues = asyncio.Queue()  # what came in place of speech: a note to a model, or a key
        self.yields = False
        self.playing_until = 0
        self._began_ms = self._last_loud_ms = None

    async def send(self, message):
        await self.socket.send_json(message)

    async def hear(self, pcm):
        self.audio += pcm
        self.arrivals.append(time.monotonic())
        now = len(self.audio) * 500 // self.hears_at
        if np.sqrt(np.mean(sound.from_pcm(pcm) ** 2)) > LOUD:
            self._began_ms, self._last_loud_ms = self._began_ms or now, now
            if self.yields and now - self._began_ms >= BARGE_IN_MS and time.monotonic() < self.playing_until:
                self.playing_until = 0
                await self.stop_talking()
        elif self._began_ms and now - self._last_loud_ms >= END_OF_TURN_MS:
            self._began_ms = None
            await self.caller_stopped()
            self.turns.put_nowait(now)

    async def caller_stopped(self):
        pass

    def end(self):
        pass

    async def say(self, text, tool=None, args=None):
        """Returns at once, or with the tool's result."""
        pcm = sound.to_pcm(spoken(text, rate=self.speaks_at)) if text else b""
        self.playing_until = max(self.playing_until, time.monotonic()) + len(pcm) / 2 / self.speaks_at
        return await self.reply(text, pcm, tool, args)

    async def played(self):
        await asyncio.sleep(self.playing_until - time.monotonic())

    def drop(self):
        self.request.transport.abort()

    def of_type(self, kind):
        return [message for message in self.received if kind in (message.get("type"), message.get("event"), *message)]
