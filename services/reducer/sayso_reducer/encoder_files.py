"""Where the encoder's weights and vocabulary come from."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

from sayso_core.errors import InvalidInputError, UnavailableError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
VOCABULARY = "tokenizer.json"
SHA256 = {
    VOCABULARY: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}

_WHAT_TO_SUPPLY = (
    f"SAYSO_ENCODER_DIR to a folder that holds {' and '.join(SHA256)} "
    f"from https://huggingface.co/{REPOSITORY}/tree/{COMMIT}"
)


def fetch_model(folder: Path | None = None) -> Path:
    """The folder with the model's files: the given one, or else the user's cache, filled once."""
    if folder is None:
        folder = user_cache_path("sayso") / "encoder" / COMMIT
        for name in _missing(folder):
            _download(name, folder)
    elif missing := _missing(folder):
        raise InvalidInputError(f"{folder} lacks {' and '.join(missing)}. Set {_WHAT_TO_SUPPLY}.")
    return folder


def read_checked(folder: Path, name: str) -> bytes:
    """One file of the model. Any other version would give vectors unlike the stored ones."""
    content = (folder / name).read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise InvalidInputError(
            f"{folder / name} has the wrong checksum: it is damaged, or from another model. "
            f"Delete it and run again, or set {_WHAT_TO_SUPPLY}."
        )
    return content


def _missing(folder: Path) -> list[str]:
    return [name for name in SHA256 if not (folder / name).is_file()]


def _download(name: str, folder: Path) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read when the library is imported.
    import huggingface_hub as hub

    try:
        # Without a network the download retries for a long time, whereas this fails at once.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, name, revision=COMMIT), token=False)
        hub.hf_hub_download(REPOSITORY, name, revision=COMMIT, local_dir=folder, token=False)
    except Exception as error:
        raise UnavailableError(
            f"Could not fetch the sentence encoder's {name} from Hugging Face ({error}). "
            f"Connect to the network, or set {_WHAT_TO_SUPPLY}."
        ) from error
