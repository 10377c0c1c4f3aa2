"""MiniLM's forward pass: int8 matrix products on ONNX Runtime, and the rest in fused kernels.

The published ONNX graph is not used. It quantises a whole batch on one grid,
which makes each vector depend on its neighbours, and spends half its time outside the products.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from sayso_reducer.encoder import kernels
from sayso_reducer.encoder.kernels import WIDTH, Codes, Floats, Integers
from sayso_reducer.encoder.simd import HEAD_WIDTH
from sayso_reducer.encoder.weights import ADDED_TO_WORDS, MATRICES, Weights

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when ONNX Runtime is imported.
import onnxruntime

# One arena for all sessions, so that each product reuses memory that is still in the CPU's cache.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    None,
)


class Linear:
    """A dense layer. `multiply` is exact; the kernel that follows applies `columns`."""

    def __init__(self, weights: NDArray[np.int8], scales: Floats, bias: Floats) -> None:
        self.columns = np.array([scales, scales * weights.sum(axis=0), bias], np.float32)
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["codes", "weights"], ["products"])],
            "linear",
            [helper.make_tensor_value_info("codes", TensorProto.UINT8, [None, len(weights)])],
            [helper.make_tensor_value_info("products", TensorProto.INT32, [None, len(bias)])],
            [numpy_helper.from_array(weights, "weights")],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.add_session_config_entry("session.use_env_allocators", "1")
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def multiply(self, codes: Codes) -> Integers:
        """Without VNNI, x86 adds pairs of products in 16 bits: weights within ±64 just fit."""
        products: Integers = self._session.run(["products"], {"codes": codes})[0]
        return products


@dataclass(frozen=True)
class Layer:
    """One transformer block."""

    project: Linear
    merge: Linear
    attention_norm: Floats
    widen: Linear
    narrow: Linear
    output_norm: Floats


class Network:
    """Threads may share one."""

    def __init__(self, weights: Weights) -> None:
        count = len(weights.matrices) // len(MATRICES)
        self.layers = [_layer(weights, f"encoder.layer.{number}") for number in range(count)]
        self._words, self._word_scale = weights.words, weights.word_scale
        # What is the same for every word is added to the positions once.
        positions, token_types = (weights.floats[name] for name in ADDED_TO_WORDS)
        self._positions = positions + token_types[0] - weights.word_scale * weights.word_zero
        self._norm = _norm(weights, "embeddings")

    def token_sums(self, texts: Sequence[Sequence[int]]) -> Floats:
        """The sum of each text's token vectors, as (texts, WIDTH). A text has 1 to 512 ids."""
        bounds = np.cumsum([0, *map(len, texts)], dtype=np.int32)
        words = self._words[[token for text in texts for token in text]]
        state = np.empty(words.shape, np.float32)
        codes = np.empty(words.shape, np.uint8)
        wide_codes = np.empty((len(words), 4 * WIDTH), np.uint8)
        grids = np.empty((len(words), 2), np.float32)
        stream = (state, codes, grids)

        kernels.embed(words, self._word_scale, self._positions, bounds, self._norm, *stream)
        for layer in self.layers:
            project, merge, widen, narrow = layer.project, layer.merge, layer.widen, layer.narrow
            kernels.attend(project.multiply(codes), project.columns, bounds, codes, grids)
            kernels.add_and_normalize(
                merge.multiply(codes), merge.columns, layer.attention_norm, *stream
            )
            kernels.activate(widen.multiply(codes), widen.columns, wide_codes, grids)
            kernels.add_and_normalize(
                narrow.multiply(wide_codes), narrow.columns, layer.output_norm, *stream
            )
        sums = np.zeros((len(texts), WIDTH), np.float32)
        kernels.pool(state, bounds, sums)
        return sums


def _layer(weights: Weights, name: str) -> Layer:
    def dense(part: str, factor: float = 1) -> list[NDArray[Any]]:
        codes, scales = weights.matrices[f"{name}.{part}"]
        return [codes, scales * factor, weights.floats[f"{name}.{part}.bias"] * factor]

    query = dense(MATRICES[0], HEAD_WIDTH**-0.5)
    key, value, merge, widen, narrow = map(dense, MATRICES[1:])
    return Layer(
        project=Linear(*(np.hstack(parts) for parts in zip(query, key, value, strict=True))),
        merge=Linear(*merge),
        attention_norm=_norm(weights, f"{name}.attention.output"),
        widen=Linear(*widen),
        narrow=Linear(*narrow),
        output_norm=_norm(weights, f"{name}.output"),
    )


def _norm(weights: Weights, name: str) -> Floats:
    return np.stack([weights.floats[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")])
