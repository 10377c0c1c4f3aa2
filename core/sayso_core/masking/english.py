"""Whether a word is English, which tells "I'm overdrawn" from "I'm oyelaran"."""

import re
from functools import cache
from typing import TYPE_CHECKING

from sayso_core.forgetting import forgetful

if TYPE_CHECKING:
    from spellchecker import SpellChecker

# Counts in the dictionary's 1.6 billion words. Rare names are near its floor of 50, and a rare
# word such as "overdrawn" has 269. Only a common word is a likely source of a typing slip.
_WORD_COUNT = 100
_COMMON_COUNT = 20_000
_SLIP_LENGTHS = range(5, 16)  # Nearly every shorter name is one letter away from a word.
_CLITIC = re.compile(r"'(?:s|d|ll|re|ve)$")


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker  # Slow to import, and many texts never need it.

    return SpellChecker(language="en")


@forgetful(4096)
def is_english(word: str) -> bool:
    """Whether the lower-case `word` is an English word, a compound of some, or a slip for one."""
    dictionary = _dictionary()
    if word.endswith(("ing", "ed")) or all(
        dictionary[part] > _WORD_COUNT for part in _CLITIC.sub("", word).split("-")
    ):
        return True
    return len(word) in _SLIP_LENGTHS and any(
        dictionary[near] > _COMMON_COUNT for near in dictionary.edit_distance_1(word)
    )
