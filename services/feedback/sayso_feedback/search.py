"""Finding utterances by their words, by a phrase, or by what they mean."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from sayso_core.neighbours import Vectors
from sayso_feedback.judgements import Rows
from sayso_feedback.label_state import Mask

# Scripts without spaces have a word for each character, so any run of them is a phrase.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}\p{{S}}]|[\w--{_UNSPACED}]+", regex.VERSION1)
_ASCII_WORD = re.compile(r"\w+|[$+<=>^`|~]", re.ASCII)
_QUOTED = re.compile(r'["“”„]([^"“”„]+)["“”]')

# Added to a cosine, which spans 2 at most: the text itself comes first, then all other matches.
MATCH_BONUS, IDENTICAL_BONUS = 2.0, 4.0
Postings = dict[str, Rows]  # the documents that have each word, in order
_NO_ROWS = np.empty(0, np.intp)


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


def fold(text: str) -> str:
    """The words, without case or punctuation, each with a space before and after it."""
    if text.isascii():
        words = _ASCII_WORD.findall(text.lower())
    else:
        words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return f" {' '.join(words)} "


@dataclass(frozen=True)
class SearchIndex:
    """The families by their terms, and each utterance's own wording."""

    family_of: Rows  # (utterances,)
    vectors: Vectors  # (families, dimensions)
    by_term: Postings  # of families
    wordings: list[str]  # folded; distinct within each extension
    by_word: Postings  # of wordings
    wording_of: Rows  # (utterances,)

    @classmethod
    def empty(cls) -> "SearchIndex":
        return cls(_NO_ROWS, np.empty((0, 0), np.float32), {}, [], {}, _NO_ROWS)

    def extended(
        self,
        family_of: Rows,
        vectors: Vectors,
        terms: Sequence[Sequence[str]],
        texts: Sequence[str],
    ) -> "SearchIndex":
        """With more utterances. `texts` are only theirs; the rest covers the old ones too."""
        places: dict[str, int] = {}
        own = np.array([places.setdefault(text, len(places)) for text in texts], np.intp)
        wordings = [fold(text) for text in places]
        return SearchIndex(
            family_of,
            vectors,
            _with_more(self.by_term, terms[len(self.vectors) :], len(self.vectors)),
            self.wordings + wordings,
            _with_more(self.by_word, map(str.split, wordings), len(self.wordings)),
            np.concatenate([self.wording_of, len(self.wordings) + own]),
        )

    def find(self, query: Query, allowed: Mask) -> Found:
        """The allowed utterances that match, and a score for each family that is worth listing.

        `auto` and `meaning` also list, after the matches, the families that are only related.
        """
        if query.vector is None or not allowed.any():
            sizes = np.bincount(self.family_of[allowed], minlength=len(self.vectors))
            return Found(allowed, np.where(sizes, sizes, -np.inf).astype(np.float32))
        similarity = self.vectors @ query.vector
        if query.mode != "phrase":
            allowed = self._holding_all(_QUOTED.findall(query.text), allowed)
        literal = self._holding_all([query.text], allowed)
        if query.mode == "meaning":
            matches = allowed & (similarity >= query.min_similarity)[self.family_of]
        elif query.mode == "phrase":
            matches = literal
        else:
            words = fold(query.text).split() or [query.text]
            matches = self._holding_all(words, allowed) | self._with_terms(query, allowed)

        scores = np.full(len(similarity), -np.inf, np.float32)
        if query.mode in ("auto", "meaning"):
            scores[self.family_of[allowed]] = 0
        scores[self.family_of[matches]] = MATCH_BONUS
        folded, rows = fold(query.text), np.flatnonzero(literal)
        same = [self.wordings[wording] == folded for wording in self.wording_of[rows].tolist()]
        scores[self.family_of[rows[np.array(same, bool)]]] = IDENTICAL_BONUS
        return Found(matches, scores + similarity)

    def _with_terms(self, query: Query, allowed: Mask) -> Mask:
        """Utterances whose family has every term of the query, and so its words in any inflection.

        A family's terms say only that it has some number or date, so the query's values must be
        found in the utterance itself.
        """
        if not query.terms:
            return np.zeros_like(allowed)
        has_terms = np.zeros(len(self.vectors), bool)
        has_terms[_with_all(self.by_term, query.terms)] = True
        return self._holding_all(query.values, allowed & has_terms[self.family_of])

    def _holding_all(self, phrases: Sequence[str], allowed: Mask) -> Mask:
        """The allowed utterances in which each phrase's words follow each other."""
        if not phrases:
            return allowed
        needles = {fold(phrase) for phrase in phrases}
        words = [word for needle in needles for word in needle.split()]
        # Without a word, a needle is only in the wordings that have none either.
        rows = _with_all(self.by_word, words) if words else np.arange(len(self.wordings))
        for needle in needles:
            if len(needle.split()) != 1:
                rows = rows[np.array([needle in self.wordings[row] for row in rows.tolist()], bool)]
        found = np.zeros(len(self.wordings), bool)
        found[rows] = True
        return allowed & found[self.wording_of]


def _with_more(postings: Postings, documents: Iterable[Sequence[str]], first: int) -> Postings:
    """A copy that also lists these documents, numbered from `first`."""
    added = defaultdict(list)
    for row, words in enumerate(documents, first):
        for word in words:
            added[word].append(row)
    return postings | {
        word: np.concatenate([postings.get(word, _NO_ROWS), rows]) for word, rows in added.items()
    }


def _with_all(postings: Postings, words: Sequence[str]) -> Rows:
    """The documents that have all of one or more words, at a cost set by the rarest."""
    rows, *others = sorted((postings.get(word, _NO_ROWS) for word in set(words)), key=len)
    for other in others:
        rows = rows[other[np.minimum(other.searchsorted(rows), len(other) - 1)] == rows]
    return rows
