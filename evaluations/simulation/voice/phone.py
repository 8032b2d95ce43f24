"""Our end of a live call: it keeps real time, moves the audio, and runs the agent's tool calls."""

import asyncio
from array import array
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from evaluations.audio import keypad
from evaluations.audio.conditions import FRAME_MS, Impairment
from evaluations.connectors.base import Brief, ToolAnswer, ToolRequest, TrialLink
from evaluations.connectors.voice import VoiceConnector
from evaluations.net.outage import NoReply, Outage
from evaluations.simulation.conversation import AgentFault
from evaluations.simulation.recorder import Recorder
from evaluations.simulation.toolbox import LOOPING, Toolbox
from evaluations.simulation.voice.microphone import Microphone
from evaluations.simulation.voice.playback import Playback

LAST_WORDS_SECONDS = 10


class AgentHungUp(Exception):
    """The other side ended the call in good order."""


class RealTimePhone:
    def __init__(
        self, connector: VoiceConnector, brief: Brief, link: TrialLink, toolbox: Toolbox, impairment: Impairment
    ) -> None:
        self.toolbox = toolbox
        self.recorder: Recorder = toolbox.recorder
        self.session = connector.open(brief, link, self)
        self.playback = Playback(self.session.speaks_at, self.recorder.elapsed_ms)
        self.microphone = Microphone(self.session.hears_at, impairment)
        self.lateness_ms = array("f")  # of each frame that was sent
        self.last_message_ms = -1
        self._key_reader: keypad.KeyReader | None = None
        self._tasks: set[asyncio.Task[object]] = set()
        self._ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def play(self, pcm: bytes, reply: str = "") -> None:
        self.note_life()
        self.playback.play(pcm, reply)

    def caption(self, text: str, reply: str = "") -> None:
        self.playback.captions[reply].text += text

    def clear(self, unfinished: str | None = None) -> dict[str, int]:
        return self.playback.clear(unfinished)

    def when_played(self, callback: Callable[[], object]) -> None:
        self.playback.when_played(callback)

    def note_life(self) -> None:
        self.last_message_ms = self.recorder.now()

    async def use(self, request: ToolRequest) -> ToolAnswer:
        if self.toolbox.exhausted:
            raise AgentFault(LOOPING)
        return await self.toolbox.use_from_outside(request)

    @property
    def is_ending(self) -> bool:
        return self.recorder.ended_by is not None

    async def send_tones(self, keys: str) -> None:
        self.microphone.speak(keypad.sound_of(keys, self.microphone.rate))
        while self.microphone.is_speaking:  # noqa: ASYNC110
            await asyncio.sleep(FRAME_MS / 1000)

    def listen_for_tones(self) -> None:
        """Only a menu does, since a voice can now and then sound like a key."""
        self._key_reader = keypad.KeyReader(self.playback.rate)

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        if self._ended.done():
            work.close()
            return
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._settle)

    async def dial(self) -> None:
        """The call's clock starts when the agent is ready, even if it uses a tool before that."""
        try:
            with self.recorder.clock_held():
                async with asyncio.timeout(self.session.dial_seconds):
                    await self.session.connect()
        except TimeoutError:
            raise NoReply(f"The agent did not take the call within {self.session.dial_seconds:g} s.", "lost") from None

    async def carry(self, conversation: Coroutine[Any, Any, None]) -> None:
        """Until the conversation ends, or anything goes wrong."""

        async def converse() -> None:
            await conversation
            self._end(None)

        for work in (self._pace(), self._listen(), converse()):
            self.start(work)
        try:
            await self._ended
        finally:
            self._end(None)
            self.playback.clear()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def hang_up(self, *, politely: bool) -> None:
        try:
            with suppress(Outage, TimeoutError):
                async with asyncio.timeout(LAST_WORDS_SECONDS if politely else 0):
                    await self.session.hang_up()
        finally:
            await self.session.close()

    async def _pace(self) -> None:
        """A frame leaves when its last sample has been spoken, as it would from a real microphone."""
        while True:
            due = self.microphone.sent_ms + FRAME_MS
            await asyncio.sleep((due - self.recorder.elapsed_ms()) / 1000)
            await self.session.send(self.microphone.next_frame())
            self.lateness_ms.append(self.recorder.elapsed_ms() - due)
            played = self.playback.advance()
            if self._key_reader and (keys := self._key_reader.feed(played)):
                self.recorder.agent_pressed(keys)

    async def _listen(self) -> None:
        await self.session.listen()
        raise AgentHungUp

    def _settle(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._end(error)

    def _end(self, error: BaseException | None) -> None:
        if self._ended.done():
            return
        if error:
            self._ended.set_exception(error)
        else:
            self._ended.set_result(None)
