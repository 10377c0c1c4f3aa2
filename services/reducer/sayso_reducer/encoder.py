"""Sentence vectors from all-MiniLM-L6-v2. docs/encoder.md explains the design."""

import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sayso_core.threads import cpu_threads
from sayso_reducer.encoder_files import COMMIT, VOCABULARY, WEIGHTS, fetch_model, read_checked

__all__ = ["DIMENSIONS", "REVISION", "Encoder", "fetch_model"]

# Stored vectors are keyed by this: change it with anything that changes a vector.
REVISION = f"all-MiniLM-L6-v2@{COMMIT[:7]}/int8-per-token-1"
DIMENSIONS = 384
# The model is published with a window of 256 tokens, two of which mark its ends.
WINDOW_TOKENS = 254
# Speed is level from 128 to 1,024 tokens a batch; larger products fall out of the cache.
BATCH_TOKENS = 512

_START, _END = 101, 102  # [CLS] and [SEP]


class Encoder:
    """Turns texts into unit vectors. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        """Load the model from a folder that `fetch_model` returned."""
        # Importing Numba and ONNX would slow down callers that only want REVISION.
        from sayso_reducer.encoder_network import Network

        self._tokenizer = Tokenizer.from_str(read_checked(folder, VOCABULARY).decode()).compile()
        self._network = Network(read_checked(folder, WEIGHTS))

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit rows of shape (texts, DIMENSIONS), at a cost linear in the number of tokens.

        A row has the same bits whatever the other texts and the number of threads. A text longer
        than the model's window is the mean over all the tokens of its windows.
        """
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        windows = [self._windows(text) for text in texts]
        owners = (row for row, own in zip(vectors, windows, strict=True) for _ in own)
        batches = list(_batches(itertools.chain.from_iterable(windows)))
        with ThreadPoolExecutor(cpu_threads()) as pool:
            run = pool.map if len(batches) > 1 else map
            sums = itertools.chain.from_iterable(run(self._network.token_sums, batches))
            for row, window_sum in zip(owners, sums, strict=True):
                row += window_sum
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _windows(self, text: str) -> list[list[int]]:
        """The text's token ids, in as few windows as hold them, of even lengths."""
        ids = self._tokenizer.encode(
            text.encode(errors="ignore").decode(),  # The tokenizer refuses lone surrogates.
            add_special_tokens=False,
            encode_special_tokens=True,  # A typed "[SEP]" is only text.
            padding=None,
            truncation=None,
        ).ids
        count = -(-len(ids) // WINDOW_TOKENS) or 1
        cuts = [len(ids) * i // count for i in range(count + 1)]
        return [[_START, *ids[start:end], _END] for start, end in itertools.pairwise(cuts)]


def _batches(windows: Iterator[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    tokens = 0
    for window in windows:
        if batch and tokens + len(window) > BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
        batch.append(window)
        tokens += len(window)
    if batch:
        yield batch
