"""Whether the speech extra is installed, and which models it is to use."""

import os
from importlib.util import find_spec

from scenarios_app.spec.base import BadInput

MODULES = ("av", "faster_whisper", "huggingface_hub", "loky", "piper", "safetensors")
MISSING = (
    "Audio needs the speech extra, which is not installed. In Voiceproof's folder, run "
    '`make install-speech` or `pip install ".[speech]"`, and restart it.'
)
WHISPER = "openai/whisper-base"
VOICES = "en_US-ljspeech-medium,en_US-john-medium,en_GB-cori-high"


def is_installed() -> bool:
    return all(map(find_spec, MODULES))


def require() -> None:
    if not is_installed():
        raise BadInput(MISSING)


def whisper_model() -> str:
    return os.environ.get("VOICEPROOF_WHISPER_MODEL") or WHISPER


def voices_for(language: str) -> list[str]:
    """Piper names its voices after their language."""
    named = [voice.strip() for voice in (os.environ.get("VOICEPROOF_VOICES") or VOICES).split(",")]
    if found := [voice for voice in named if os.path.basename(voice).lower().startswith(f"{code(language)}_")]:
        return found
    raise BadInput(f'There is no voice for the language "{language}". Add a Piper voice to VOICEPROOF_VOICES.')


def code(language: str) -> str:
    return language.lower().replace("_", "-").partition("-")[0]


def voice_name(voice: str) -> str:
    return os.path.basename(voice).removesuffix(".onnx")
