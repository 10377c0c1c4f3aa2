"""Sentence vectors. docs/encoder.md explains the design."""

from typing import TYPE_CHECKING

from sayso_reducer.encoder.files import DIMENSIONS, fetch_model

if TYPE_CHECKING:
    from sayso_reducer.encoder.built_in import Encoder

__all__ = ["DIMENSIONS", "Encoder", "fetch_model"]


def __getattr__(name: str) -> object:
    """Import the encoder on first use: the launcher only fetches its files."""
    if name == "Encoder":
        from sayso_reducer.encoder.built_in import Encoder

        return Encoder
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
