"""Types and labels as plain values."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

EVERY_OTHER_TYPE = 0
"""A no for this type id makes an utterance complete: a no for every type that it has no yes for."""

Source = Literal["audit", "utterance", "import", "family", "cluster", "search", "offer"]


class TypeState(NamedTuple):
    name: str
    description: str
    parent: int | None
    since: int
    """An utterance that was made complete before this revision was never judged for the type."""
    origin: int
    """The revision that made it so. An undo brings a state back with its old origin."""


class Label(NamedTuple):
    verdict: bool
    source: Source
    origin: int


class LabelKey(NamedTuple):
    utterance: int
    type: int


Types = Mapping[int, TypeState]
Labels = Mapping[LabelKey, Label]


def typed_utterances(labels: Labels) -> set[int]:
    """The utterances with a yes."""
    return {key.utterance for key, label in labels.items() if label.verdict}


def name_key(name: str) -> str:
    """Names that differ only in case, or in how an accent is encoded, are the same name."""
    return unicodedata.normalize("NFC", name).casefold()


def ancestors(types: Types, type_id: int) -> Iterator[int]:
    """A type's parent, its parent, and so on. In a cycle this ends once it has been round."""
    for _ in types:
        parent = types[type_id].parent
        if parent is None or parent not in types:
            return
        yield (type_id := parent)
