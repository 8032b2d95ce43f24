"""OpenAI's Whisper weights in the form that faster-whisper loads. CTranslate2's own converter needs torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file


def convert(source: Path, target: Path) -> None:
    config, generation = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "generation_config")
    )
    spec = WhisperSpec(
        *(config[f"{side}_{count}"] for side in ("encoder", "decoder") for count in ("layers", "attention_heads"))
    )
    _Weights(source / "model.safetensors").fill(spec)
    spec.register_vocabulary(_vocabulary(source / "tokenizer.json", config["vocab_size"]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(exist_ok=True)
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        if (source / name).exists():
            shutil.copyfile(source / name, target / name)


def _vocabulary(tokenizer_file: Path, size: int) -> list[str]:
    """Some tokenizers leave out the time tokens, which come last."""
    tokenizer = json.loads(tokenizer_file.read_bytes())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    by_id |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    return [by_id.get(number, f"<|{(number - len(by_id)) / 50:.2f}|>") for number in range(size)]


class _Weights:
    def __init__(self, file: Path) -> None:
        self.tensors = {name.removeprefix("model."): tensor for name, tensor in load_file(file).items()}

    def fill(self, spec: Any) -> None:
        for side in ("encoder", "decoder"):
            stack = getattr(spec, side)
            stack.position_encodings.encodings = self.tensors[f"{side}.embed_positions.weight"]
            self._norm(stack.layer_norm, f"{side}.layer_norm")
            for number, layer in enumerate(stack.layer):
                self._layer(layer, f"{side}.layers.{number}", attends_to_audio=side == "decoder")
        for name in ("conv1", "conv2"):
            self._dense(getattr(spec.encoder, name), [f"encoder.{name}"])
        for tied in (spec.decoder.embeddings, spec.decoder.projection):
            tied.weight = self.tensors["decoder.embed_tokens.weight"]

    def _layer(self, layer: Any, prefix: str, *, attends_to_audio: bool) -> None:
        self._attention(layer.self_attention, f"{prefix}.self_attn", fused=["q k v", "out"])
        if attends_to_audio:
            self._attention(layer.attention, f"{prefix}.encoder_attn", fused=["q", "k v", "out"])
        self._dense(layer.ffn.linear_0, [f"{prefix}.fc1"])
        self._dense(layer.ffn.linear_1, [f"{prefix}.fc2"])
        self._norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")

    def _attention(self, block: Any, prefix: str, fused: list[str]) -> None:
        for linear, projections in zip(block.linear, fused, strict=True):
            self._dense(linear, [f"{prefix}.{projection}_proj" for projection in projections.split()])
        self._norm(block.layer_norm, f"{prefix}_layer_norm")

    def _dense(self, part: Any, names: list[str]) -> None:
        """Whisper's keys have no bias."""
        weights = {name: self.tensors[f"{name}.weight"] for name in names}
        part.weight = np.concatenate(list(weights.values()))
        part.bias = np.concatenate(
            [self.tensors.get(f"{name}.bias", np.zeros(len(each), each.dtype)) for name, each in weights.items()]
        )

    def _norm(self, part: Any, name: str) -> None:
        part.gamma, part.beta = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
