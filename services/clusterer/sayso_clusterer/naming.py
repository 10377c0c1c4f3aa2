"""Short names for clusters, taken from phrases that their members share.

A word is telling if many of a cluster's texts have it and few of the other clusters' do. A name is
the whole phrase of a typical text that holds the most telling words in the least space. Each step
works on the sampled texts of all clusters at once.
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer import ragged
from sayso_clusterer.naming_kernels import PHRASE, Index, choose, list_phrases
from sayso_clusterer.phrases import MAX_WORDS, Lexicon
from sayso_clusterer.prototypes import BARE_ANSWERS
from sayso_clusterer.readings import Words
from sayso_core.neighbours import Rows

KEYWORDS = 8  # a phrase has one of this many most telling words
WORD_COST = 0.09  # the share of a name's worth that each further word takes
SUPPORT_POWER = 0.2  # how much it matters that many said the phrase, and not only its words
TYPICALITY_POWER = 2.0  # that a typical text has it
COVERAGE_POWER = 0.25  # and that it is most of that text
TYPICAL = 3  # a cluster of bare answers is named after one of its first few, or for its kind
LONE_WORD = 0.5  # "bill" tells a reader less than "pay bill", whatever their weights
REPEATED = 3  # a family of this many utterances is not one person's wording
UNNAMED = "miscellaneous"

Floats = NDArray[np.float64]


class Texts(NamedTuple):
    """The sampled texts of clusters 0, 1, ... as parallel columns, in order of cluster."""

    clusters: Rows
    utterances: NDArray[np.integer]  # in its family
    stands_for: Floats  # utterances of its cluster
    typicality: NDArray[np.float32]


class _Terms(NamedTuple):
    """A term is a topical stem within one cluster, and a mention is a term within one text."""

    of_word: Rows  # -1 for a function word
    clusters: Rows
    stems: NDArray[np.int32]
    mentioned: Rows  # the term of each mention
    mentioned_in: Rows  # and its text


def name_requests(texts: Texts, words: Words, lexicon: Lexicon) -> tuple[list[str], Floats]:
    """A name for each cluster, and the share of its stems that each of the cluster's texts has.

    Earlier clusters choose first, and later ones avoid their topics.
    """
    weights = np.sqrt(texts.stands_for)
    weights /= np.bincount(texts.clusters, weights)[texts.clusters]
    terms = _terms(texts, words)
    phrases = _telling_phrases(texts, words, terms, _worth(texts, terms, weights))
    chosen = _best_phrases(texts, words, terms, *_scored(phrases, texts, words, terms, weights))

    owners = np.repeat(np.arange(len(chosen)), chosen["stop"] - chosen["start"])
    starts = chosen["start"][owners]
    places = starts + ragged.places(owners)
    kept = ~(words.marked["needless"][places] & words.marked["topical"][starts])
    numbers = words.marked["word"][places[kept]].tolist()
    edges = ragged.bounds(owners[kept], len(chosen)).tolist()
    names = [lexicon.spell(numbers[a:b]) or UNNAMED for a, b in pairwise(edges)]

    named = np.isin(np.arange(len(terms.stems)), terms.of_word[places])
    has = np.bincount(terms.mentioned_in, named[terms.mentioned], len(weights))
    return names, has / np.bincount(terms.clusters, named, len(chosen)).clip(1)[texts.clusters]


def name_small_talk(kind: str, wordings: Iterable[str], taken: Container[str]) -> str:
    """The first free one of some stock wordings, or failing that the kind.

    A bare answer is often itself a personal detail that masking cannot recognise, such as a name.
    So its wording must be the frame around a tag.
    """
    bare = kind in BARE_ANSWERS
    return next((one for one in wordings if one not in taken and ("[" in one or not bare)), kind)


def numbered(names: Sequence[str]) -> list[str]:
    """Tell equal names apart: "refund", "refund (2)". "other" is taken by the bucket."""
    seen = Counter(["other"])
    distinct = []
    for name in names:
        seen[name.casefold()] += 1
        distinct.append(name if (n := seen[name.casefold()]) == 1 else f"{name} ({n})")
    return distinct


def _terms(texts: Texts, words: Words) -> _Terms:
    topical = np.flatnonzero(words.marked["topical"])
    stems, text_of = words.marked["stem"][topical], words.text_of[topical]
    term_of, first = ragged.distinct(texts.clusters[text_of] << 32 | stems)
    of_word = np.full(len(words.marked), -1)
    of_word[topical] = term_of
    pairs = np.sort(term_of << 32 | text_of)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    clusters = texts.clusters[text_of[first]]
    return _Terms(of_word, clusters, stems[first], pairs >> 32, pairs & 0xFFFF_FFFF)


def _worth(texts: Texts, terms: _Terms, weights: Floats) -> Floats:
    """How telling each term is. It is 0 if only one person said it, as it may identify them."""
    share = np.bincount(terms.mentioned, weights[terms.mentioned_in])
    spread = np.bincount(terms.stems, share)[terms.stems]
    sample_sizes = np.bincount(texts.clusters)
    vouches = (texts.utterances >= REPEATED) | (sample_sizes[texts.clusters] == 1)
    common = np.bincount(terms.mentioned, 1 + vouches[terms.mentioned_in]) >= 2
    return np.where(common, share * np.log(2 + np.sqrt(len(sample_sizes)) * share / spread), 0)


def _telling_phrases(texts: Texts, words: Words, terms: _Terms, worth: Floats) -> NDArray[np.void]:
    """A `PHRASE` for each stretch of a text that could name its cluster."""
    common = np.flatnonzero(worth)
    by_worth = common[ragged.ranked(terms.clusters[common], worth[common])]
    keyword = np.zeros(len(worth) + 1, np.bool_)  # the last is the function words'
    keyword[by_worth[ragged.places(terms.clusters[by_worth]) < KEYWORDS]] = True
    found = np.empty(2 * MAX_WORDS * np.count_nonzero(words.marked["opening"]), PHRASE)
    count = list_phrases(
        words.marked,
        texts.clusters[words.text_of],
        np.append(worth, 0).astype(np.float32)[terms.of_word],
        keyword[terms.of_word],
        np.random.PCG64(0).random_raw(terms.stems.max(initial=0) + 1),
        found,
    )
    return found[:count]


def _scored(
    phrases: NDArray[np.void], texts: Texts, words: Words, terms: _Terms, weights: Floats
) -> tuple[NDArray[np.void], Floats]:
    """Each cluster's distinct wordings, scored for being telling, whole, short and often said."""
    stems = np.bincount(terms.mentioned_in, minlength=len(weights)).clip(1)
    merits = texts.typicality.clip(0) ** TYPICALITY_POWER / stems**COVERAGE_POWER
    text_of, whole = words.text_of[phrases["start"]], phrases["whole"]
    wording_of, first = ragged.distinct(phrases["wording"])
    said = np.bincount(wording_of, weights[text_of] * whole)
    fit = np.zeros(len(first))  # in the text that suits it best
    np.maximum.at(fit, wording_of, merits[text_of] * whole)
    phrases = phrases.take(first)
    length = phrases["length"]
    brevity = np.where(length <= 1, LONE_WORD, 1 - WORD_COST * (length - 1))
    return phrases, phrases["worth"] * brevity * fit * said**SUPPORT_POWER


def _best_phrases(
    texts: Texts, words: Words, terms: _Terms, phrases: NDArray[np.void], scores: Floats
) -> NDArray[np.void]:
    """A `PHRASE` for each cluster, which is empty if its texts share no word."""
    clusters = texts.clusters[words.text_of[phrases["start"]]]
    topic_of, topics = ragged.distinct(phrases["topic"])
    order = ragged.ranked(clusters, scores)
    order = order[ragged.distinct(clusters[order] << 32 | topic_of[order])[1]]
    stems = terms.stems[terms.mentioned]
    text_edges = ragged.bounds(texts.clusters)
    chosen = np.full(len(text_edges) - 1, -1)
    phrases = phrases.take(order)
    choose(
        phrases,
        scores[order],
        topic_of[order],
        ragged.bounds(clusters[order], len(chosen)),
        words.marked,
        Index(ragged.bounds(stems), terms.mentioned_in[ragged.stable_order(stems)]),
        text_edges,
        np.zeros(len(topics), np.bool_),
        chosen,
    )
    best = np.zeros(len(chosen), PHRASE)
    best[chosen >= 0] = phrases[chosen[chosen >= 0]]
    return best
