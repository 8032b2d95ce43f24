"""A real Pipecat bot, for Pipecat's own environment. Usage: PORT FOLDER, which holds its lines as 8 kHz PCM.

Its transport, Twilio serializer and voice detector are Pipecat's. With no key for a model, its brain is a script.
"""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp
import uvicorn
from fastapi import FastAPI, WebSocket
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import TTSAudioRawFrame, VADUserStoppedSpeakingFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

PORT, FOLDER = int(sys.argv[1]), Path(sys.argv[2])
app = FastAPI()


class Host(FrameProcessor):
    def __init__(self, parameters):
        super().__init__()
        self.parameters, self.booking = parameters, None

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, VADUserStoppedSpeakingFrame) and not self.booking:
            self.booking = asyncio.create_task(self.book())
        await self.push_frame(frame, direction)

    async def say(self, line):
        await self.push_frame(TTSAudioRawFrame((FOLDER / line).read_bytes(), 8000, 1))

    async def book(self):
        await self.say(self.parameters["while_writing"])
        async with aiohttp.ClientSession() as http:
            for tool, args in json.loads((FOLDER / "tools.json").read_text()):
                await http.post(f"{self.parameters['tools_url']}/{tool}", json=args)
        await asyncio.sleep(0.3)
        await self.say("confirmation")


@app.websocket("/ws")
async def take_call(socket: WebSocket):
    await socket.accept()
    kind, call = await parse_telephony_websocket(socket)
    assert kind == "twilio"
    offline = TwilioFrameSerializer.InputParams(auto_hang_up=False)  # or it would call Twilio's own API
    serializer = TwilioFrameSerializer(call["stream_id"], call["call_id"], params=offline)
    options = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
    transport = FastAPIWebsocketTransport(socket, options)
    detector = VADProcessor(vad_analyzer=SileroVADAnalyzer(params=VADParams(stop_secs=0.9, min_volume=0.3)))
    pipeline = Pipeline([transport.input(), detector, Host(call["body"]), transport.output()])
    worker = PipelineWorker(pipeline, params=PipelineParams(audio_in_sample_rate=8000, audio_out_sample_rate=8000))

    @transport.event_handler("on_client_disconnected")
    async def leave(*_):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="warning", timeout_graceful_shutdown=1)
