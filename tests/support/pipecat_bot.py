"""A real Pipecat bot, for Pipecat's own environment. Usage: PORT FOLDER, which holds its lines as 8 kHz PCM.
The folder also has a copy of voiceproof/in_agent.

Its transport, Twilio serializer and voice detector are Pipecat's. With no key for a model, its brain is a script.
"""

import asyncio
import json
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, WebSocket
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import (
    FunctionCallFromLLM,
    FunctionCallResultFrame,
    TTSAudioRawFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.llm_service import LLMService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

PORT, FOLDER = int(sys.argv[1]), Path(sys.argv[2])
sys.path.insert(0, str(FOLDER))
from voiceproof.in_agent.pipecat import route_tools, send_call  # noqa: E402

app = FastAPI()


async def in_production(params):
    (FOLDER / "production").touch()
    await params.result_callback("Done.")


class Host(LLMService):
    def __init__(self, parameters, context):
        super().__init__()
        self.parameters, self.context, self.booking = parameters, context, None
        self.returned = asyncio.Event()

    async def broadcast_frame(self, kind, **fields):
        await super().broadcast_frame(kind, **fields)
        if kind is FunctionCallResultFrame:
            self.returned.set()

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, VADUserStoppedSpeakingFrame) and not self.booking:
            self.booking = asyncio.create_task(self.book())
        await self.push_frame(frame, direction)

    async def say(self, line):
        await self.push_frame(TTSAudioRawFrame((FOLDER / line).read_bytes(), 8000, 1))

    async def book(self):
        await self.say(self.parameters["while_writing"])
        for tool, args in json.loads((FOLDER / "tools.json").read_text()):
            self.returned.clear()
            self.register_function(tool, in_production)
            await self.run_function_calls([FunctionCallFromLLM(tool, tool, args, self.context)])
            await self.returned.wait()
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
    body, context = call["body"], LLMContext()
    llm = Host(body, context)
    trial = route_tools(llm, body, keep=["end_call"])
    pipeline = Pipeline([transport.input(), detector, llm, transport.output()])
    worker = PipelineWorker(pipeline, params=PipelineParams(audio_in_sample_rate=8000, audio_out_sample_rate=8000))

    @transport.event_handler("on_client_disconnected")
    async def leave(*_):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()
    await send_call(context, trial)


uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="warning", timeout_graceful_shutdown=1)
