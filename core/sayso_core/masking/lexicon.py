"""The word lists of masking, read from the text files beside this module."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path


@cache
def _sections(file: str) -> dict[str, str]:
    text = (Path(__file__).parent / file).read_text(encoding="utf-8")
    parts = re.split(r"^\[(.+)\]$", re.sub(r"(?m)^#.*", "", text), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@cache
def word_list(section: str, file: str = "words.txt") -> frozenset[str]:
    """The lower-case entries of one section of a list. A phrase's words are joined by spaces."""
    return frozenset(entry.replace("_", " ") for entry in _sections(file)[section].split())


def any_of(entries: Iterable[str]) -> str:
    """A pattern for any one of `entries`, preferring the longest."""
    ordered = sorted(entries, key=lambda entry: (-len(entry), entry))
    return f"(?:{'|'.join(map(re.escape, ordered))})"
