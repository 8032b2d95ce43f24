"""Finding a model's files: in a folder, in the cache, or on the hub."""

from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path, hf_hub_download, snapshot_download, try_to_load_from_cache

from scenarios_app.spec.base import BadInput

PIPER_VOICES = "rhasspy/piper-voices"
WHISPER_FILES = ["config.json", "*_config.json", "tokenizer.json", "vocabulary.*", "model.bin", "model.safetensors"]


def cache_folder(name: str) -> Path:
    return cached_assets_path("voiceproof", subfolder=name)


def voice_file(voice: str) -> Path:
    """`voice` is a Piper voice's name, like en_US-john-medium, or the path of its .onnx file."""
    if voice.endswith(".onnx"):
        return Path(voice).expanduser()
    locale, *rest = voice.split("-")
    path = "/".join([locale.partition("_")[0], locale, *rest, f"{voice}.onnx"])
    return [_from_hub(name) for name in (f"{path}.json", path)][-1]


def _from_hub(path: str) -> Path:
    cached = try_to_load_from_cache(PIPER_VOICES, path)
    return Path(cached if isinstance(cached, str) else hf_hub_download(PIPER_VOICES, path))


def whisper_folder(model: str) -> Path:
    """`model` is a folder or a name on the hub, in OpenAI's form or in CTranslate2's."""
    converted = cache_folder("whisper") / model.strip("/~").replace("/", "--")
    with FileLock(f"{converted}.lock"):
        if converted.is_dir():
            return converted
        source = Path(model).expanduser()
        source = source if source.is_dir() else Path(snapshot_download(model, allow_patterns=WHISPER_FILES))
        if (source / "model.bin").exists():
            return source
        from evaluations.audio.whisper_weights import convert

        convert(source, unfinished := converted.with_name(f"{converted.name}.part"))
        return unfinished.rename(converted)


def unusable(name: str, setting: str, error: Exception) -> BadInput:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
    return BadInput(f"The speech model {name} cannot be loaded ({cause}). Check {setting}, and the way to the hub.")
