"""One voice trial, from rehearsing the caller's lines to the transcript, the recording and the bill."""

import asyncio
import random
from contextlib import AsyncExitStack
from decimal import Decimal

from evaluations.audio import detection, extra, helper_processes, tracks
from evaluations.audio.stretches import WORD_ERROR_MS
from evaluations.connectors.base import TrialLink
from evaluations.connectors.voice import VoiceConnector
from evaluations.core.call import CallRecord
from evaluations.core.pricing import Prices
from evaluations.core.stages import Setting
from evaluations.facts.timing import fell_behind
from evaluations.language.small_talk import ends_on_a_promise, is_holding
from evaluations.net.outage import Outage
from evaluations.net.throttle import Throttle
from evaluations.simulation.after_call import add_platform_record, is_being_stopped, note_unsaid
from evaluations.simulation.callers import Caller
from evaluations.simulation.plan import Task
from evaluations.simulation.toolbox import Toolbox
from evaluations.simulation.voice.caller_voice import CallerVoice
from evaluations.simulation.voice.conversation import BACKCHANNELS, PATIENCE_MS, VoiceConversation
from evaluations.simulation.voice.phone import AgentHungUp, RealTimePhone
from evaluations.simulation.voice.transcriber import Transcriber
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import duration

LONGEST_CALL_MINUTES = 15
NOTICEABLE_LAG_MS = 50
HARMFUL_LAG_MS = 1000
HARMFUL_DELAY_MS = 10_000
AFTER_CALL_SECONDS = 2
NO_RATE = "the call's minutes"


class VoiceCalls:
    """What a run's voice calls share."""

    def __init__(self, connector: VoiceConnector, throttle: Throttle, prices: Prices) -> None:
        self.connector, self.throttle, self.prices = connector, throttle, prices
        self.usd_per_minute = connector.settings.usd_per_minute
        model = getattr(connector.settings, "model", None)
        if self.usd_per_minute is None and model and connector.session_class.bills_by_the_minute:
            self.usd_per_minute = prices.per_minute(model, connector.address)
        # More calls than this that need the helpers in mid-call would keep each other's callers waiting.
        self.helped_live = asyncio.Semaphore(helper_processes.HELPERS * 3)
        detection.model()  # loading it would hold up the first calls

    def call(self, task: Task, setting: Setting, toolbox: Toolbox, seed: str) -> "VoiceCall":
        return VoiceCall(self, task, setting, toolbox, seed)


class VoiceCall:
    def __init__(self, shared: VoiceCalls, task: Task, setting: Setting, toolbox: Toolbox, seed: str) -> None:
        self._shared, self._task, self._setting, self._toolbox, self._seed = shared, task, setting, toolbox, seed
        self._recorder, self._language = toolbox.recorder, task.scenario.language
        self._recorder.metadata |= {"stage": setting.stage, "condition": setting.condition}

    async def hold(self, caller: Caller, link: TrialLink) -> None:
        kind = self._shared.connector.session_class
        try:
            async with AsyncExitStack() as stack:
                await self._prepare(caller, link)
                if caller.improvises or (caller.listens and not kind.has_captions):
                    await stack.enter_async_context(self._shared.helped_live)
                await self._shared.throttle.send(self.phone.dial)
                await self._talk(caller, stack)
            cut_off = self._conversation.unfinished_turn
            await note_unsaid(caller, self._recorder, [cut_off] if cut_off else [])
        except BadInput as error:  # from a model or a recording
            raise Outage(str(error), "setup") from None

    async def _prepare(self, caller: Caller, link: TrialLink) -> None:
        kind, lively = self._shared.connector.session_class, self._setting.stage == "run"
        backchannels = BACKCHANNELS if lively and extra.code(self._language) == "en" else ()
        rate = self._shared.connector.hears_at
        self._caller_voice = CallerVoice(self._task, self._setting, rate, improvises=caller.improvises)
        await helper_processes.do(tracks.can_recognise, self._language)
        await self._caller_voice.rehearse([*caller.known_lines, *backchannels])
        impairment = await self._caller_voice.impairment(self._seed)
        connector = self._shared.connector.with_variables(self._task.brief.context)
        self.phone = RealTimePhone(connector, self._task.brief, link, self._toolbox, impairment)
        self._transcriber = Transcriber(self.phone.playback, self._language, has_captions=kind.has_captions)
        dice = random.Random(self._seed)
        self._conversation = VoiceConversation(self.phone, self._caller_voice, self._transcriber, dice, lively=lively)
        self._conversation.backchannels = backchannels
        if extra.code(self._language) != "en":  # "one moment" is known only in English
            self._conversation.linger_ms = PATIENCE_MS

    async def _talk(self, caller: Caller, stack: AsyncExitStack) -> None:
        """Whatever ends the call, all that was recorded and spent is kept."""
        phone = self.phone
        try:
            async with asyncio.timeout(LONGEST_CALL_MINUTES * 60):
                await phone.carry(self._conversation.hold(caller))
        except TimeoutError:
            raise Outage(f"The call reached its limit of {LONGEST_CALL_MINUTES} minutes.", "lost") from None
        except AgentHungUp:
            if not self._meant_to_hang_up():
                early = Outage(f"{phone.session.name} closed the connection before the call was over.", "rejected")
                raise self._with_setback(early) from None
            self._recorder.agent_ended("hang_up")
        except Outage as outage:
            raise self._with_setback(outage) from None
        finally:
            end_ms, is_stopped = self._recorder.now(), is_being_stopped()
            try:
                await asyncio.gather(self._close_tools(at_once=is_stopped), phone.hang_up(politely=not is_stopped))
                await stack.aclose()
                if not is_stopped:
                    await self._transcribe(end_ms)
            finally:
                self._transcriber.stop()
                self._note(end_ms)
                if not self._recorder.audio:
                    self._recorder.audio = tracks.recording(*self._tracks(end_ms))
            if not is_stopped:
                await add_platform_record(phone.session, self._shared.connector, self._toolbox)

    def _meant_to_hang_up(self) -> bool:
        """A bot that closes the line before doing anything may have crashed, unless it is there to hang up."""
        if self.phone.is_ending:
            return True
        if not self.phone.session.is_teams_own:
            return False
        if self.phone.playback.detector.last_ms or self._recorder.agent_pressed_ms is not None:
            return True
        expected = self._task.scenario.expected
        should_hang_up = any(each.ended_by == "agent" for each in (expected, *expected.any_of))
        return should_hang_up and bool(self._recorder.dialogue())

    @property
    def setback(self) -> Outage | None:
        return self.phone.session.setback

    def _with_setback(self, outage: Outage) -> Outage:
        """An error that the call seemed to outlive is the likeliest cause of its end."""
        return Outage(f"{self.setback.message} {outage.message}", outage.kind) if self.setback else outage

    async def _close_tools(self, *, at_once: bool) -> None:
        """A bot may do its writing as the call ends, and that counts like any other."""
        if self.phone.session.is_teams_own and not at_once:
            await asyncio.sleep(AFTER_CALL_SECONDS)
        await self._toolbox.close()
        self._recorder.stop_clock()

    async def _transcribe(self, end_ms: int) -> None:
        recorder = self._recorder
        recorder.audio = await helper_processes.do(tracks.recording, *self._tracks(end_ms))
        transcript = await self._transcriber.transcript(end_ms)
        recorder.replace_agent_speech(transcript)
        await self._measure_sound(end_ms)
        last_words = " ".join(each.text for each in transcript[-3:])
        if self._conversation.hung_up_unsure and (is_holding(last_words) or ends_on_a_promise(last_words)):
            message = "Our caller hung up while the agent was asking it to wait, since recognition was behind."
            recorder.fault("infrastructure", f"{message} Run fewer trials at once.", "caller_fault", unfinished=True)

    async def _measure_sound(self, end_ms: int) -> None:
        playback = self.phone.playback
        call = CallRecord.model_validate(
            {"events": self._recorder.events, "duration_ms": end_ms, "caller_is_ours": True}
        )
        measures = await helper_processes.do(tracks.measures, bytes(playback.track), playback.rate, call)
        if self.lag_ms > NOTICEABLE_LAG_MS:
            measures = measures.without_times(fell_behind(self.lag_ms))
        self._recorder.facts["sound_measures"] = measures

    def _tracks(self, end_ms: int) -> tuple[list[tuple[bytes, int]], int]:
        return [(bytes(side.track), side.rate) for side in (self.phone.microphone, self.phone.playback)], end_ms

    def _note(self, end_ms: int) -> None:
        recorder, session, shared = self._recorder, self.phone.session, self._shared
        recorder.metadata["voice"] = ", ".join(self._caller_voice.speakers)
        recorder.facts |= {"word_error_ms": WORD_ERROR_MS, "caller_is_ours": True, "duration_ms": end_ms}
        if self.lag_ms > NOTICEABLE_LAG_MS:
            recorder.facts["worker_lag_ms"] = self.lag_ms
        # A rate that the team has entered takes the place of a voice model's own tokens.
        if session.bills_by_the_minute or shared.usd_per_minute is None:
            for usage in session.usage():
                recorder.agent_spent(shared.prices.priced(usage, shared.connector.address), None)
        if session.bills_by_the_minute or shared.usd_per_minute is not None:
            seconds = end_ms / 1000 if session.billed_seconds is None else session.billed_seconds
            recorder.voice_seconds, recorder.voice_rate = Decimal(str(seconds)), shared.usd_per_minute
            if shared.usd_per_minute is None and self._task.scenario.cost.voice_rate_usd_per_min is None:
                recorder.unpriced[NO_RATE] = None
        if session.usage_gap and (session.bills_by_the_minute or shared.usd_per_minute is None):
            recorder.usage_gap = session.usage_gap

    @property
    def lag_ms(self) -> int:
        return round(max(self.phone.lateness_ms, default=0))

    def own_fault(self) -> str | None:
        """After a failed call: how we may have brought that about."""
        if self.lag_ms > HARMFUL_LAG_MS:
            return f"Our worker fell {duration(self.lag_ms)} behind, which broke up the caller's speech."
        since = self._conversation.thinking_since_ms  # the agent may have hung up on a caller who was still thinking
        unfinished = self._recorder.facts["duration_ms"] - since if since else 0
        if (delay := max(self._conversation.slowest_turn_ms, unfinished)) > HARMFUL_DELAY_MS:
            return f"Our caller took {duration(delay)} to think of its answer, which no person would."
        return None
