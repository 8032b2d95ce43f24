"""Dead air, talking over, and the agent's speaking rate and clipping, for recordings and voice trials alike."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from evaluations.audio.detection import Span
from evaluations.audio.sound import A_MS, Samples
from evaluations.audio.stretches import LONG_PAUSE_MS, UNCLEAR
from evaluations.core.call import Event, Speech
from evaluations.core.sound_measures import DEAD_AIR_FROM_MS, SoundMeasures

FEWEST_WORDS = 8
HUMAN_RATES = range(60, 401)  # words a minute
CLIPPED = 0.97  # of full scale, which mu-law falls a little short of
FRAME, CLIPPED_SAMPLES = 20 * A_MS, 3
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")  # Thai, Lao, Japanese and Chinese


class _Unknown(Exception):
    pass


def measure(
    caller: list[Span], agent: list[Span], agent_sound: Samples, events: Iterable[Event], our_turns: Sequence[Span] = ()
) -> SoundMeasures:
    """`our_turns` are those of our own caller, with its keys and silences. A wait for one is not the agent's doing."""
    if not agent:
        return SoundMeasures.none_because("No speech was found on the agent's side.")
    text = " ".join(event.text for event in events if isinstance(event, Speech) and event.speaker == "agent")
    steps: dict[str, Callable[[], float]] = {
        "dead_air_ms": lambda: _dead_air(caller, agent, our_turns),
        "talking_over_ms": lambda: _talking_over(caller, agent),
        "agent_words_per_minute": lambda: _words_per_minute(agent, text),
        "agent_clipping": lambda: _clipping(agent, agent_sound),
    }
    figures: dict[str, Any] = {}
    unknown = {}
    for name, step in steps.items():
        try:
            figures[name] = step()
        except _Unknown as why:
            unknown[name] = str(why)
    return SoundMeasures(**figures, unknown=unknown)


def _dead_air(caller: list[Span], agent: list[Span], our_turns: Sequence[Span]) -> int:
    """Time before the first word may be ringing, and time after the last is only a line left open."""
    _require_the_caller([*caller, *our_turns])
    ours = {turn.start_ms for turn in our_turns}
    busy = _merged([*caller, *agent, *our_turns], DEAD_AIR_FROM_MS)
    silences = (Span(before.end_ms, after.start_ms) for before, after in pairwise(busy))
    return _length(silence for silence in silences if silence.end_ms not in ours)


def _talking_over(caller: list[Span], agent: list[Span]) -> int:
    _require_the_caller(caller)
    return _length(_merged(caller)) + _length(_merged(agent)) - _length(_merged([*caller, *agent]))


def _require_the_caller(spans: list[Span]) -> None:
    if not spans:
        raise _Unknown("No speech was found on the caller's side.")


def _words_per_minute(agent: list[Span], text: str) -> int:
    """The short pauses within and between sentences are part of how fast someone talks."""
    words = text.split()
    if _UNSPACED.search(text):
        raise _Unknown("The agent's language is written without spaces between its words.")
    if len(words) < FEWEST_WORDS:
        raise _Unknown(f"The transcript has fewer than {FEWEST_WORDS} words of the agent's.")
    rate = round(len(words) * 60_000 / _length(_merged(agent, LONG_PAUSE_MS)))
    if rate not in HUMAN_RATES or words.count(UNCLEAR) * 20 > len(words):
        raise _Unknown("The transcript does not seem to hold what the agent said.")
    return rate


def _clipping(agent: list[Span], sound: Samples) -> float:
    """One sample at full scale is only a peak. Several in 20 ms are a wave with its top cut off."""
    clipped = []
    for start, end in agent:
        speech = sound[start * A_MS : end * A_MS]
        frames = speech[: len(speech) // FRAME * FRAME].reshape(-1, FRAME)
        clipped.append((np.abs(frames) >= CLIPPED).sum(axis=1) >= CLIPPED_SAMPLES)
    return round(float(np.concatenate(clipped).mean()), 4)


def _merged(spans: Iterable[Span], pause_ms: int = 0) -> list[Span]:
    """Joined where they overlap, and across pauses shorter than this."""
    found: list[Span] = []
    for span in sorted(spans):
        if found and span.start_ms - found[-1].end_ms < pause_ms:
            found[-1] = Span(found[-1].start_ms, max(found[-1].end_ms, span.end_ms))
        else:
            found.append(span)
    return found


def _length(spans: Iterable[Span]) -> int:
    return sum(end - start for start, end in spans)
