"""The stretches of a text that could be a name, and how well each stands alone.

There is no parser: function words show where a phrase opens and closes. "hi, I'd like to pay my
bill on Friday" gives "pay bill" and "pay bill on Friday" whole, and "pay" cut short.
"""

from collections.abc import Callable, Container, Iterator
from functools import cache
from typing import NamedTuple

import Stemmer

from sayso_clusterer import vocabulary, wording

MAX_WORDS = 7
MAX_CHARACTERS = 48
NEGATION = "not"  # the stem of every negation
# What a phrase keeps of its worth for each end that is in mid-phrase, or that may be.
RAGGED = 0.35
DOUBTFUL = 0.65


class Word(NamedTuple):
    written: str
    stem: str
    length: float  # in words; a function word, or a character of an unspaced script, is a half
    topical: bool


Phrase = tuple[Word, ...]
Reader = Callable[[str], Word | None]


class Run(NamedTuple):
    """Words that no number, tag or punctuation interrupts."""

    words: list[Word]
    closed: bool  # by punctuation or the end of the text, not by a number that belongs to it


def word_reader(language: str) -> Reader:
    """A function from a token to its word, or to None if it interrupts a phrase."""
    english = language == "en"
    function_words = vocabulary.NAMELESS if english else vocabulary.FUNCTION_WORDS.get(language, ())
    try:
        stem = Stemmer.Stemmer(language).stemWord
    except KeyError:
        stem = str

    @cache
    def read(token: str) -> Word | None:
        if not wording.is_word(token) or len(token) > MAX_CHARACTERS:
            return None
        folded = token.lower()
        if english and folded in vocabulary.NEGATIONS:
            return Word(folded, NEGATION, 1, topical=True)
        if english and folded in vocabulary.FILLERS:
            return Word(folded, folded, 0, topical=False)
        if folded in function_words:
            speaker = english and folded.partition("'")[0] == "i"
            return Word(folded.capitalize() if speaker else folded, folded, 0.5, topical=False)
        return Word(token, stem(folded), 0.5 if wording.is_unspaced(token) else 1, topical=True)

    return read


def runs(text: str, read: Reader) -> Iterator[Run]:
    """The runs of a text, without fillers."""
    words: list[Word] = []
    for token in (*wording.tokens(_uncapitalised(text)), "."):
        if (word := read(token)) is None:
            if words:
                yield Run(words, token in wording.STOPS)
            words = []
        elif word.length:
            words.append(word)


def phrases(
    run: Run, keywords: Container[str], usable: Container[str], *, english: bool
) -> Iterator[tuple[Phrase, float]]:
    """Short stretches with a keyword and only `usable` topical stems, and how whole each is."""
    words = run.words
    closings = [_closing(run, end, english) for end in range(len(words))]
    for start, first in enumerate(words):
        opening = _opening(words, start, english)
        if not opening or (opening == RAGGED and first.stem not in keywords):
            continue
        phrase: list[Word] = []
        length, characters, telling = 0.0, -1, False
        for place in range(start, len(words)):
            word, closing = words[place], closings[place]
            if english and _is_headline(phrase):
                if _starts_a_clause(words[place : place + 2]):
                    break
                if word.stem in vocabulary.ARTICLES:  # "pay bill", but "outage in my area"
                    continue
            length += word.length if word.topical else 1
            characters += len(word.written) + 1
            rare = word.topical and word.stem not in usable
            if rare or length > MAX_WORDS or characters > MAX_CHARACTERS:
                break
            phrase.append(word)
            telling = telling or (word.topical and word.stem in keywords and word.stem != NEGATION)
            # A question that stops early has lost its verb: "how much gas".
            whole = RAGGED if closing < 1 and word.topical and not first.topical else closing
            if telling and closing and (whole > RAGGED or word.stem in keywords):
                yield tuple(phrase), opening * whole


def spell(phrase: Phrase) -> str:
    """The words with spaces between them, in scripts that have spaces."""
    parts = []
    for before, word in zip((None, *phrase), phrase, strict=False):
        if before and not all(wording.is_unspaced(each.written) for each in (before, word)):
            parts.append(" ")
        parts.append(word.written)
    return "".join(parts)


def _is_headline(phrase: list[Word]) -> bool:
    """Whether a phrase is no question, and so far ends with a word of substance."""
    return bool(phrase) and phrase[0].topical and phrase[-1].topical and phrase[-1].stem != NEGATION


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
