"""Whether the agent took a pause for the end of the caller's turn."""

from bisect import bisect_right
from collections.abc import Iterator

from pydantic import Field

from evaluations.checks.moves import TURN_MS, Mistake, Move, Pause, Says
from evaluations.checks.turn_taking import LONGEST_LIMIT_MS, NO_WORD_TIMES, Lapse, TurnTakingCheck
from evaluations.facts.evidence import Evidence
from evaluations.facts.phrases import PAUSE_MS, Phrase, joined
from evaluations.facts.turns import SENTENCE_PAUSE_MS
from evaluations.language.turn_cues import breaks_off, is_a_question, only_listens, wants_the_turn
from scenarios_app.spec.wording import at, duration, quoted

# Two people who begin within this of each other have both taken the same silence for their turn.
SAME_MOMENT_MS = 1000
LAST_WORDS = 6


class WaitsThroughPauses(TurnTakingCheck):
    """The agent did not begin to answer while the caller was only pausing."""

    label = "Waits through the caller's pauses"
    pause_ms: int = Field(2000, gt=PAUSE_MS, le=LONGEST_LIMIT_MS, title="The caller may pause for, in milliseconds")

    def lapses(self, evidence: Evidence, agent: list[Phrase], caller: list[Phrase]) -> Iterator[Lapse]:
        starts, agent_stopped = [phrase.start for phrase in caller], 0
        for reply in joined(agent, SENTENCE_PAUSE_MS):
            place, since = bisect_right(starts, reply.start), agent_stopped
            agent_stopped = reply.end
            if not place or only_listens(reply.text):
                continue
            # An agent is slow to be heard, so the caller may be talking again by then.
            latest = caller[place - 1]
            is_talking = latest.end > reply.start
            resumes = place - 1 if is_talking else place
            has_paused = 0 < resumes < len(caller) and caller[resumes - 1].end > since
            if has_paused and (
                lapse := self._jumped_in(evidence, caller[resumes - 1], caller[resumes : resumes + 3], reply)
            ):
                yield lapse
            elif latest.may_hide_a_pause and latest.end - reply.start > PAUSE_MS:
                what = f"The agent began before the caller had finished{at(reply.start)}"
                yield Lapse(what, [reply.event, latest.event], NO_WORD_TIMES)

    def _jumped_in(self, evidence: Evidence, before: Phrase, rest: list[Phrase], reply: Phrase) -> Lapse | None:
        after, waited = joined(rest, SENTENCE_PAUSE_MS)[0], min(reply.start, rest[0].start) - before.end
        if waited >= self.pause_ms or after.start < reply.start - SAME_MOMENT_MS:
            return None
        doubt = None
        if evidence.call.caller_is_ours:  # its next line is a new turn, however soon it comes
            if before.event != after.event:
                return None
        elif breaks_off(before.text):
            if after.start >= reply.end or only_listens(after.text):
                return None
        else:
            goes_on = wants_the_turn(after.text)
            is_together = after.start < min(reply.end, reply.start + SAME_MOMENT_MS)
            if not is_together or goes_on is False or is_a_question(before.text):
                return None
            doubt = None if goes_on else "the caller may have finished"
        if self.pause_ms - waited < evidence.call.clock_step_ms:
            doubt = "that is too near the limit for this call's clock to tell"
        words = "" if before.event == after.event else f" after {quoted(' '.join(before.text.split()[-LAST_WORDS:]))}"
        what = f"The agent began to answer{at(reply.start)} when the caller paused for {duration(waited)}{words}"
        return Lapse(f"{what}, and the caller went on", [reply.event, before.event], doubt)

    def no_lapse(self) -> str:
        return "The agent never took a pause for the end of the caller's turn."

    def read_back(self) -> str:
        return f"Wait when the caller pauses for less than {duration(self.pause_ms)} with more to say."

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        pauses: list[Move] = [Says("I am calling because…", "caller", TURN_MS), Pause(PAUSE_MS)]
        goes_on: list[Move] = [Pause(-TURN_MS), Says("there is something I need.", "caller", TURN_MS)]
        jumps_in = Says("Please tell me more.", ms=TURN_MS)
        yield Mistake("the agent jumps into the caller's pause", [*pauses, jumps_in, *goes_on, Pause(TURN_MS), *ideal])
