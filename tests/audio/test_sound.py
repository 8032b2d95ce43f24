"""The playback clock, captions and line conditions, with no real time involved."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.audio import conditions, sound
from evaluations.audio.captions import Caption, respelled
from evaluations.audio.detection import speech_spans
from evaluations.audio.stretches import Stretch, as_speech, text_of
from evaluations.core.call import Word
from evaluations.net.outage import Outage
from evaluations.simulation.voice.playback import Playback
from tests.support.sounds import spoken, track

STEPS = st.lists(st.tuples(st.integers(0, 60), st.none() | st.integers(1, 80)), max_size=25)


@given(STEPS)
def test_audio_plays_in_order_never_before_it_arrived_and_not_after_a_clear(steps):
    """Against a loudspeaker that takes one millisecond from its queue at a time."""
    now, queue, heard = 0, [], []
    playback = Playback(8000, lambda: now)
    for number, (wait, length) in enumerate([*steps, (50, None)], 1):
        heard += [queue.pop(0) if queue else 0 for _ in range(wait)]
        now += wait
        if length:
            queue += [number] * length
            playback.play(np.full(length * 8, number, "<i2").tobytes(), str(number))
        else:
            assert playback.clear() == {str(each): heard.count(each) for each in queue}
            queue = []
    assert np.frombuffer(playback.track, "<i2")[::8].tolist() == heard


def test_a_mark_comes_back_once_its_audio_has_played():
    now, marks = 0, []
    playback = Playback(8000, lambda: now)
    playback.play(bytes(16 * 500), "")
    playback.when_played(lambda: marks.append(now))
    for now in range(0, 1000, 20):  # noqa: B007
        playback.advance()
    assert marks == [500]


def test_a_flood_of_audio_is_refused():
    with pytest.raises(Outage, match="10 minutes"):
        Playback(8000, lambda: 0).play(bytes(16 * 601_000), "")


def stretch(start_ms, text, ms_a_word=300):
    texts = text.split()
    times = range(start_ms, start_ms + ms_a_word * len(texts), ms_a_word)
    words = [
        Word(text=t, start_ms=ms, end_ms=ms + ms_a_word, confidence=0.8) for t, ms in zip(texts, times, strict=True)
    ]
    return Stretch(start_ms, words[-1].end_ms, words)


@pytest.mark.parametrize(
    ("heard", "written", "cut", "said"),
    [
        ("Booked under a vera.", "Booked under Rivera.", False, "Booked under Rivera."),
        ("It is at 8 p.m.", "It is at eight PM.", False, "It is at eight PM."),
        ("We have a table and", "We have a table, and you're all set.", True, "We have a table, and"),
        ("We have a tape", "We have a table, and you're all set.", True, "We have a tape"),
        ("We have a table.", "We have a table. You're all set for tomorrow.", False, "We have a table."),
        ("We have Yes, seven.", "We have a table, and you're all set. Yes, seven.", False, "We have Yes, seven."),
        ("You're all set. One moment.", "One moment.", False, "You're all set. One moment."),
        ("It's booked.", "", False, "It's booked."),
    ],
)
def test_the_providers_words_are_used_only_as_far_as_they_were_played(heard, written, cut, said):
    assert text_of(respelled([stretch(1000, heard)], [Caption(1000, 4000, written, cut)])) == said


def test_a_transcript_with_no_sound_was_never_said_and_each_reply_keeps_its_own_time():
    captions = [Caption(0, 900, "You're all set."), Caption(None, 0, "It's done."), Caption(5000, 6000, "Hello there.")]
    (speech,) = as_speech("agent", respelled([stretch(5000, "Hello their.")], captions))
    assert (speech.text, speech.start_ms, [word.confidence for word in speech.words]) == (
        "Hello there.",
        5000,
        [None] * 2,
    )


def test_sentences_become_events_whether_or_not_a_pause_sets_them_off():
    stretches = [stretch(0, "Let me check. It's at 8 p.m."), stretch(2300, "under Dr. Reyes."), stretch(3500, "Okay?")]
    assert [(each.start_ms, each.text) for each in as_speech("agent", stretches)] == [
        (0, "Let me check."),
        (900, "It's at 8 p.m. under Dr. Reyes."),
        (3500, "Okay?"),
    ]


@pytest.mark.parametrize("voice", range(3))
@pytest.mark.parametrize("gain", [1, 0.03])
def test_speech_is_found_at_its_edges_and_a_beep_is_not_speech(voice, gain):
    beep, speech = np.sin(np.arange(8000) / 3).astype(np.float32) / 4, spoken("Good evening, we have a table.", voice)
    spans = speech_spans(track(6, (300, beep), (2000, speech)) * np.float32(gain))
    assert spans[0].start_ms == pytest.approx(2000, abs=20)
    assert spans[-1].end_ms == pytest.approx(2000 + len(speech) / 16, abs=80)


def test_mu_law_follows_the_standard():
    assert sound.to_mulaw(np.array([0, 32767, -32768], "<i2").tobytes()) == b"\xff\x80\x00"
    samples = np.linspace(-0.9, 0.9, 999, dtype=np.float32)
    assert sound.from_pcm(sound.from_mulaw(sound.to_mulaw(sound.to_pcm(samples)))) == pytest.approx(
        samples, rel=0.04, abs=0.001
    )


def test_packets_are_lost_in_bursts_by_the_seed():
    def lost(seed):
        impairment = conditions.Impairment(seed, loses_packets=True)
        return [not impairment(np.ones(2, np.float32)).any() for _ in range(20_000)]

    assert lost("a") == lost("a") != lost("b")
    assert np.mean(lost("a")) == pytest.approx(0.05, abs=0.01)
