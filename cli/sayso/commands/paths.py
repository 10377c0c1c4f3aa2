"""Checks on the paths of a command line, so that a slip is found before the stack is started."""

from collections.abc import Sequence
from pathlib import Path

from sayso_core.errors import InvalidInputError


def check_files(paths: Sequence[Path]) -> None:
    for path in paths:
        path.stat()


def prepare_output(path: Path, *, inputs: Sequence[Path] = ()) -> None:
    """Make the folder of a file that is to be written."""
    if path.is_dir():
        raise InvalidInputError(f"{path} is a folder; give --out the name of a file.")
    if path.exists() and any(map(path.samefile, inputs)):
        raise InvalidInputError(f"The results would overwrite the input {path}; use another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
