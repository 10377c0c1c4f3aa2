"""Many lists of words, held as one array of numbers."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, pairwise
from typing import overload

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Documents(Sequence[list[str]]):
    """A sequence of lists of words, at four bytes a word. It never changes.

    Words are numbered as they first appear, so adding documents renumbers nothing.
    """

    numbers: Mapping[str, int] = field(default_factory=dict)
    words: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))  # end to end
    starts: NDArray[np.intp] = field(default_factory=lambda: np.zeros(1, np.intp))  # and the end

    @classmethod
    def of(cls, documents: Iterable[Sequence[str]]) -> "Documents":
        return documents if isinstance(documents, Documents) else cls().extended(documents)

    def extended(self, documents: Iterable[Sequence[str]]) -> "Documents":
        numbers = defaultdict(count(len(self.numbers)).__next__, self.numbers)
        number, words, ends = numbers.__getitem__, array("i"), array("q")
        for document in documents:
            words.extend(map(number, document))
            ends.append(len(words))
        return Documents(
            dict(numbers),
            np.concatenate([self.words, np.asarray(words)]),
            np.concatenate([self.starts, len(self.words) + np.asarray(ends)]),
        )

    def take(self, rows: NDArray[np.integer]) -> "Documents":
        """These documents, whose words keep their numbers."""
        firsts = self.starts[rows]
        lengths = self.starts[rows + 1] - firsts
        starts = np.concatenate([[0], np.cumsum(lengths)])
        places = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)
        return Documents(self.numbers, self.words[places], starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, index: int) -> list[str]: ...
    @overload
    def __getitem__(self, index: slice) -> "Documents": ...
    def __getitem__(self, index: int | slice) -> "list[str] | Documents":
        if isinstance(index, slice):
            rows = range(len(self))[index]
            return self if rows == range(len(self)) else self.take(np.arange(len(self))[index])
        row = range(len(self))[index]
        return self._spelled(self.starts[row], self.starts[row + 1])

    def __iter__(self) -> Iterator[list[str]]:
        return (self._spelled(*span) for span in pairwise(self.starts.tolist()))

    def _spelled(self, start: int, end: int) -> list[str]:
        return [self._spellings[number] for number in self.words[start:end].tolist()]

    @cached_property
    def _spellings(self) -> list[str]:
        return list(self.numbers)
