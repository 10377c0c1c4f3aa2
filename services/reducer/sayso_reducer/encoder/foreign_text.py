"""Noticing that a project which is set to English holds another language."""

from collections.abc import Callable, Sequence

import regex

SAMPLE = 2000
MIN_WORDS = 100
# On samples of the English corpora, typed and spoken, these shares are at least 0.93 and 0.21.
# On German they are 0.42 and 0.02. Both must be low, so that neither jargon nor keywords alone
# make English look foreign.
MIN_KNOWN_SHARE = 0.8
MIN_COMMON_SHARE = 0.08

# Frequent in English, and not in its neighbours, as `a`, `in`, `me`, `no`, `was` and `to` are.
_COMMON_WORDS = "the my you your it and for what how can with this that have be are not please need"
_COMMON_WORDS += " like would there from yes thanks thank why when where does about"
_COMMON = frozenset(_COMMON_WORDS.split())
# A character of a script without spaces counts as a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{M}]+")


def is_foreign(texts: Sequence[str], is_known: Callable[[str], bool]) -> bool:
    """Whether most of the text is not English. `is_known` says if a word is an English one."""
    sample = texts[:: len(texts) // SAMPLE + 1]
    words = [word for text in sample for word in _WORD.findall(text[:1000].lower())]
    return (
        len(words) >= MIN_WORDS
        and sum(word in _COMMON for word in words) < MIN_COMMON_SHARE * len(words)
        and sum(word.isascii() and is_known(word) for word in words) < MIN_KNOWN_SHARE * len(words)
    )
