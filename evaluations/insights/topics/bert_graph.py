"""Making an ONNX file of a BERT encoder that is published only as weights."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

RUNTIME_OPERATORS = "com.microsoft"


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    if config.get("model_type") != "bert" or config.get("hidden_act") != "gelu":
        raise ValueError("it has no ONNX file, and only BERT's weights can be converted")
    with safe_open(source / "model.safetensors", "np") as weights:
        graph = _Graph(weights, config)
        states = graph.embeddings()
        for number in range(config["num_hidden_layers"]):
            states = graph.layer(states, f"encoder.layer.{number}")
    onnx.save_model(graph.model(states), target)


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._weight = weights.get_tensor
        self._config = config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        # The vocabulary is most of the file, and loses nothing that matters at half the size.
        vocabulary = self._constant(self._weight("embeddings.word_embeddings.weight").astype(np.float16))
        words = self._node("Cast", self._node("Gather", vocabulary, "input_ids"), to=TensorProto.FLOAT)
        first_segment = self._weight("embeddings.token_type_embeddings.weight")[0]
        positions = self._constant(self._weight("embeddings.position_embeddings.weight") + first_segment)
        return self._normalised_sum(words, self._node("Gather", positions, "position_ids"), "embeddings")

    def layer(self, states: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        weight = self._constant(np.hstack([self._weight(f"{part}.weight").T for part in parts]))
        bias = self._constant(np.hstack([self._weight(f"{part}.bias") for part in parts]))
        heads = self._config["num_attention_heads"]
        attended = self._node("Attention", states, weight, bias, domain=RUNTIME_OPERATORS, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output")
        states = self._normalised_sum(states, attended, f"{name}.attention.output")
        widened = self._node("Gelu", self._dense(states, f"{name}.intermediate"), domain=RUNTIME_OPERATORS)
        return self._normalised_sum(states, self._dense(widened, f"{name}.output"), f"{name}.output")

    def model(self, result: str) -> onnx.ModelProto:
        names = ("input_ids", "position_ids")
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in names]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "bert", inputs, [output], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_OPERATORS, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _dense(self, states: str, name: str) -> str:
        product = self._node("MatMul", states, self._constant(self._weight(f"{name}.dense.weight").T))
        return self._node("Add", product, self._constant(self._weight(f"{name}.dense.bias")))

    def _normalised_sum(self, first: str, second: str, name: str) -> str:
        scale, shift = (self._constant(self._weight(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        total = self._node("Add", first, second)
        return self._node("LayerNormalization", total, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _constant(self, values: np.ndarray) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
