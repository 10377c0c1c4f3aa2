"""Where the encoder's weights and vocabulary come from."""

from pathlib import Path

from platformdirs import user_cache_path

from sayso_core.errors import InvalidInputError, UnavailableError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
VOCABULARY = "tokenizer.json"
FILES = (VOCABULARY, WEIGHTS)

_WHAT_TO_SUPPLY = (
    f"SAYSO_ENCODER_DIR to a folder that holds {' and '.join(FILES)} "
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


def _missing(folder: Path) -> list[str]:
    return [name for name in FILES if not (folder / name).is_file()]


def _download(name: str, folder: Path) -> None:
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
