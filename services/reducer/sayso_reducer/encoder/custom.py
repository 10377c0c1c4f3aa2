"""Any sentence-transformers model from Hugging Face, through the extra `encoders`."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sayso_core.errors import ConflictError, InvalidInputError
from sayso_core.rules import RuleSet
from sayso_core.settings import settings
from sayso_core.threads import cpu_threads

SUFFIX = "/sentence-transformers"


def revision_of(name: str) -> str:
    """Pins the model at its latest commit or, without a network, at the one in the cache."""
    with _fetching(name):
        from huggingface_hub import hf_hub_download

        snapshot = Path(hf_hub_download(name, "modules.json")).parent
    return f"{name}@{snapshot.name}{SUFFIX}"


class CustomEncoder:
    """Code that comes with a model is never run."""

    def __init__(self, revision: str) -> None:
        name, _, commit = revision.removesuffix(SUFFIX).partition("@")
        with _fetching(name):
            import torch
            from sentence_transformers import SentenceTransformer

            torch.set_num_threads(cpu_threads())
            self._model = SentenceTransformer(
                name,
                revision=commit,
                device="cpu",
                trust_remote_code=False,
                model_kwargs={"use_safetensors": True},
            )
        self._lock = threading.Lock()  # its tokenizer is not safe across threads

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit rows. A text longer than the model's window is cut short."""
        texts = [text.encode(errors="ignore").decode() for text in texts]
        with self._lock:
            vectors = self._model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    """One team's choice takes every team's memory, so the operator says which are allowed."""
    RuleSet(encoder=name)  # a revision from an archive may name anything, even a folder
    patterns = settings().encoders
    if not any(fnmatchcase(name, pattern.strip()) for pattern in patterns.split(",")):
        raise ConflictError(
            f"This deployment allows the encoders {patterns}. For {name}, the operator adds it to "
            "SAYSO_ENCODERS."
        )
    if find_spec("sentence_transformers") is None:
        raise ConflictError(
            f"The encoder {name} needs Sayso's extra `encoders` on the reducer and the workers: "
            'pip install ".[encoders]".'
        )
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read when the library is imported.
    from huggingface_hub.errors import EntryNotFoundError

    try:
        yield
    except (OSError, ValueError, EntryNotFoundError) as error:
        raise InvalidInputError(
            f"Could not load {name} from Hugging Face as a sentence-transformers model with "
            f"safetensors weights: {error}"
        ) from error
