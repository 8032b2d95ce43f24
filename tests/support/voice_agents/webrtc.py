"""What the stand-ins that take calls over WebRTC share."""

import json

from evaluations.connectors.webrtc.session import RATE
from tests.support.voice_agents.call import Call
from tests.support.webrtc import FarEnd


class Channel:
    """A data channel, with the methods by which behaviours use a WebSocket."""

    def __init__(self, far_end):
        self.far_end, self.close = far_end, far_end.close

    async def send_str(self, text):
        self.far_end.send(text)

    async def send_json(self, message):
        self.far_end.send(json.dumps(message))


class WebRtcCall(Call):
    """Answer the offer with `far_end.answer`, and then run `carry`. A subclass defines `reply` and `fail`."""

    hears_at = speaks_at = RATE

    def __init__(self, request):
        self.far_end = FarEnd()
        super().__init__(Channel(self.far_end), request)

    async def carry(self):
        try:
            while (arrival := await self.far_end.arrivals.get()) is not None:
                await (self.receive if isinstance(arrival, str) else self.hear)(arrival)
        finally:
            await self.far_end.close()

    async def receive(self, text):
        self.received.append(text)

    async def stop_talking(self):
        self.far_end.clear()

    def drop(self):
        self.far_end.drop()
