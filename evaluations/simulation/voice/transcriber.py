"""What the agent has said: roughly during the call, and exactly afterwards. No audio is recognised twice."""

import asyncio

from evaluations.audio import helper_processes, tracks
from evaluations.audio.captions import respelled
from evaluations.audio.stretches import Stretch, as_speech, text_of
from evaluations.core.call import Speech
from evaluations.simulation.voice.playback import Playback


class Transcriber:
    def __init__(self, playback: Playback, language: str, *, has_captions: bool) -> None:
        self._playback, self._language, self.has_captions = playback, language, has_captions
        self._jobs: list[asyncio.Task[list[Stretch]]] = []
        self._recognised_ms = self._jobs_told = 0
        self._words_told: dict[str, int] = {}

    async def news(self, now_ms: int) -> str:
        """The words since this was last asked. It may be asked only in a pause, and may be given up on."""
        if self.has_captions:
            return self._captioned(now_ms, told=self._words_told)
        self._recognise_until(now_ms)
        news = [stretch for job in self._jobs[self._jobs_told :] for stretch in await asyncio.shield(job)]
        self._jobs_told = len(self._jobs)
        # As the transcript will have it: a breath after "one moment" must not hide that the agent said to wait.
        return " ".join(speech.text for speech in as_speech("agent", news))

    async def glimpse(self, since_ms: int, now_ms: int) -> str:
        """The words so far, in the middle of the agent's speech."""
        if self.has_captions:
            return self._captioned(now_ms, told=dict(self._words_told))
        return text_of(await self._recognise(since_ms, now_ms))

    async def transcript(self, end_ms: int) -> list[Speech]:
        self._recognise_until(end_ms, surely=True)
        stretches = [stretch for job in self._jobs for stretch in await job]
        return as_speech("agent", respelled(stretches, list(self._playback.captions.values())))

    def stop(self) -> None:
        for job in self._jobs:
            job.cancel()

    def _captioned(self, now_ms: int, told: dict[str, int]) -> str:
        news = []
        for reply, caption in self._playback.captions.items():
            words = caption.said_by(now_ms).split()
            news += words[told.get(reply, 0) :]
            told[reply] = max(len(words), told.get(reply, 0))
        return " ".join(news)

    def _recognise_until(self, now_ms: int, *, surely: bool = False) -> None:
        if surely or (self._playback.detector.last_ms or 0) > self._recognised_ms:
            # The live detector is a little behind, so speech may have just begun that it has not yet noticed.
            until = now_ms if surely else min(now_ms, (self._playback.detector.last_ms or 0) + 400)
            self._jobs.append(asyncio.create_task(self._recognise(self._recognised_ms, until)))
            self._recognised_ms = until

    async def _recognise(self, since_ms: int, until_ms: int) -> list[Stretch]:
        playback = self._playback
        pcm = bytes(playback.track[playback.place_of(since_ms) : playback.place_of(until_ms)])
        if pcm.count(0) == len(pcm):
            return []
        return [
            each.later_by(since_ms)
            for each in await helper_processes.do(tracks.words, pcm, playback.rate, self._language)
        ]
