"""Short names for clusters, taken from phrases that their members share.

A word is telling if many of a cluster's texts have it and few of the other clusters' do. A name is
the stretch of real text that holds the most telling words in the least space.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import Stemmer

from sayso_clusterer import vocabulary, wording
from sayso_clusterer.prototypes import BARE_ANSWERS

KEYWORDS = 10  # a phrase starts and ends with one of this many most telling words
MAX_WORDS = 6
MAX_CHARACTERS = 48
WORD_COST = 0.09  # the share of a name's worth that each further word takes
SUPPORT_POWER = 0.15  # how much it matters that many said the phrase, and not only its words
PRECISION_POWER = 0.2  # and that the other clusters' texts do not fit it
FINALISTS = 10
TYPICAL = 3  # a cluster of bare answers is named after one of its first few, or for its kind
LONE_WORD = 0.7  # "bill" tells a reader less than "pay bill", whatever their weights
REPEATED = 3  # a family of this many utterances is not one person's wording
NEGATION = "not"  # the stem of every negation
UNNAMED = "miscellaneous"


class Sample(NamedTuple):
    """A masked text from a cluster, and the utterances in its family."""

    text: str
    utterances: int


class _Word(NamedTuple):
    written: str
    stem: str
    length: float  # in words: padding is 0, and a character of an unspaced script about half
    topical: bool


_Phrase = tuple[_Word, ...]
_Topic = frozenset[str]  # the topical stems of a phrase


@dataclass(frozen=True)
class _Cluster:
    """A sample as runs of words that no number, tag or punctuation interrupts."""

    runs: list[tuple[list[_Word], float]]  # each with its text's share of the sample's weight
    texts: list[_Topic]
    share: dict[str, float]  # of that weight, in texts with each topical stem
    common: set[str]  # stems of several texts; a word that one person said may identify them


def name_clusters(samples: Sequence[Sequence[Sample]], language: str) -> list[str]:
    """A name for each cluster. Earlier clusters choose first, and later ones avoid their topics."""
    read = _word_reader(wording.base_language(language))
    clusters = [_parse(sample, read) for sample in samples]
    spread: defaultdict[str, float] = defaultdict(float)
    texts_with: defaultdict[str, set[int]] = defaultdict(set)
    numbers = itertools.count()
    for cluster in clusters:
        for stem, share in cluster.share.items():
            spread[stem] += share
        for stems, number in zip(cluster.texts, numbers, strict=False):
            for stem in stems:
                texts_with[stem].add(number)

    names = []
    taken: set[_Topic] = set()
    for cluster in clusters:
        weights = {
            stem: share * math.log(2 + math.sqrt(len(clusters)) * share / spread[stem])
            for stem, share in cluster.share.items()
            if stem in cluster.common
        }
        scores = _scored_phrases(cluster, weights)
        finalists = sorted(scores, key=lambda p: (_topic(p) in taken, -scores[p]))[:FINALISTS]
        best = max(
            [phrase for phrase in finalists if _topic(phrase) not in taken] or finalists,
            key=lambda p: scores[p] * _precision(_topic(p), cluster, texts_with) ** PRECISION_POWER,
            default=(),
        )
        taken.add(_topic(best))
        names.append(_spell(best) or UNNAMED)
    return names


def name_small_talk(kind: str, sample: Sequence[Sample], taken: Container[str]) -> str:
    """The commonest short wording that has only stock words and tags, or failing that the kind.

    A bare answer is often itself a personal detail that masking cannot recognise, such as a name.
    """
    bare = kind in BARE_ANSWERS
    for text, _ in sample[:TYPICAL] if bare else sorted(sample, key=lambda one: -one.utterances):
        parts = [token for token in wording.tokens(text.lower()) if token not in wording.STOPS]
        words = [part for part in parts if not part.startswith("[")]
        name = " ".join(parts)
        framed = len(words) < len(parts) or not bare
        stock = words and vocabulary.SOCIAL.issuperset(words)
        if stock and framed and len(parts) <= MAX_WORDS and name not in taken:
            return name
    return kind


def numbered(names: Sequence[str]) -> list[str]:
    """Tell equal names apart: "refund", "refund (2)". "other" is taken by the bucket."""
    seen = Counter(["other"])
    distinct = []
    for name in names:
        seen[name.casefold()] += 1
        distinct.append(name if (n := seen[name.casefold()]) == 1 else f"{name} ({n})")
    return distinct


def _word_reader(language: str) -> Callable[[str], _Word | None]:
    """A function from a token to its word, or to None if it interrupts a phrase."""
    english = language == "en"
    function_words = vocabulary.FUNCTION_WORDS.get(language, frozenset())
    try:
        stem = Stemmer.Stemmer(language).stemWord
    except KeyError:
        stem = str

    @cache
    def read(token: str) -> _Word | None:
        if not wording.is_word(token) or len(token) > MAX_CHARACTERS:
            return None
        folded = token.lower()
        length = 0.5 if wording.is_unspaced(token) else 1
        if english and folded in vocabulary.NEGATIONS:
            return _Word(folded, NEGATION, length, topical=True)
        if folded in function_words:
            length *= not (english and folded in vocabulary.PADDING)
            return _Word("I" if token in ("i", "I") and english else folded, folded, length, False)
        return _Word(token, stem(folded), length, topical=True)

    return read


def _uncapitalised(text: str) -> str:
    """Undo shouting, and the capital that only marks the start of a sentence."""
    first, _, rest = text.partition(" ")
    if text.isupper():
        return text.lower()
    return text[0].lower() + text[1:] if first.istitle() and not rest[:1].isupper() else text


def _parse(sample: Sequence[Sample], read: Callable[[str], _Word | None]) -> _Cluster:
    total = sum(math.sqrt(utterances) for _, utterances in sample)
    cluster = _Cluster([], [], {}, set())
    for text, utterances in sample:
        weight = math.sqrt(utterances) / total
        run: list[_Word] = []
        stems: dict[str, None] = {}
        for word in (*map(read, wording.tokens(_uncapitalised(text))), None):
            if word is None:
                cluster.runs.append((run, weight))
                run = []
            elif word.length:
                run.append(word)
                if word.topical:
                    stems[word.stem] = None
        cluster.texts.append(frozenset(stems))
        for stem in stems:
            if stem in cluster.share or utterances >= REPEATED or len(sample) == 1:
                cluster.common.add(stem)
            cluster.share[stem] = cluster.share.get(stem, 0) + weight
    return cluster


def _scored_phrases(cluster: _Cluster, weights: dict[str, float]) -> dict[_Phrase, float]:
    """The best wording of each topic, scored for being telling, short and often said."""
    keywords = set(sorted(weights, key=weights.__getitem__, reverse=True)[:KEYWORDS])
    wordings: defaultdict[_Topic, defaultdict[_Phrase, float]]
    wordings = defaultdict(lambda: defaultdict(float))
    for run, weight in cluster.runs:
        for phrase in _phrases(run, keywords, cluster.common):
            wordings[_topic(phrase)][phrase] += weight

    scores = {}
    for topic, said in wordings.items():
        phrase = max(said, key=lambda p: said[p] / len(p))
        length = sum(word.length for word in phrase)
        worth = math.fsum(weights[stem] for stem in topic)
        worth *= LONE_WORD if length <= 1 else 1 - WORD_COST * (length - 1)
        scores[phrase] = worth * sum(said.values()) ** SUPPORT_POWER
    return scores


def _precision(topic: _Topic, cluster: _Cluster, texts_with: Mapping[str, set[int]]) -> float:
    """The cluster's share of all the sampled texts that have every stem of a topic."""
    rarest, *others = sorted((texts_with[stem] for stem in topic), key=len)
    everywhere = rarest.intersection(*others) if others else rarest
    return sum(topic <= text for text in cluster.texts) / len(everywhere)


def _phrases(run: list[_Word], keywords: set[str], common: set[str]) -> Iterator[_Phrase]:
    """The stretches from one keyword to another that are short and can stand alone."""
    for first, word in enumerate(run):
        if not (word.topical and word.stem in keywords):
            continue
        before = run[first - 1].stem if first else ""
        # "why hasn't it arrived" and "how long" make no sense without their first word.
        asks = before in vocabulary.QUESTION_WORDS and (
            word.stem == NEGATION or word.written.lower() in vocabulary.MEASURES
        )
        start = first - asks
        length, characters = 0.0, -1
        for end in range(start, len(run)):
            last = run[end]
            length += last.length
            characters += len(last.written) + 1
            rare = last.topical and last.stem not in common
            if rare or length > MAX_WORDS or characters > MAX_CHARACTERS:
                break
            if last.topical and last.stem in keywords and last.stem != NEGATION:
                yield tuple(run[start : end + 1])


def _topic(phrase: _Phrase) -> _Topic:
    return frozenset(word.stem for word in phrase if word.topical)


def _spell(phrase: _Phrase) -> str:
    parts = []
    for before, word in zip((None, *phrase), phrase, strict=False):
        if before and not before.length == word.length == 0.5:
            parts.append(" ")
        parts.append(word.written)
    return "".join(parts)
