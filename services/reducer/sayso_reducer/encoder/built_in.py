"""A built-in MiniLM, from texts to windows of tokens to unit vectors."""

import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sayso_core.threads import cpu_threads
from sayso_reducer.encoder.files import DIMENSIONS, ENGLISH, Published, checked

# Speed is level from 128 to 1,024 tokens a batch; larger products fall out of the cache.
BATCH_TOKENS = 512


class Encoder:
    """Turns texts into unit vectors. Threads may share one."""

    def __init__(self, folder: Path, model: Published = ENGLISH) -> None:
        """Load the model from a folder that `fetch_model` returned."""
        # Importing Numba and ONNX is left to the thread that warms a server up.
        from sayso_reducer.encoder.network import Network
        from sayso_reducer.encoder.weights import read_weights

        vocabulary, weights = (checked(folder, model, name) for name in model.files)
        self._model = model
        self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A typed "[SEP]" is only text.
        self._network = Network(read_weights(weights))

    def knows(self, word: str) -> bool:
        """Whether a word is one token of the vocabulary."""
        return len(self._ids(word)) == 1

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
        ids, (first, last) = self._ids(text), self._model.marks
        count = -(-len(ids) // self._model.window) or 1
        cuts = [len(ids) * i // count for i in range(count + 1)]
        return [[first, *ids[start:end], last] for start, end in itertools.pairwise(cuts)]

    def _ids(self, text: str) -> list[int]:
        text = text.encode(errors="ignore").decode()  # The tokenizer refuses lone surrogates.
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids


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
