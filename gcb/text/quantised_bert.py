"""An int8 ONNX graph of a BERT encoder's layers, built from its published weights."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

# Seven bits: with eight, the sums of products overflow on CPUs that lack VNNI instructions.
_LARGEST_WEIGHT = 63
_FUSED = "com.microsoft"  # the domain of onnxruntime's own operators


def quantised_bert(folder: Path) -> bytes:
    """A model from `words` (batch, tokens, width), the tokens' own vectors, to its last states.

    The table of token vectors stays outside: it is most of the weights, and needs no arithmetic.
    """
    config = json.loads((folder / "config.json").read_bytes())
    with safe_open(folder / "model.safetensors", "np") as weights:
        graph = _Graph(weights, config["layer_norm_eps"])
        state = graph.embeddings()
        for layer in range(config["num_hidden_layers"]):
            state = graph.layer(f"encoder.layer.{layer}", state, config["num_attention_heads"])
    shape = ["batch", "tokens", config["hidden_size"]]
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("words", state)
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    serialised: bytes = model.SerializeToString()
    return serialised


class _Graph:
    """Collects nodes and constants. Each method returns the name of the value that it adds."""

    def __init__(self, weights: Any, epsilon: float) -> None:
        self._tensor, self._epsilon = weights.get_tensor, epsilon
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def embeddings(self) -> str:
        positions = self._tensor("embeddings.position_embeddings.weight")
        first_segment = self._tensor("embeddings.token_type_embeddings.weight")[0]
        length = self._node("Shape", "words", start=1, end=2)
        places = self._node("Slice", positions + first_segment, np.zeros(1, np.int64), length)
        return self._normalised("embeddings.LayerNorm", self._node("Add", "words", places))

    def layer(self, name: str, state: str, heads: int) -> str:
        parts = [
            self._linear(f"{name}.attention.self.{part}", state)
            for part in ("query", "key", "value")
        ]
        attended = self._node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=heads)
        state = self._residual(f"{name}.attention.output", attended, state)
        wide = self._node("Gelu", self._linear(f"{name}.intermediate.dense", state), domain=_FUSED)
        return self._residual(f"{name}.output", wide, state)

    def _residual(self, name: str, inner: str, skipped: str) -> str:
        total = self._node("Add", self._linear(f"{name}.dense", inner), skipped)
        return self._normalised(f"{name}.LayerNorm", total)

    def _normalised(self, name: str, state: str) -> str:
        scale_and_shift = self._weight_and_bias(name)
        return self._node("LayerNormalization", state, *scale_and_shift, epsilon=self._epsilon)

    def _linear(self, name: str, inputs: str) -> str:
        weight, bias = self._weight_and_bias(name)
        scales = np.abs(weight).max(axis=1).clip(min=1e-12) / _LARGEST_WEIGHT
        rounded = np.rint(weight.T / scales).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", inputs, rounded, scales, "", bias, domain=_FUSED)

    def _weight_and_bias(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"{operator} {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant {len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name
