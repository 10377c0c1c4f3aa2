"""All that a cut needs to know of a family's text, worked out once and only when it is sampled."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer import ragged, vocabulary, wording
from sayso_clusterer.phrases import MARKED_WORD, MAX_WORDS, Lexicon, MarkedWords
from sayso_clusterer.small_talk import VERDICT, Judge
from sayso_clusterer.typicality import CompactVectors
from sayso_core.neighbours import Rows

NAME_SOURCE_LENGTH = 400  # characters of a masked text that are read for a name
HEADLINE_LENGTH = 80  # characters
TEXTS_A_BATCH = 1024
BYTES_A_TOKEN = 500  # in the lexicon

READING = np.dtype(
    [
        ("known", "?"),
        ("verdict", VERDICT),
        ("clutter", "i1"),  # one point for a masking tag, and one for being long
        ("stock_wording", "i4"),  # its place in `Readings.stock_wordings`, or -1
        ("first_word", "i8"),
        ("words", "i8"),
    ],
    align=True,
)


class Words(NamedTuple):
    """The words of some texts, one text after another."""

    marked: MarkedWords
    text_of: Rows


class Readings:
    """Grows as families are asked for. No reading depends on which were asked for before."""

    def __init__(self, language: str, judge: Judge, mask: Callable[[str], str]) -> None:
        self.lexicon = Lexicon(language)
        self.stock_wordings: list[str] = []
        self._judge, self._mask = judge, mask
        self._families = np.zeros(0, READING)
        self._words = np.zeros(0, MARKED_WORD)

    def of(self, rows: Rows, texts: Sequence[str], vectors: CompactVectors) -> NDArray[np.void]:
        """A `READING` for each of these distinct rows of a corpus, which may have grown since."""
        if appended := len(texts) - len(self._families):
            self._families = np.append(self._families, np.zeros(appended, READING))
        unread = rows[~self._families["known"][rows]]
        if len(unread):
            words = [self._words]
            for batch in np.array_split(unread, 1 + len(unread) // TEXTS_A_BATCH):
                said = [texts[row] for row in batch.tolist()]
                words.append(self._read(batch, said, vectors, sum(map(len, words))))
            self._words = np.concatenate(words, dtype=MARKED_WORD)
        return self._families.take(rows)

    def words(self, readings: NDArray[np.void]) -> Words:
        text_of = np.repeat(np.arange(len(readings)), readings["words"])
        places = readings["first_word"][text_of] + ragged.places(text_of)
        return Words(self._words.take(places), text_of)

    def size(self) -> int:
        """About how many bytes it holds."""
        return self._families.nbytes + self._words.nbytes + BYTES_A_TOKEN * self.lexicon.tokens()

    def _read(
        self, rows: Rows, texts: list[str], vectors: CompactVectors, first_word: int
    ) -> MarkedWords:
        """Note the readings of some rows, and return their words."""
        readings = []
        words: list[tuple[object, ...]] = []
        for text, verdict in zip(
            texts, self._judge.verdicts(texts, vectors[rows]).tolist(), strict=True
        ):
            masked = self._mask(text)[:NAME_SOURCE_LENGTH]
            marked = self.lexicon.marked(masked)
            clutter = ("[" in masked) + (len(masked) > HEADLINE_LENGTH)
            stock = self._note_stock_wording(masked) if len(marked) <= MAX_WORDS else -1
            readings.append((True, verdict, clutter, stock, first_word + len(words), len(marked)))
            words += marked
        self._families[rows] = np.array(readings, READING)
        return np.array(words, MARKED_WORD)

    def _note_stock_wording(self, text: str) -> int:
        """Only a short text of stock words and tags can name small talk: it holds no detail."""
        parts = [token for token in wording.tokens(text.lower()) if token not in wording.STOPS]
        words = [part for part in parts if not part.startswith("[")]
        if not words or len(parts) > MAX_WORDS or not vocabulary.SOCIAL.issuperset(words):
            return -1
        self.stock_wordings.append(" ".join(parts))
        return len(self.stock_wordings) - 1
