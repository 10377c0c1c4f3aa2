"""The two built-in encoders, and where their weights and vocabularies come from."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from sayso_core.errors import InvalidInputError, UnavailableError

DIMENSIONS = 384
VOCABULARY = "tokenizer.json"


@dataclass(frozen=True)
class Published:
    """A model at one commit of its repository on Hugging Face."""

    repository: str
    commit: str
    weights: str
    sha256: tuple[str, str]  # of the vocabulary and the weights
    window: int  # the tokens that it was published to read at once, less the two marks
    marks: tuple[int, int]  # the ids that start and end a window
    subfolder: str  # of SAYSO_ENCODER_DIR

    @property
    def files(self) -> tuple[str, str]:
        return VOCABULARY, self.weights

    @property
    def revision(self) -> str:
        """Stored vectors are keyed by this: change it with anything that changes a vector."""
        return f"{self.repository.partition('/')[2]}@{self.commit[:7]}/int8-per-token-1"


ENGLISH = Published(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "onnx/model_quantized.onnx",
    (
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    window=254,
    marks=(101, 102),
    subfolder="",
)
MULTILINGUAL = Published(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "model.safetensors",
    (
        "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
    window=126,
    marks=(0, 2),
    subfolder="multilingual",
)


def fetch_model(folder: Path | None = None, model: Published = ENGLISH) -> Path:
    """The folder with the model's files: the given one, or else the user's cache, filled once."""
    if folder is None:
        folder = user_cache_path("sayso") / "encoder" / model.commit
        for name in _missing(folder, model):
            _download(model, name, folder)
    elif missing := _missing(folder, model):
        raise InvalidInputError(f"{folder} lacks {' and '.join(missing)}. Set {_supply(model)}.")
    return folder


def checked(folder: Path, model: Published, name: str) -> Path:
    """One file of the model. Any other version would give vectors unlike the stored ones."""
    with (folder / name).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest != model.sha256[model.files.index(name)]:
        raise InvalidInputError(
            f"{folder / name} has the wrong checksum: it is damaged, or from another model. "
            f"Delete it and run again, or set {_supply(model)}."
        )
    return folder / name


def _missing(folder: Path, model: Published) -> list[str]:
    return [name for name in model.files if not (folder / name).is_file()]


def _supply(model: Published) -> str:
    place = f"whose subfolder `{model.subfolder}`" if model.subfolder else "that"
    return (
        f"SAYSO_ENCODER_DIR to a folder {place} holds {' and '.join(model.files)} "
        f"from https://huggingface.co/{model.repository}/tree/{model.commit}"
    )


def _download(model: Published, name: str, folder: Path) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read when the library is imported.
    import huggingface_hub as hub

    source, commit = model.repository, model.commit
    try:
        # Without a network the download retries for a long time, whereas this fails at once.
        hub.get_hf_file_metadata(hub.hf_hub_url(source, name, revision=commit), token=False)
        hub.hf_hub_download(source, name, revision=commit, local_dir=folder, token=False)
    except Exception as error:
        raise UnavailableError(
            f"Could not fetch the sentence encoder's {name} from Hugging Face ({error}). "
            f"Connect to the network, or set {_supply(model)}."
        ) from error
