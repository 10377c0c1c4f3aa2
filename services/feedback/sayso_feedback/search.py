"""Finding utterances by their words, by a phrase, or by what they mean."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex
from numba import njit
from numpy.typing import NDArray

from sayso_core.documents import Documents
from sayso_core.neighbours import Vectors
from sayso_feedback.judgements import Rows
from sayso_feedback.label_state import Mask

# Scripts without spaces have a word for each character, so any run of them is a phrase.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}\p{{S}}]|[\w--{_UNSPACED}]+", regex.VERSION1)
# For the bytes of UTF-8: letters to lower case, punctuation to spaces, and all else to not ASCII.
_PLAIN = bytes(
    ord(each.lower()) if re.match(r"\w", each, re.ASCII) else 128 if _WORD.match(each) else 32
    for each in map(chr, range(128))
) + bytes(range(128, 256))
_QUOTED = re.compile(r'["“”„]([^"“”„]+)["“”]')

# Added to a cosine, which spans 2 at most: the text itself comes first, then all other matches.
MATCH_BONUS, IDENTICAL_BONUS = 2.0, 4.0
_NO_ROWS = np.empty(0, np.intp)

Halves = NDArray[np.float16]


class Query(NamedTuple):
    """What was typed, and what the project's rules and encoder make of it."""

    text: str
    mode: str
    min_similarity: float
    terms: Sequence[str] = ()
    values: Sequence[str] = ()  # the stretches of the text that are entities
    vector: Vectors | None = None


class Found(NamedTuple):
    matches: Mask  # (utterances,)
    scores: NDArray[np.float32]  # (families,); minus infinity for those not to be listed


def words_of(text: str) -> list[str]:
    """The words, without case or punctuation. A symbol is a word."""
    if (plain := text.encode().translate(_PLAIN)).isascii():
        return plain.decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


@dataclass(frozen=True)
class SearchIndex:
    """The families by their terms, and each utterance's own wording.

    Words are numbers in one array, which is scanned in less time than the vectors are.
    """

    family_of: Rows  # (utterances,)
    vectors: Halves  # (families, dimensions)
    terms: Documents  # of families
    wordings: Documents  # one for each distinct text of each extension
    wording_of: Rows  # (utterances,)

    @classmethod
    def empty(cls) -> "SearchIndex":
        return cls(_NO_ROWS, np.empty((0, 0), np.float16), Documents(), Documents(), _NO_ROWS)

    def extended(
        self, family_of: Rows, vectors: Halves, terms: Documents, texts: Sequence[str]
    ) -> "SearchIndex":
        """With more utterances. `texts` are only theirs; the rest covers the old ones too."""
        places: dict[str, int] = {}
        own = np.array([places.setdefault(text, len(places)) for text in texts], np.intp)
        wording_of = np.concatenate([self.wording_of, len(self.wordings) + own])
        wordings = self.wordings.extended(map(words_of, places))
        return SearchIndex(family_of, vectors, terms, wordings, wording_of)

    def find(self, query: Query, allowed: Mask) -> Found:
        """The allowed utterances that match, and a score for each family that is worth listing.

        `auto` and `meaning` also list, after the matches, the families that are only related.
        """
        if query.vector is None or not allowed.any():
            sizes = np.bincount(self.family_of[allowed], minlength=len(self.vectors))
            return Found(allowed, np.where(sizes, sizes, -np.inf).astype(np.float32))
        similarity = cosines(self.vectors, query.vector)
        if query.mode != "phrase":
            allowed = self._holding_all(_QUOTED.findall(query.text), allowed)
        words, literal = words_of(query.text), self._holding_all([query.text], allowed)
        if query.mode == "meaning":
            matches = allowed & (similarity >= query.min_similarity)[self.family_of]
        elif query.mode == "phrase":
            matches = literal
        else:
            matches = self._holding_all(words, allowed) if len(words) > 1 else literal
            matches = matches | self._with_terms(query, allowed)

        scores = np.full(len(similarity), -np.inf, np.float32)
        if query.mode in ("auto", "meaning"):
            scores[self.family_of[allowed]] = 0
        scores[self.family_of[matches]] = MATCH_BONUS
        rows, starts = np.flatnonzero(literal), self.wordings.starts
        lengths = starts[self.wording_of[rows] + 1] - starts[self.wording_of[rows]]
        scores[self.family_of[rows[lengths == len(words)]]] = IDENTICAL_BONUS
        return Found(matches, scores + similarity)

    def _with_terms(self, query: Query, allowed: Mask) -> Mask:
        """Utterances whose family has every term of the query, and so its words in any inflection.

        A family's terms say only that it has some number or date, so the query's values must be
        found in the utterance itself.
        """
        if not query.terms:
            return np.zeros_like(allowed)
        has_terms = _holding(self.terms, ([term] for term in query.terms))
        return self._holding_all(query.values, allowed & has_terms[self.family_of])

    def _holding_all(self, phrases: Sequence[str], allowed: Mask) -> Mask:
        """The allowed utterances in which each phrase's words follow each other."""
        if not phrases:
            return allowed
        return allowed & _holding(self.wordings, map(words_of, phrases))[self.wording_of]


def _holding(documents: Documents, phrases: Iterable[Sequence[str]]) -> Mask:
    """The documents that have every phrase. An empty phrase is only in an empty document."""
    numbered = {tuple(documents.numbers.get(word, -1) for word in each) for each in phrases}
    found, rows = np.zeros(len(documents), bool), None
    # A word that first appeared late is probably rare, and leaves little to search for the others.
    for phrase in sorted(numbered, key=lambda each: -max(each, default=0)):
        if rows is None:
            rows = _with_phrase(documents, phrase)
        else:
            rows = rows[_with_phrase(documents.take(rows), phrase)]
    found[rows] = True
    return found


def _with_phrase(documents: Documents, phrase: Sequence[int]) -> Rows:
    if not phrase:
        return np.flatnonzero(np.diff(documents.starts) == 0)
    rarest, starts = int(np.argmax(phrase)), documents.starts
    places = np.flatnonzero(documents.words == phrase[rarest]) - rarest
    for offset, word in enumerate(phrase):
        places = places[documents.words.take(places + offset, mode="clip") == word]
    rows = starts.searchsorted(places + rarest, "right") - 1
    rows = rows[(starts[rows] <= places) & (places + len(phrase) <= starts[rows + 1])]
    return rows[np.diff(rows, prepend=-1) > 0]


def cosines(vectors: Halves, query: Vectors) -> NDArray[np.float32]:
    """`vectors @ query`, with no wider copy of the vectors."""
    return _dot_halves(vectors.view(np.int16), query * np.float32(2.0 ** (127 - 15)))


@njit(cache=True, nogil=True, fastmath=True)
def _dot_halves(bits: NDArray[np.int16], query: Vectors) -> NDArray[np.float32]:
    """A float16's bits, moved to their places in a float32, are its value but for the exponent's
    bias, which the query makes up for."""
    products = np.empty(len(bits), np.float32)
    for row in range(len(bits)):
        total = np.float32(0)
        for j in range(len(query)):
            moved = np.int32(np.int32(bits[row, j]) << 13 & ~0x7000_0000)
            total += moved.view(np.float32) * query[j]
        products[row] = total
    return products
