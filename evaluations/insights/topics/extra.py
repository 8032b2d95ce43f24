"""Whether the topics extra is installed, and which models it is to use."""

import os
from importlib.util import find_spec

MODULES = ("huggingface_hub", "numpy", "onnx", "onnxruntime", "safetensors", "scipy", "tokenizers")
ENGLISH = ("VOICEPROOF_TOPIC_MODEL", "Xenova/all-MiniLM-L6-v2")
MULTILINGUAL = ("VOICEPROOF_MULTILINGUAL_TOPIC_MODEL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
OFF = "off"
MISSING = (
    "Topics need the topics extra, which is not installed. In Voiceproof's folder, run "
    '`make install` or `pip install ".[topics]"`, and restart it.'
)
TURNED_OFF = f"Topics are turned off. To get them, unset {ENGLISH[0]} and restart Voiceproof."


class UnusableModel(Exception):
    def __init__(self, is_english: bool, error: Exception) -> None:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        setting, _ = ENGLISH if is_english else MULTILINGUAL
        super().__init__(
            f"Calls in {'English' if is_english else 'other languages'} get no topics, since the model "
            f"{model_for(is_english)} cannot be loaded ({cause}). "
            f"Let the workers reach the model hub, or set {setting} to a folder that holds the model."
        )


def why_unavailable() -> str:
    """Empty if there can be topics."""
    if model_for(is_english=True) == OFF:
        return TURNED_OFF
    return "" if all(map(find_spec, MODULES)) else MISSING


def model_for(is_english: bool) -> str:
    setting, default = ENGLISH if is_english else MULTILINGUAL
    return os.environ.get(setting) or default
