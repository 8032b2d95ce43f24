"""How the caller's lines become sound in one trial: which voice or recording says each."""

import asyncio
import zlib
from collections.abc import Iterable

from evaluations.audio import extra, helper_processes, utterances
from evaluations.audio.conditions import Impairment, noise
from evaluations.audio.utterances import Utterance
from evaluations.core.stages import Setting
from evaluations.simulation.plan import Task


class CallerVoice:
    def __init__(self, task: Task, setting: Setting, rate: int, *, improvises: bool) -> None:
        self._setting, self._language, self._rate, self._improvises = setting, task.scenario.language, rate, improvises
        self._takes = task.takes if setting.stage == "walk" else ()
        # Scenarios begin on different voices, so that even a run with one repeat hears several.
        self._first_voice = zlib.crc32(task.scenario.id.encode())
        self._telephone = setting.condition == "telephone"
        self._ready: dict[str, Utterance | None] = {}
        self.speakers: dict[str, None] = {}

    def _voice(self, offset: int = 0) -> str:
        voices = extra.voices_for(self._language)
        # A high-quality voice takes almost as long to make as to say, which is too long in mid-call.
        quick = [voice for voice in voices if not extra.voice_name(voice).endswith("-high")]
        voices = quick if self._improvises and quick else voices
        return voices[(self._first_voice + self._setting.repeat + offset) % len(voices)]

    async def rehearse(self, lines: Iterable[str]) -> None:
        """Before the call, so that a scripted caller never keeps the agent waiting."""
        for line in dict.fromkeys(lines):
            self._ready[line] = await self._make(line, keep=True)

    async def utterance(self, line: str) -> Utterance | None:
        if line not in self._ready:
            self._ready[line] = await self._make(line, keep=False)
        return self._ready[line]

    async def impairment(self, seed: str) -> Impairment:
        condition, bed = self._setting.condition, None
        if condition == "noise":
            bed = await helper_processes.do(noise, self._rate)
        elif condition == "background_speech":
            bed = await helper_processes.do(utterances.chatter, self._voice(offset=1), self._rate)
        return Impairment(seed, bed, loses_packets=condition == "packet_loss")

    async def _make(self, line: str, *, keep: bool) -> Utterance | None:
        if takes := [take for take in self._takes if take.line == line]:
            take = takes[self._setting.repeat % len(takes)]
            self.speakers[take.speaker] = None
            words, data = take.other_words or line, await asyncio.to_thread(take.read)
            return await helper_processes.do(
                utterances.recorded, words, data, self._rate, self._telephone, self._language
            )
        voice = self._voice()
        self.speakers[extra.voice_name(voice)] = None
        return await helper_processes.do(utterances.synthetic, line, voice, self._rate, self._telephone, keep)
