"""The ends of a caller's turns in whole calls, with words and levels that the detector was not tuned on."""

import random

import numpy as np

from evaluations.audio import conditions, sound
from tests.support.sounds import speech_in, spoken, track

CALLER = [
    "Yes.",
    "No, thanks.",
    "My parcel never arrived.",
    "It was sent to my old address.",
    "Could you check the status of both boxes?",
    "Six five two, nine four eight.",
]
AGENT = ["Let me look into that for you.", "Which address did you give us?", "I can send another one this afternoon."]
TELEVISION = [
    "Heavy showers will spread from the west! Drivers should take care, especially on higher ground.",
    "And he shoots! What a finish that was, in the last minute of the match.",
]
SECONDS, TURNS, CALLS = 45, 6, 12


def at_decibels(samples, decibels):
    return conditions.at_level(samples, conditions.SPEECH_LEVEL * 10 ** (decibels / 20))


def call(seed, below_db):
    """The two sides, and the start and end of each of the caller's turns, which vary in level by 8 dB."""
    dice, now, asks, answers = random.Random(seed), 800, [], []
    voice, other, behind = dice.sample(range(3), 3)
    for text in dice.sample(CALLER, TURNS):
        asks.append((now, at_decibels(spoken(text, voice), dice.uniform(-4, 4))))
        now += len(asks[-1][1]) // sound.A_MS + dice.randrange(500, 1500)
        answers.append((now, at_decibels(spoken(dice.choice(AGENT), other), 0)))
        now += len(answers[-1][1]) // sound.A_MS + dice.randrange(500, 1500)
    caller = track(SECONDS, *asks)
    if below_db:
        programme = np.concatenate([part for text in TELEVISION for part in (spoken(text, behind), sound.silence(500))])
        caller += np.resize(np.roll(at_decibels(programme, -below_db), dice.randrange(len(programme))), len(caller))
    return caller, track(SECONDS, *answers), [(at, at + len(piece) // sound.A_MS) for at, piece in asks]


def turn_ends(find=speech_in, first_seed=100):
    """A turn seems to end with the last speech that follows on from it, with no pause of 700 ms."""
    for below_db in (None, 20, 15, 10):
        errors, lost = [], 0
        for seed in range(first_seed, first_seed + CALLS):
            caller, agent, turns = call(seed, below_db)
            spans = find(caller, agent)[0]
            for start, end in turns:
                if not (within := [span.end_ms for span in spans if span.start_ms < end and span.end_ms > start]):
                    lost += 1
                    continue
                found = within[-1]
                for span in spans:
                    found = span.end_ms if 0 <= span.start_ms - found < 700 else found
                errors.append(abs(found - end))
        median, p95 = np.percentile(errors, [50, 95])
        name = f"a voice {below_db} dB below" if below_db else "nothing behind"
        yield f"turn's end, {name}", f"{median:.0f} / {p95:.0f} ms at p50 / p95; {lost} of {CALLS * TURNS} turns lost"
