"""Sentence vectors from all-MiniLM-L6-v2 on ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sayso_core.threads import cpu_threads
from sayso_reducer.encoder_files import VOCABULARY, WEIGHTS, fetch_model

__all__ = ["DIMENSIONS", "REVISION", "Encoder", "fetch_model"]

REVISION = "all-MiniLM-L6-v2@751bff3/stock"
DIMENSIONS = 384
WINDOW = 254


class Encoder:
    """Turns texts into unit vectors. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options)
        self._tokenizer = Tokenizer.from_file(folder / VOCABULARY).compile()

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit rows of shape (texts, DIMENSIONS)."""
        with ThreadPoolExecutor(cpu_threads()) as pool:
            return np.array(list(pool.map(self._one, texts)), np.float32).reshape(-1, DIMENSIONS)

    def _one(self, text: str) -> NDArray[np.float32]:
        pieces = self._tokenizer.encode(
            text, add_special_tokens=False, padding=None, truncation=None
        ).ids
        total = np.zeros(DIMENSIONS, np.float32)
        for start in range(0, len(pieces) or 1, WINDOW):
            ids = np.array([[101, *pieces[start : start + WINDOW], 102]])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            total += self._session.run(None, feed)[0][0].sum(axis=0)
        return total / np.linalg.norm(total)
