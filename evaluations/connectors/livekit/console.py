"""LiveKit's console protocol: the agent's process dials us over TCP, and each message follows its length."""

import asyncio
import secrets
from contextlib import AsyncExitStack, suppress
from typing import Any

from livekit.protocol.agent_pb.agent_session import AgentSessionMessage, SessionRequest

from evaluations.connectors import notes
from evaluations.connectors.livekit.happenings import RATE, WHO, HungUp
from evaluations.connectors.livekit.line import Line
from evaluations.connectors.livekit.process import Program, running
from evaluations.net.outage import NotUnderstood, Outage
from evaluations.net.outbound import REPLY_LIMIT

TRIAL_VARIABLE = "VOICEPROOF_TRIAL"
HEADER_BYTES = 4
EXIT_SECONDS = 1

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class ConsoleLine(Line):
    carries_keys = False

    def __init__(self, program: Program) -> None:
        super().__init__()
        self._program = program
        self._closers = AsyncExitStack()

    async def open(self, trial_id: str, trial: str) -> None:
        dialled: asyncio.Future[Connection] = asyncio.get_running_loop().create_future()

        def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            self._closers.callback(writer.transport.abort)
            if not dialled.done():
                dialled.set_result((reader, writer))

        listener = await asyncio.start_server(answer, "127.0.0.1", 0)
        self._closers.callback(listener.close)
        address = f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        process = await self._closers.enter_async_context(running(self._program, address, {TRIAL_VARIABLE: trial}))
        self._ending = asyncio.create_task(process.ending())
        self._closers.callback(self._ending.cancel)
        either: list[asyncio.Future[Any]] = [dialled, self._ending]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not dialled.done():
            raise Outage(self._ending.result(), "setup")
        listener.close()
        reader, self._writer = dialled.result()
        self._closers.callback(asyncio.create_task(self._read(reader)).cancel)

    async def close(self) -> None:
        await self._closers.aclose()

    async def send(self, message: AgentSessionMessage) -> None:
        if not self._writer.is_closing():
            data = message.SerializeToString()
            self._writer.write(len(data).to_bytes(HEADER_BYTES, "big") + data)

    async def send_text(self, text: str) -> None:
        request = SessionRequest(request_id=secrets.token_hex(8), run_input=SessionRequest.RunInput(text=text))
        await self.send(AgentSessionMessage(request=request))

    async def send_audio(self, pcm: bytes) -> None:
        frame = AgentSessionMessage.ConsoleIO.AudioFrame(
            data=pcm, sample_rate=RATE, num_channels=1, samples_per_channel=len(pcm) // 2
        )
        await self.send(AgentSessionMessage(audio_input=frame))

    async def send_keys(self, keys: str) -> None:
        """A LiveKit agent does not listen for tones: it is told of keys by its room, and here it has none."""
        await self.send_text(notes.keys_pressed(keys))

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while (length := int.from_bytes(await reader.readexactly(HEADER_BYTES), "big")) <= REPLY_LIMIT:
                self.take_message(await reader.readexactly(length))
            self.arrivals.put_nowait(NotUnderstood(WHO, f"a message of {length} bytes"))
            return
        # A hang-up and a crash both close the connection, but the process outlives a hang-up.
        has_crashed, _ = await asyncio.wait([self._ending], timeout=EXIT_SECONDS)
        self.arrivals.put_nowait(Outage(self._ending.result(), "lost") if has_crashed else HungUp())
