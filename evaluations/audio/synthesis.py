"""Text to speech with Piper. The same words in the same voice always sound the same."""

import hashlib
import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperConfig, PiperVoice, SynthesisConfig

from evaluations.audio import models
from evaluations.audio.sound import Samples, from_pcm, resampled, silence, to_pcm
from evaluations.audio.written_forms import as_said

SENTENCE_PAUSE_MS = 200
_STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7)


def synthesise(text: str, voice: str) -> Samples:
    piper = _voice(voice)
    sentences = piper.synthesize(as_said(text, piper.config.espeak_voice), _STEADY)
    pieces = [(resampled(each.audio_float_array, each.sample_rate), silence(SENTENCE_PAUSE_MS)) for each in sentences]
    return np.concatenate([silence(1), *(piece for pair in pieces for piece in pair)])


def synthesise_once(text: str, voice: str) -> Samples:
    """For lines that will be said again. The cache is on disk, so that all workers share it."""
    line = json.dumps([voice, as_said(text, "")])
    path = models.cache_folder("lines") / hashlib.sha256(line.encode()).hexdigest()
    if not path.exists():
        unfinished = path.with_suffix(f".{os.getpid()}")
        try:
            unfinished.write_bytes(to_pcm(synthesise(text, voice)))
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)  # a full disk keeps the part that fitted
    return from_pcm(path.read_bytes())


@cache
def _voice(voice: str) -> PiperVoice:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # its threads spin while they wait, on cores that live calls need
    try:
        file = models.voice_file(voice)
        config = PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_bytes()))
        return PiperVoice(onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"]), config)
    except Exception as error:  # the hub's client and the runtime each have many kinds
        raise models.unusable(voice, "VOICEPROOF_VOICES", error) from None
