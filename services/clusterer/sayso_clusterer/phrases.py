"""The words of a text, marked with how well a name could start or end at each.

There is no parser: function words show where a phrase opens and closes. "hi, I'd like to pay my
bill on Friday" gives "pay bill" and "pay bill on Friday" whole, and "pay" cut short. The marks
depend on the text alone, so it is read once for all cuts.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from sayso_clusterer import vocabulary, wording

MAX_WORDS = 7
MAX_CHARACTERS = 48
NEGATION = "not"  # the stem of every negation
# What a phrase keeps of its worth for each end that is in mid-phrase, or that may be.
RAGGED = 0.35
DOUBTFUL = 0.65

# A word at its place in a text. A headline is a phrase that starts with a topical word.
MARKED_WORD = np.dtype(
    [
        ("word", "i4"),  # the lexicon's number for its spelling
        ("stem", "i4"),  # and for its stem
        ("length", "f4"),
        ("characters", "i2"),
        ("topical", "?"),
        ("negation", "?"),
        ("opening", "f4"),  # how well a phrase can start here: 1, or less, or 0 for not at all
        ("closing", "f4"),
        ("follows_on", "?"),  # it is not the first of its run
        ("new_clause", "?"),  # a headline stops before it
        ("needless", "?"),  # a headline leaves it out: "pay bill", but "outage in my area"
    ],
    align=True,
)
MarkedWords = NDArray[np.void]


class Word(NamedTuple):
    written: str
    stem: str
    length: float  # in words; a function word, or a character of an unspaced script, is a half
    topical: bool


class Run(NamedTuple):
    """Words that no number, tag or punctuation interrupts."""

    words: list[Word]
    closed: bool  # by punctuation or the end of the text, not by a number that belongs to it


class Lexicon:
    """Reads texts of one language, and numbers their words and stems as it meets them."""

    def __init__(self, language: str) -> None:
        language = wording.base_language(language)
        self._english = language == "en"
        self._function_words = (
            vocabulary.NAMELESS if self._english else vocabulary.FUNCTION_WORDS.get(language, ())
        )
        try:
            self._stem = Stemmer.Stemmer(language).stemWord
        except KeyError:
            self._stem = str
        self._words: dict[str, Word | None] = {}  # by token
        self._fields: dict[str, tuple[object, ...]] = {}  # the first of `MARKED_WORD`, by spelling
        self._stems: dict[str, int] = {}
        self._spellings: list[tuple[str, bool]] = []  # and whether the script is unspaced

    def marked(self, text: str) -> list[tuple[object, ...]]:
        """A `MARKED_WORD` for each word of a text, but for fillers."""
        marked, english = [], self._english
        for run in self._runs(text):
            words, after_substance = run.words, False
            for place, word in enumerate(words):
                ends = _opening(words, place, english), _closing(run, place, english)
                new_clause = after_substance and _starts_a_clause(words[place : place + 2])
                needless = after_substance and word.written in vocabulary.ARTICLES
                marked.append((*self._fields[word.written], *ends, place > 0, new_clause, needless))
                if english and not needless:
                    after_substance = word.topical and word.stem != NEGATION
        return marked

    def spell(self, words: Iterable[int]) -> str:
        """The words of these numbers with spaces between them, in scripts that have spaces."""
        phrase, after_unspaced = "", False
        for word in words:
            written, unspaced = self._spellings[word]
            phrase += written if unspaced and after_unspaced else f" {written}"
            after_unspaced = unspaced
        return phrase[1:]

    def tokens(self) -> int:
        """How many different ones it has met."""
        return len(self._words)

    def _runs(self, text: str) -> Iterator[Run]:
        words: list[Word] = []
        for token in (*wording.tokens(_uncapitalised(text)), "."):
            if token not in self._words:
                self._learn(token)
            if (word := self._words[token]) is None:
                if words:
                    yield Run(words, token in wording.STOPS)
                words = []
            elif word.length:
                words.append(word)

    def _learn(self, token: str) -> None:
        word = self._words[token] = self._word(token)
        if word and word.written not in self._fields:
            self._fields[word.written] = (
                len(self._spellings),
                self._stems.setdefault(word.stem, len(self._stems)),
                word.length,
                len(word.written),
                word.topical,
                word.stem == NEGATION,
            )
            self._spellings.append((word.written, wording.is_unspaced(word.written)))

    def _word(self, token: str) -> Word | None:
        """None for a token that interrupts a phrase."""
        if not wording.is_word(token) or len(token) > MAX_CHARACTERS:
            return None
        folded = token.lower()
        if self._english and folded in vocabulary.NEGATIONS:
            return Word(folded, NEGATION, 1, topical=True)
        if self._english and folded in vocabulary.FILLERS:
            return Word(folded, folded, 0, topical=False)
        if folded in self._function_words:
            speaker = self._english and folded.partition("'")[0] == "i"
            return Word(folded.capitalize() if speaker else folded, folded, 0.5, topical=False)
        length = 0.5 if wording.is_unspaced(token) else 1
        return Word(token, self._stem(folded), length, topical=True)


def _starts_a_clause(words: list[Word]) -> bool:
    """Whether words start "I have", "you can" or "do you": speech has no commas to show it."""
    first, *rest = (word.stem for word in words)
    if first in vocabulary.AUXILIARIES:
        return rest in (["i"], ["you"], ["my"])
    return first in vocabulary.SUBJECTS or (
        first in ("you", "this", "it") and not vocabulary.AUXILIARIES.isdisjoint(rest)
    )


def _opening(words: list[Word], start: int, english: bool) -> float:
    """How well a phrase can start at this word: 1, or less, or 0 for not at all."""
    word, earlier = words[start], words[max(start - 3, 0) : start]
    if not word.topical:
        asks = word.stem in vocabulary.QUESTION_WORDS or (not start and _inverts(words))
        return float(english and asks)
    if not earlier:
        return 1
    if earlier[-1].topical or (english and earlier[-1].stem in vocabulary.QUESTION_WORDS):
        return RAGGED
    if not english:
        return 1
    # "why is my bill so high" does not hold the phrase "bill so high", but "what is my balance"
    # asks for a thing.
    what_is = [each.stem for each in earlier[-3:-1]] in (["what", "is"], ["what", "are"])
    return RAGGED if _inverts(earlier[-2:]) and not what_is else 1


def _inverts(words: list[Word]) -> bool:
    """Whether words start as a question about a thing does: "will my", "is the"."""
    return (
        len(words) > 1
        and words[0].written in vocabulary.AUXILIARIES
        and words[1].stem in vocabulary.ARTICLES | {"your"}
    )


def _closing(run: Run, end: int, english: bool) -> float:
    """How well a phrase can end at this word: 1, or less, or 0 for not at all."""
    word, following = run.words[end], run.words[end + 1 : end + 2]
    if word.stem == NEGATION:
        return 0
    if not following:
        if word.topical:
            return 1 if run.closed else RAGGED
        return DOUBTFUL * (english and run.closed and word.stem in vocabulary.LAST_WORDS)
    if not word.topical:
        return float(english and word.stem == "in" and following[0].stem == "to")
    if following[0].topical:
        return RAGGED
    if not english or following[0].stem in vocabulary.PHRASE_OPENERS:
        return 1
    return RAGGED if following[0].stem in vocabulary.ARTICLES else DOUBTFUL


def _uncapitalised(text: str) -> str:
    """Undo shouting, and the capital that only marks the start of a sentence."""
    first, _, rest = text.partition(" ")
    if text.isupper():
        return text.lower()
    return text[0].lower() + text[1:] if first.istitle() and not rest[:1].isupper() else text
