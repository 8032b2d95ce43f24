"""Where a masked call's secrets lie in its recording, by each kind of clock, and finding keypad tones."""

import random

import numpy as np
import pytest

from evaluations.audio import files, keypad, sound
from evaluations.audio.silences import Unplaceable, covered, joined, to_silence
from evaluations.core.call import CallRecord
from scenarios_app.spec.base import parse
from tests.support.calls import agent, caller, says, uses
from tests.support.sounds import keyed, spoken, track

PIN, LENGTH = "It is ∗∗∗∗.", 60_000
ASKS, THANKS = agent("What is your PIN?", 1000, 3000), agent("Thank you very much.", 20_000, 22_000)


def silences(*parts, length=LENGTH, **facts):
    return to_silence(parse(CallRecord, {"events": [event for part in parts for event in part], **facts}), length)


def worded(text, *words, end=9000):
    timed = [{"text": word, "start_ms": start, "end_ms": until} for word, start, until in words]
    return says("caller", text, 5000, end, words=timed)


BY_WORD = worded("Use ∗∗∗∗ please", ("Use", 5000, 5500), ("∗∗∗∗", 6000, 7500), ("please", 8000, 9000))


@pytest.mark.parametrize(
    ("turn", "facts", "expected"),
    [
        (caller("Order 1234.", 5000, 9000), {}, []),
        (caller(PIN, 5000, 9000), {}, [(4600, 9400)]),
        (caller("It is ▫▫▫.", 5000, 9000), {"clock_step_ms": 1000}, [(4600, 10_400)]),
        (caller(PIN, 5000), {}, [(4600, 20_400)]),
        (caller(PIN, 5000, 5000), {}, [(4600, 20_400)]),
        (caller(PIN, 5000) + agent("Mm-hm.", 8000), {}, [(4600, 20_400)]),
        (caller(PIN, 5000) + agent("Go on, please.", 5500), {}, [(4600, 20_400)]),
        (caller(PIN, 30_000), {}, [(29_600, LENGTH)]),
        (caller(PIN), {}, [(600, 20_400)]),
        (BY_WORD, {}, [(5300, 8200)]),
        (BY_WORD, {"word_error_ms": 300}, [(5000, 8500)]),
        (worded(PIN, ("It", 5000, 5200), ("is", 5200, 5400), ("1234", 6000, 9000)), {}, [(4600, 9400)]),
        (worded("Use ∗∗∗∗", ("Use", 5000, None), ("∗∗∗∗", 6000, None), end=None), {}, [(4800, 20_200)]),
        (worded("∗∗ please", ("∗∗", 0, 500), ("please", 500, 900)), {}, [(0, 9400)]),
        (caller(PIN, 5000, 9000), {"duration_ms": LENGTH - 2000}, [(4600, 11_400)]),
        (caller(PIN, 5000, 9000), {"duration_ms": LENGTH + 2000}, [(2600, 9400)]),
        (uses("verify", {"pin": "∗∗∗∗"}, 9000, 9500), {}, [(3000, 9000)]),
        (agent("One moment.", 8000, 8800) + uses("verify", {"pin": "∗∗∗∗"}, 9000, 9500), {}, [(3000, 9000)]),
        (uses("verify", {"pin": "∗∗∗∗"}), {}, [(3000, 20_000)]),
        (uses("find", {}, 8000, 8500, result={"card": "∗∗ 11"}) + uses("pay", {"card": "∗∗ 11"}, 9000), {}, []),
    ],
)
def test_a_secret_is_silenced_for_as_long_as_it_may_be_heard(turn, facts, expected):
    assert silences(ASKS, turn, THANKS, **facts) == expected


@pytest.mark.parametrize(
    ("parts", "facts", "reason"),
    [
        ([caller(PIN)], {}, "no times"),
        ([caller("Hello."), uses("verify", {"pin": "∗∗∗∗"})], {}, "no times"),
        ([agent("Your PIN, please.", 0), caller(PIN, 0), agent("Thank you.", 0)], {}, "anywhere"),
        ([caller(PIN, 5000, 9000)], {"duration_ms": 600_000}, "lasts 1:00.0, and the call 10:00.0"),
        ([caller(PIN, 500_000, 509_000)], {}, "lasts 1:00.0"),
    ],
)
def test_a_secret_that_cannot_be_placed_says_why(parts, facts, reason):
    with pytest.raises(Unplaceable, match=reason):
        silences(*parts, **facts)


def test_digits_that_a_recogniser_gave_to_other_words_are_silenced_too():
    def guessed(*words):
        timed = [{"text": text, "start_ms": start, "end_ms": end, "confidence": 0.9} for text, start, end in words]
        return says("caller", "", words[0][1], words[-1][2], words=timed)

    card = guessed(("Mine", 5000, 5400), ("is", 5400, 7400), ("∗∗∗∗", 7700, 9000), ("5100", 9000, 9500))
    rest, later = guessed(("[unclear]", 10_500, 12_000)), guessed(("Room", 14_000, 14_400), ("12", 14_400, 14_800))
    assert silences(card, rest, later, guessed(("[unclear]", 30_000, 31_000))) == [(5200, 9700), (10_100, 12_400)]


def test_a_masked_turn_accounts_for_one_tool_call_and_not_for_a_later_secret():
    card = caller("∗∗∗∗ ∗∗∗∗ ∗∗∗∗ 5100", 5000, 9000) + uses("pay", {"card": "∗∗ 5100"}, 9500, 9600)
    again = agent("I will try once more.", 10_000, 11_000) + uses("pay", {"card": "∗∗ 5100"}, 14_000, 14_100)
    unheard = agent("And your PIN?", 30_000, 31_000) + uses("verify", {"pin": "∗∗∗∗"}, 36_000, 36_100)
    assert silences(card, again, unheard) == [(4600, 9400), (31_000, 36_000)]


def test_a_call_with_no_secret_needs_no_times():
    assert silences(caller("Hello."), duration_ms=1) == []


def test_whatever_a_source_leaves_out_no_secret_is_left_audible():
    chance, placed = random.Random(13), 0
    for _ in range(500):
        step, lead_in, now, turns, secrets = chance.choice([0, 1000]), chance.choice([0, 1500]), 0, [], []
        for number in range(8):
            start = now + chance.randrange(1500)
            now, is_secret = start + chance.randrange(1000, 6000), chance.random() < 0.3
            times = [time - time % (step or 1) for time in (start, now)][: chance.choice([0, 1, 2, 2])]
            turns.append((agent, caller)[number % 2](PIN if is_secret else "Some plain words.", *times))
            secrets += [(start + lead_in, now + lead_in)] * is_secret
        try:
            found = silences(*turns, length=now + lead_in, duration_ms=now, clock_step_ms=step)
        except Unplaceable:
            continue
        placed += 1
        assert covered(secrets, found), turns
    assert placed > 400


def tones_in(*sides):
    channels = np.stack([np.frombuffer(sound.to_pcm(side), np.int16) for side in sides], axis=1)
    return joined(keypad.tones(channels), LENGTH), files.pack(channels).may_hold_keys


@pytest.mark.parametrize(("press_ms", "level", "drift"), [(100, 0.2, 1), (45, 0.01, 1), (70, 0.2, 1.01)])
@pytest.mark.parametrize("key", "159#")
def test_a_keypad_tone_is_found_on_either_channel(key, press_ms, level, drift):
    [(start, end)], is_flagged = tones_in(track(3), track(3, (1003, keyed(key, press_ms, level, drift))))
    assert (600 < start < 1003, 1003 + press_ms < end < 1500, is_flagged) == (True, True, True)


def test_speech_and_a_beep_are_not_keys():
    beep = np.sin(np.arange(8000) * 2 * np.pi * 941 / sound.RATE).astype(np.float32) / 4
    voices = [track(6, (0, spoken("I would like a table for tomorrow.", voice)), (5000, beep)) for voice in (0, 1)]
    assert tones_in(*voices) == ([], False)
