"""MiniLM's forward pass: int8 matrix products on ONNX Runtime, and the rest in fused kernels.

Only the weights of the published file are used. Its graph quantises a whole batch on one grid,
which makes each vector depend on its neighbours, and spends half its time outside the products.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from sayso_reducer import encoder_kernels as kernels
from sayso_reducer.encoder_kernels import WIDTH, Codes, Floats, Integers
from sayso_reducer.encoder_simd import HEAD_WIDTH

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when ONNX Runtime is imported.
import onnxruntime

Tensors = Mapping[str, NDArray[Any]]

_PRODUCTS_A_LAYER = 6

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
    """The model, loaded from the bytes of its ONNX file. Threads may share one."""

    def __init__(self, onnx_file: bytes) -> None:
        graph = onnx.load_model_from_string(onnx_file).graph
        tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        # The matrices are named by serial number, in the order in which a layer uses them.
        matrices = sorted(
            node.input[1].removesuffix("_quantized")
            for node in graph.node
            if node.op_type == "MatMulInteger"
        )
        self.layers = [
            _layer(tensors, f"encoder.layer.{number}", matrices[start : start + _PRODUCTS_A_LAYER])
            for number, start in enumerate(range(0, len(matrices), _PRODUCTS_A_LAYER))
        ]
        words = "embeddings.word_embeddings.weight"
        self._words = tensors[f"{words}_quantized"]
        self._word_scale = float(tensors[f"{words}_scale"])
        # What is the same for every word is added to the positions once.
        self._positions = (
            _dequantized(tensors, "embeddings.position_embeddings.weight")
            + _dequantized(tensors, "embeddings.token_type_embeddings.weight")[0]
            - self._word_scale * int(tensors[f"{words}_zero_point"])
        )
        self._norm = _norm(tensors, "embeddings")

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


def _layer(tensors: Tensors, name: str, matrices: Sequence[str]) -> Layer:
    def dense(index: int, part: str, factor: float = 1) -> list[NDArray[Any]]:
        return [
            tensors[f"{matrices[index]}_quantized"],
            tensors[f"{matrices[index]}_scale"] * factor,
            tensors[f"{name}.{part}.bias"] * factor,
        ]

    query = dense(0, "attention.self.query", HEAD_WIDTH**-0.5)
    key, value = dense(1, "attention.self.key"), dense(2, "attention.self.value")
    return Layer(
        project=Linear(*(np.hstack(parts) for parts in zip(query, key, value, strict=True))),
        merge=Linear(*dense(3, "attention.output.dense")),
        attention_norm=_norm(tensors, f"{name}.attention.output"),
        widen=Linear(*dense(4, "intermediate.dense")),
        narrow=Linear(*dense(5, "output.dense")),
        output_norm=_norm(tensors, f"{name}.output"),
    )


def _norm(tensors: Tensors, name: str) -> Floats:
    return np.stack([tensors[f"{name}.LayerNorm.weight"], tensors[f"{name}.LayerNorm.bias"]])


def _dequantized(tensors: Tensors, name: str) -> Floats:
    levels = tensors[f"{name}_quantized"].astype(np.float32) - tensors[f"{name}_zero_point"]
    values: Floats = levels * tensors[f"{name}_scale"]
    return values
