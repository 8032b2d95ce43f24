"""One turn through a real Pipecat pipeline, with the lines of docs/traces.md. Usage: the folder with our own in it.

Its services are Pipecat's base classes under Pipecat's tracing. With no keys, each waits and gives a set answer.
"""

import asyncio
import sys

from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.services.llm_service import LLMService
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.utils.tracing.service_decorators import traced_llm, traced_stt, traced_tts
from pipecat.workers.runner import WorkerRunner

sys.path.insert(0, sys.argv[1])
from voiceproof.in_agent.pipecat_traces import send_traces

WAIT = 0.2
spoken = asyncio.Event()


class Recogniser(STTService):
    async def run_stt(self, audio):
        yield None

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.VADUserStoppedSpeakingFrame):
            await self._handle_transcription("A table, please.", True, None)
            await self.push_frame(frames.TranscriptionFrame("A table, please.", "caller", "", finalized=True))

    @traced_stt
    async def _handle_transcription(self, transcript, is_final, language):
        pass


class Model(LLMService):
    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        if isinstance(frame, frames.UserStoppedSpeakingFrame):
            await self._process_context(LLMContext())

    @traced_llm
    async def _process_context(self, context):
        await self.start_ttfb_metrics()
        await asyncio.sleep(WAIT)
        await self.stop_ttfb_metrics()
        await self.run_function_calls([frames.FunctionCallFromLLM("book", "1", {}, context)])


class Voice(TTSService):
    @traced_tts
    async def run_tts(self, text, context_id):
        for _ in range(3):
            await asyncio.sleep(WAIT)
            yield frames.TTSAudioRawFrame(bytes(4800), self.sample_rate, 1, context_id=context_id)
        spoken.set()


async def book(params):
    await asyncio.sleep(WAIT)
    await params.result_callback("Done.")
    await params.llm.push_frame(frames.TTSSpeakFrame("It is booked."))


async def main(call_id):
    services = [Recogniser(), llm := Model(), Voice(push_start_frame=True, push_stop_frames=True)]
    for service in services:
        service.can_generate_metrics = lambda: True
    llm.register_function("book", book)
    pipeline, params = Pipeline(services), PipelineParams(enable_metrics=True)
    worker = PipelineWorker(pipeline, params=params, enable_tracing=True, conversation_id=call_id)
    send_traces(worker)

    @worker.event_handler("on_pipeline_started")
    async def take_a_turn(*_):
        await worker.queue_frames([frames.VADUserStartedSpeakingFrame(), frames.UserStartedSpeakingFrame()])
        await asyncio.sleep(WAIT)
        await worker.queue_frames([frames.VADUserStoppedSpeakingFrame(stop_secs=WAIT)])
        await worker.queue_frames([frames.UserStoppedSpeakingFrame()])
        await spoken.wait()
        await worker.stop_when_done()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


asyncio.run(main("call-7"))
