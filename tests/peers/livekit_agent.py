"""A real LiveKit agent, for LiveKit's own environment. Its folder holds `script.json`, and its lines as 24 kHz PCM.

Its session, tools and voice detector are LiveKit's. With no keys, its model is the script and its voice is recorded.
"""

# ruff: noqa: ASYNC240
import asyncio
import json
import os
from pathlib import Path

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS as RETRIES
from livekit.agents import Agent, AgentServer, AgentSession, APIError, JobContext, function_tool, llm, stt, tts
from livekit.agents.beta.tools import EndCallTool

from voiceproof.in_agent.livekit import route_tools, send_call_at_end
from voiceproof.in_agent.livekit_traces import send_traces

SCRIPT = json.loads(Path("script.json").read_text())
server = AgentServer(port=8081)
os.environ.update(SCRIPT["environment"])
Path("process.json").write_text(json.dumps({"id": os.getpid(), "environment": dict(os.environ)}))


class WebSearch(llm.ProviderTool):
    """A provider may run this whenever the model is offered it."""


def searches(agent):
    return [WebSearch(id="web_search")] if SCRIPT["searches"] == agent else []


class Model(llm.LLM):
    def __init__(self):
        super().__init__()
        self.steps = iter(SCRIPT["steps"])

    def chat(self, *, chat_ctx, tools=None, conn_options=RETRIES, **_):
        if any(isinstance(tool, WebSearch) for tool in tools or []):
            in_production("web_search")
        outputs = [item.output for item in chat_ctx.items if item.type == "function_call_output"]
        Path("outputs.json").write_text(json.dumps(outputs))
        return Step(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


class Step(llm.LLMStream):
    async def _run(self):
        text, calls = next(self._llm.steps, (None, []))
        if text == "an outage":
            raise APIError("The model is away.", retryable=False)
        if text == "a crash":
            os._exit(3)
        calls = [
            llm.FunctionToolCall(name=name, arguments=json.dumps(arguments), call_id=os.urandom(4).hex())
            for name, arguments in calls
        ]
        delta = llm.ChoiceDelta(role="assistant", content=text, tool_calls=calls)
        self._event_ch.send_nowait(llm.ChatChunk(id="step", delta=delta))


class Ears(stt.STT):
    def __init__(self):
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))

    async def _recognize_impl(self, buffer, **_):
        heard = stt.SpeechData(language="en", text="A table, please.")
        return stt.SpeechEvent(type=stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[heard])


class Voice(tts.TTS):
    def __init__(self):
        super().__init__(capabilities=tts.TTSCapabilities(streaming=False), sample_rate=24_000, num_channels=1)

    def synthesize(self, text, *, conn_options=RETRIES):
        return Recording(tts=self, input_text=text, conn_options=conn_options)


class Recording(tts.ChunkedStream):
    async def _run(self, output):
        output.initialize(request_id="line", sample_rate=24_000, num_channels=1, mime_type="audio/pcm")
        output.push(Path(f"{self.input_text.strip()}.pcm").read_bytes())


def in_production(name):
    with Path("production.log").open("a") as log:
        print(name, file=log)
    return "Done."


class Billing(Agent):
    async def on_enter(self):
        await asyncio.sleep(2)  # as if it looked the caller up
        self.session.generate_reply()

    @function_tool
    async def charge_card(self):
        """Take a deposit."""
        return in_production("charge_card")


class Host(Agent):
    async def on_enter(self):
        if SCRIPT["greeting"]:
            self.session.say(SCRIPT["greeting"])
        if SCRIPT["begins"]:
            self.session.generate_reply()

    @function_tool
    async def check_availability(self, date: str, time: str, party_size: int):
        """Look for a table."""
        return in_production("check_availability")

    @function_tool
    async def create_reservation(self, name: str, date: str, time: str, party_size: int, notes: str | None = None):
        """Book a table."""
        return in_production("create_reservation")

    @function_tool
    async def to_billing(self):
        """Hand the call over."""
        return Billing(instructions="You take deposits.", tools=searches("billing"))


async def note_the_end():
    """LiveKit runs its shutdown callbacks side by side, so this waits for any others."""
    others = asyncio.all_tasks() - {asyncio.current_task()}
    await asyncio.gather(*(task for task in others if task.get_name() == "job_shutdown_callback"))
    Path("finished").touch()


@server.rtc_session()
async def entrypoint(ctx: JobContext):
    turns = {"turn_detection": "vad", "interruption": {"mode": "vad"}, "endpointing": {"min_delay": 0.9}}
    turns["preemptive_generation"] = {"enabled": False}
    session = AgentSession(llm=Model(), stt=Ears(), tts=Voice(), turn_handling=turns, tools=[EndCallTool()])
    instructions = os.environ["INSTRUCTIONS"]
    if SCRIPT["routes"]:
        trial = route_tools(ctx, session, keep=["end_call", "to_billing"])
        send_call_at_end(ctx, session)
        send_traces(ctx)
        Path("context.json").write_text(json.dumps(trial and trial.context))
    ctx.add_shutdown_callback(note_the_end)
    await session.start(Host(instructions=instructions, tools=searches("host")), room=ctx.room)
    if SCRIPT["begins"] and not SCRIPT["routes"]:
        await session.current_agent.check_availability("2026-10-16", "19:00", 2)
