"""A real Pipecat bot under Pipecat's own runner, for Pipecat's environment. It takes the runner's arguments.

Its folder holds its lines as 24 kHz PCM, and a copy of voiceproof/in_agent.
Its transport, RTVI and voice detector are Pipecat's. Its brain is a script.
"""

import asyncio
import sys
from pathlib import Path

import aioice.ice
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frameworks.rtvi import RTVIFunctionCallReportLevel, RTVIObserverParams
from pipecat.runner.run import main
from pipecat.services.llm_service import LLMService
from pipecat.transports.base_transport import TransportParams
from pipecat.transports.smallwebrtc.transport import SmallWebRTCTransport
from pipecat.workers.runner import WorkerRunner

sys.path.insert(0, ".")
from voiceproof.in_agent.pipecat import route_tools

aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]  # or it would listen on every other address


async def in_production(params):
    await params.result_callback("Done.")


class Host(LLMService):
    def __init__(self, request_data):
        super().__init__()
        self.request_data, self.work = request_data, None
        self.returned = asyncio.Event()

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.VADUserStoppedSpeakingFrame) and not self.work:
            self.work = asyncio.create_task(self.book())
        if isinstance(frame, frames.InputDTMFFrame) and frame.button.value == "#":
            await self.say(self.request_data["parting"])
            await self.push_frame(frames.EndWorkerFrame())
        await self.push_frame(frame, direction)

    async def say(self, text):
        await self.push_frame(frames.TTSStartedFrame())
        await self.push_frame(frames.TTSAudioRawFrame(await asyncio.to_thread(Path(text).read_bytes), 24_000, 1))
        await self.push_frame(frames.TTSTextFrame(text, "sentence"))
        await self.push_frame(frames.TTSStoppedFrame())

    async def book(self):
        await self.say(self.request_data["while_writing"])
        for tool, arguments in self.request_data["tools"]:
            await self.use(tool, arguments)
        await asyncio.sleep(0.5)
        await self.say(self.request_data["afterwards"])

    async def use(self, tool, arguments):
        self.returned.clear()
        self.register_function(tool, in_production)
        await self.run_function_calls([frames.FunctionCallFromLLM(tool, tool, arguments, LLMContext())])
        await self.returned.wait()

    async def broadcast_frame(self, kind, **fields):
        await super().broadcast_frame(kind, **fields)
        if kind is frames.FunctionCallResultFrame:
            self.returned.set()


async def bot(arguments):
    options = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
    transport, host = SmallWebRTCTransport(arguments.webrtc_connection, options), Host(arguments.body)
    if arguments.body.get("routes", True):
        route_tools(host, arguments.body)
    detector = VADProcessor(vad_analyzer=SileroVADAnalyzer(params=VADParams(stop_secs=0.9, min_volume=0.3)))
    worker = PipelineWorker(
        Pipeline([transport.input(), detector, host, transport.output()]),
        enable_rtvi=arguments.body.get("rtvi", True),
        rtvi_observer_params=RTVIObserverParams(function_call_report_level={"*": RTVIFunctionCallReportLevel.FULL}),
    )

    if greeting := arguments.body.get("greeting"):

        @worker.rtvi.event_handler("on_client_ready")
        async def greet(_):
            await host.say(greeting)

    @transport.event_handler("on_client_disconnected")
    async def leave(*_):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


main()
