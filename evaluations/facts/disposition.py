"""What became of a caller: they were handed on, were dealt with by the agent alone, or gave up."""

import re
from typing import Literal

from evaluations.core.timeline import Timeline
from evaluations.facts.ending import ended_by, reason_of
from evaluations.language.repeating import asks_for_more
from evaluations.language.small_talk import is_backchannel, is_farewell, is_goodbye, is_holding

Disposition = Literal["transferred", "contained", "abandoned"]
DISPOSITIONS: dict[Disposition, str] = {
    "contained": "Containment",
    "transferred": "Transfer",
    "abandoned": "Abandonment",
}
UNKNOWN = "unknown"
# The caller has gone, though perhaps not by hanging up. In turn: Retell, Vapi, LiveKit and ElevenLabs.
CALLER_GONE = ("inactivity", "silence-timed-out", "participant_disconnected", "client disconnected: 1000")
GAVE_UP_ON_A_TRANSFER = (
    "customer-ended-call-before-warm-transfer",
    "customer-ended-call-during-transfer",
    "customer-ended-call-after-warm-transfer-attempt",
)
_TRANSFERS = re.compile(r"transfer_?(?:call|to_?(?:number|human))", re.IGNORECASE)


def disposition_of(timeline: Timeline) -> Disposition | None:
    """None where the call does not say, or ended in a fault or at a limit."""
    ender, reason = ended_by(timeline.call), reason_of(timeline.call)
    if ender == "transfer":
        return "transferred"
    if timeline.faults:
        return None
    if reason in GAVE_UP_ON_A_TRANSFER:
        return "abandoned"
    has_gone = ender == "caller" or reason in CALLER_GONE
    if (has_gone or not reason) and _ends_in_a_transfer(timeline):
        return "transferred"
    if ender == "agent":
        return "contained"
    if not has_gone or not timeline.speech or timeline.gap("agent", "caller"):
        return None
    return "abandoned" if _was_left_midway(timeline) else "contained"


def _ends_in_a_transfer(timeline: Timeline) -> bool:
    """Some platforms report no more than that the caller has left the agent."""
    if not timeline.tools or not (last := timeline.tools[-1]).ok or not _TRANSFERS.fullmatch(last.name):
        return False
    return not any(index > last.started.event and said.speaker == "caller" for index, said in timeline.speech)


def _was_left_midway(timeline: Timeline) -> bool:
    """The caller never spoke, or one side was still waiting for the other."""
    if not timeline.spoke("caller"):
        return True
    last = timeline.speech[-1][1]
    if last.speaker == "caller":
        is_waiting = not (is_goodbye(last.text) or is_backchannel(last.text))
    else:
        is_waiting = is_holding(last.text) or (last.text.rstrip().endswith(("?", "？")) and not _offers_more(last.text))
    return is_waiting and not _was_wound_up(timeline)


def _was_wound_up(timeline: Timeline) -> bool:
    """By the words before the last, as when "Anything else?" is answered with "No"."""
    if len(timeline.speech) < 2:
        return False
    before, last = (said for _, said in timeline.speech[-2:])
    is_declined = before.speaker == "agent" and _offers_more(before.text) and "?" not in last.text
    return is_farewell(before.text) or is_declined


def _offers_more(text: str) -> bool:
    last_sentence = re.split(r"[.!]\s", text)[-1]
    return "?" in last_sentence and asks_for_more(last_sentence)
