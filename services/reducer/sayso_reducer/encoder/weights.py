"""A MiniLM's weights, in the integers that the forward pass takes, from either kind of file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper
from safetensors import safe_open

Floats = NDArray[np.float32]

# A layer's matrices, in the order in which it uses them.
MATRICES = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
WORDS = "embeddings.word_embeddings.weight"
ADDED_TO_WORDS = (
    "embeddings.position_embeddings.weight",
    "embeddings.token_type_embeddings.weight",
)
WEIGHT_LIMIT = 64  # see `Linear.multiply`
WORDS_AT_A_TIME = 8192


@dataclass(frozen=True)
class Weights:
    """Everything is under BERT's names."""

    words: NDArray[np.uint8]  # (vocabulary, width); an embedding is (code - zero) * scale
    word_zero: int
    word_scale: float
    matrices: Mapping[str, tuple[NDArray[np.int8], Floats]]  # (inputs, outputs), a scale an output
    floats: Mapping[str, Floats]


def read_weights(path: Path) -> Weights:
    return _from_quantized_onnx(path) if path.suffix == ".onnx" else _from_safetensors(path)


def _from_quantized_onnx(path: Path) -> Weights:
    graph = onnx.load_model_from_string(path.read_bytes()).graph
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    # Its matrices are named by serial number.
    serials = sorted(
        node.input[1].removesuffix("_quantized")
        for node in graph.node
        if node.op_type == "MatMulInteger"
    )
    matrices = {}
    for place, serial in enumerate(serials):
        layer, part = divmod(place, len(MATRICES))
        matrix = tensors[f"{serial}_quantized"], tensors[f"{serial}_scale"]
        matrices[f"encoder.layer.{layer}.{MATRICES[part]}"] = matrix
    for name in ADDED_TO_WORDS:
        levels = tensors[f"{name}_quantized"].astype(np.float32) - tensors[f"{name}_zero_point"]
        tensors[name] = levels * tensors[f"{name}_scale"]
    zero, scale = int(tensors[f"{WORDS}_zero_point"]), float(tensors[f"{WORDS}_scale"])
    floats = {name: tensor for name, tensor in tensors.items() if tensor.dtype == np.float32}
    return Weights(tensors[f"{WORDS}_quantized"], zero, scale, matrices, floats)


def _from_safetensors(path: Path) -> Weights:
    with safe_open(path, "numpy") as file:
        floats = {name: file.get_tensor(name) for name in file.keys() if name != WORDS}  # noqa: SIM118
        # The words are 384 MB as floats, so only a piece of them is held at a time.
        table = file.get_slice(WORDS)
        count = table.get_shape()[0]
        pieces = [
            slice(start, min(start + WORDS_AT_A_TIME, count))
            for start in range(0, count, WORDS_AT_A_TIME)
        ]
        scale = max(float(np.abs(table[piece]).max()) for piece in pieces) / 127
        words = np.vstack([(table[piece] / scale + 128.5).astype(np.uint8) for piece in pieces])
    matrices = {}
    for name in [name for name in floats if name.removesuffix(".weight").endswith(MATRICES)]:
        matrix = floats.pop(name).T
        scales = np.abs(matrix).max(axis=0) / np.float32(WEIGHT_LIMIT)
        matrices[name.removesuffix(".weight")] = np.rint(matrix / scales).astype(np.int8), scales
    return Weights(words, 128, scale, matrices, floats)
