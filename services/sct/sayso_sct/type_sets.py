"""From a forest's separate answers to one set of types for each sentence.

The trees know nothing of each other, so they can give sets that never occur: no type at all, or
two that exclude each other. Weighing the sets seen in training adds 3 points of exact sets on the
displayed attributes of ATIS, by cross-validation.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from sayso_core.examples import Floats, Labels, Mask

# The trees' probabilities reflect each type's frequency already, so a set's counts only in part.
FREQUENCY_POWER = 0.3
SUREST = 1e-4
BLOCK_ROWS = 256


@dataclass(frozen=True)
class TypeSets:
    """The sets of types that fully labelled training sentences had, and how many had each."""

    sets: tuple[tuple[int, ...], ...]
    counts: tuple[int, ...]
    types: int

    @classmethod
    def of(cls, sets: Iterable[Collection[int]], types: int) -> Self:
        counts = Counter(tuple(sorted(each)) for each in sets)
        return cls(tuple(counts), tuple(counts.values()), types)

    def choose(self, probabilities: Floats) -> Mask:
        """(sentences, types): the likeliest set that was seen, or else the types over one half.

        A new set wins if the trees prefer it by more than the odds against meeting a new set, which
        are estimated from the sets seen once.
        """
        chosen = probabilities > 0.5
        if not self.sets:
            return chosen
        novelty = np.log((self.counts.count(1) + 1) / (sum(self.counts) + 1))
        priors = FREQUENCY_POWER * np.log(self.counts)
        for start in range(0, len(chosen), BLOCK_ROWS):
            block = chosen[start : start + BLOCK_ROWS]
            likely = probabilities[start : start + BLOCK_ROWS].clip(SUREST, 1 - SUREST)
            odds = np.log(likely / (1 - likely))
            seen = odds @ self._members.T + priors
            is_new = block.any(axis=1) & ((odds * block).sum(axis=1) + novelty > seen.max(axis=1))
            block[~is_new] = self._members[seen[~is_new].argmax(axis=1)].toarray()
        return chosen

    @cached_property
    def _members(self) -> sparse.csr_array:
        return Labels.from_lists(self.types, self.sets).yes
