"""Turning a caller's opening into a vector, with a model from a folder or from the hub."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from filelock import FileLock
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError
from tokenizers import Tokenizer

from evaluations.audio.models import cache_folder
from evaluations.insights.topics.clustering import unit
from evaluations.insights.topics.extra import UnusableModel, model_for

GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MOST_TOKENS = 96
TURN_WEIGHTS = (1.0, 0.35, 0.2)  # later turns tend to give details, which many topics share


class Embedder:
    """It uses one thread, so that a worker's other jobs keep their cores."""

    def __init__(self, model: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(_file(model, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(_graph(model), options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def openings(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each. Its lines are the caller's turns."""
        vector_of = cache(self._turn)
        sums = []
        for text in texts:
            turns = zip(TURN_WEIGHTS, text.split("\n"), strict=False)
            sums.append(sum(weight * vector_of(turn) for weight, turn in turns))
        return unit(np.array(sums))

    def _turn(self, text: str) -> np.ndarray:
        """One at a time, since in a quantised model a text's vector would depend on the others in its batch."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        states = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        return unit(states[0].mean(axis=0))


_loaded = lru_cache(maxsize=2)(Embedder)


def embedder_for(is_english: bool) -> Embedder:
    """This may download the model, so no page calls it."""
    try:
        return _loaded(model_for(is_english))
    except Exception as error:  # the tokenizer and the runtime raise nothing narrower
        raise UnusableModel(is_english, error) from error


def _graph(model: str) -> Path:
    converted = cache_folder("topics") / f"{model.strip('/~').replace('/', '--')}.onnx"
    with FileLock(f"{converted}.lock"):
        if converted.exists():
            return converted
        for name in GRAPHS:
            with suppress(EntryNotFoundError, FileNotFoundError):
                return _file(model, name)
        from evaluations.insights.topics.bert_graph import convert

        _file(model, "config.json")
        convert(_file(model, "model.safetensors").parent, unfinished := converted.with_suffix(".part"))
        return unfinished.rename(converted)


def _file(model: str, name: str) -> Path:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    if not (folder / name).exists():
        raise FileNotFoundError(f"the folder has no {name}")
    return folder / name
