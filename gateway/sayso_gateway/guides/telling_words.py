"""The words that tell one set of utterances from another."""

import heapq
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

import regex

from sayso_core.masking import mask

WORDS = 4
LEAST_USES = 2
LEAST_SHARE = 0.15
LEAST_RATIO = 4
TRIES = 3  # uses of a word that are masked, to see whether it is a personal detail

# Longer runs are sentences of a script without spaces, and those beside digits are codes.
_WORD = regex.compile(r"(?<![\w'’])\p{L}[\p{L}\p{M}'’]{1,23}(?<!['’])(?!\w)")


class Place(NamedTuple):
    row: int
    start: int
    stop: int


@dataclass(frozen=True)
class Usage:
    """How many of some rows have each word."""

    rows: Sequence[int]
    counts: Counter[str]

    def share(self, word: str) -> float:
        return self.counts[word] / max(len(self.rows), 1)


class Vocabulary:
    def __init__(self, texts: Sequence[str], ignored: Container[str] = ()) -> None:
        self._texts, self._ignored = texts, ignored
        self._words = [tuple(dict.fromkeys(_words_of(text))) for text in texts]
        self._all = self.usage(range(len(texts)))
        self._masked = cache(mask)

    def usage(self, rows: Sequence[int]) -> Usage:
        return Usage(rows, Counter(word for row in rows for word in self._words[row]))

    def telling(self, own: Usage, rival: Usage | None = None) -> list[Place]:
        """Where to read words that are common in `own`, and rare in `rival` and in all the rest."""
        rest = max(len(self._texts) - len(own.rows), 1)
        least = max(LEAST_USES, LEAST_SHARE * len(own.rows))
        merits = {}
        for word, count in own.counts.items():
            if count < least or word in self._ignored:
                continue
            elsewhere = (self._all.counts[word] - count) / rest
            # A word that is as common everywhere differs from the rival's use only by chance.
            theirs = max(elsewhere, rival.share(word) if rival else 0)
            if own.share(word) >= LEAST_RATIO * theirs:
                merits[word] = own.share(word) - theirs
        best = heapq.nlargest(2 * WORDS, merits, key=merits.__getitem__)
        return list(islice(filter(None, (self._place(word, own.rows) for word in best)), WORDS))

    def _place(self, word: str, rows: Iterable[int]) -> Place | None:
        """None for a word that masking hides anywhere that is tried: it may be a name."""
        uses = list(islice((row for row in rows if word in self._words[row]), TRIES))
        if any(word not in _words_of(self._masked(self._texts[row])) for row in uses):
            return None
        found = (each for each in _WORD.finditer(self._texts[uses[0]]) if each[0].lower() == word)
        return Place(uses[0], *next(found).span())


def _words_of(text: str) -> Iterator[str]:
    return map(str.lower, _WORD.findall(text))
