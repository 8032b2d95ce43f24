import random

import numpy as np
import pytest

from evaluations.audio import keypad
from evaluations.audio.sound import from_mulaw, to_mulaw, to_pcm


@pytest.mark.parametrize("rate", [8000, 16_000, 24_000])
def test_keys_are_read_back_from_their_tones_however_the_stream_is_cut(rate):
    dice = random.Random(rate)
    keys = keypad.KEYS + "".join(dice.choices("112#", k=20))
    pcm = from_mulaw(to_mulaw(to_pcm(keypad.sound_of(keys, rate))))
    reader, read = keypad.KeyReader(rate), ""
    while pcm:
        size = 2 * dice.randrange(700)
        read, pcm = read + reader.feed(pcm[:size]), pcm[size:]
    assert read == keys


def test_noise_and_a_single_tone_are_no_keys():
    noise = np.random.default_rng(1).normal(0, 0.2, 8000)
    beep = 0.3 * np.sin(2 * np.pi * 941 / 8000 * np.arange(8000))
    assert keypad.KeyReader(8000).feed(to_pcm(np.concatenate([noise, beep]))) == ""
