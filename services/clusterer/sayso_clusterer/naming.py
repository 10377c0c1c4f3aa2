"""Short names for clusters, taken from phrases that their members share.

A word is telling if many of a cluster's texts have it and few of the other clusters' do. A name is
the whole phrase of a typical text that holds the most telling words in the least space.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sayso_clusterer import phrases, vocabulary, wording
from sayso_clusterer.phrases import Phrase
from sayso_clusterer.prototypes import BARE_ANSWERS

KEYWORDS = 8  # a phrase has one of this many most telling words
WORD_COST = 0.09  # the share of a name's worth that each further word takes
SUPPORT_POWER = 0.2  # how much it matters that many said the phrase, and not only its words
TYPICALITY_POWER = 2.0  # that a typical text has it
COVERAGE_POWER = 0.25  # that it is most of that text
PRECISION_POWER = 0.2  # and that the other clusters' texts do not fit it
FINALISTS = 10
TYPICAL = 3  # a cluster of bare answers is named after one of its first few, or for its kind
LONE_WORD = 0.5  # "bill" tells a reader less than "pay bill", whatever their weights
REPEATED = 3  # a family of this many utterances is not one person's wording
UNNAMED = "miscellaneous"


class Sample(NamedTuple):
    """A masked text from a cluster."""

    text: str
    utterances: int  # in its family
    typicality: float  # its cosine to the cluster's centre


_Topic = frozenset[str]  # the topical stems of a phrase or a text


class _Text(NamedTuple):
    runs: list[phrases.Run]
    topic: _Topic
    weight: float  # its share of the sample
    typicality: float


@dataclass(frozen=True)
class _Cluster:
    texts: list[_Text]
    share: dict[str, float]  # of the sample's weight, in texts with each topical stem
    common: set[str]  # stems of several texts; a word that one person said may identify them


def name_clusters(samples: Sequence[Sequence[Sample]], language: str) -> list[str]:
    """A name for each cluster. Earlier clusters choose first, and later ones avoid their topics."""
    language = wording.base_language(language)
    read = phrases.word_reader(language)
    clusters = [_parse(sample, read) for sample in samples]
    spread: defaultdict[str, float] = defaultdict(float)
    texts_with: defaultdict[str, set[int]] = defaultdict(set)
    numbers = itertools.count()
    for cluster in clusters:
        for stem, share in cluster.share.items():
            spread[stem] += share
        for text, number in zip(cluster.texts, numbers, strict=False):
            for stem in text.topic:
                texts_with[stem].add(number)

    names = []
    taken: set[_Topic] = set()
    for cluster in clusters:
        weights = {
            stem: share * math.log(2 + math.sqrt(len(clusters)) * share / spread[stem])
            for stem, share in cluster.share.items()
            if stem in cluster.common
        }
        scores = _scored_phrases(cluster, weights, english=language == "en")
        finalists = sorted(scores, key=lambda p: (_topic(p) in taken, -scores[p]))[:FINALISTS]
        best = max(
            [phrase for phrase in finalists if _topic(phrase) not in taken] or finalists,
            key=lambda p: scores[p] * _precision(_topic(p), cluster, texts_with) ** PRECISION_POWER,
            default=(),
        )
        taken.add(_topic(best))
        names.append(phrases.spell(best) or UNNAMED)
    return names


def name_small_talk(kind: str, sample: Sequence[Sample], taken: Container[str]) -> str:
    """The commonest short wording that has only stock words and tags, or failing that the kind.

    A bare answer is often itself a personal detail that masking cannot recognise, such as a name.
    """
    bare = kind in BARE_ANSWERS
    for text, *_ in sample[:TYPICAL] if bare else sorted(sample, key=lambda one: -one.utterances):
        parts = [token for token in wording.tokens(text.lower()) if token not in wording.STOPS]
        words = [part for part in parts if not part.startswith("[")]
        name = " ".join(parts)
        framed = len(words) < len(parts) or not bare
        stock = words and vocabulary.SOCIAL.issuperset(words)
        if stock and framed and len(parts) <= phrases.MAX_WORDS and name not in taken:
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


def _parse(sample: Sequence[Sample], read: phrases.Reader) -> _Cluster:
    total = sum(math.sqrt(one.utterances) for one in sample)
    cluster = _Cluster([], {}, set())
    for text, utterances, typicality in sample:
        weight = math.sqrt(utterances) / total
        runs = list(phrases.runs(text, read))
        stems = dict.fromkeys(word.stem for run in runs for word in run.words if word.topical)
        cluster.texts.append(_Text(runs, frozenset(stems), weight, max(typicality, 0)))
        for stem in stems:
            if stem in cluster.share or utterances >= REPEATED or len(sample) == 1:
                cluster.common.add(stem)
            cluster.share[stem] = cluster.share.get(stem, 0) + weight
    return cluster


def _scored_phrases(
    cluster: _Cluster, weights: dict[str, float], *, english: bool
) -> dict[Phrase, float]:
    """The best wording of each topic, scored for being telling, whole, short and often said."""
    keywords = set(sorted(weights, key=weights.__getitem__, reverse=True)[:KEYWORDS])
    said: defaultdict[Phrase, float] = defaultdict(float)
    fit: defaultdict[Phrase, float] = defaultdict(float)  # in the text that suits it best
    for text in cluster.texts:
        merit = text.typicality**TYPICALITY_POWER / max(len(text.topic), 1) ** COVERAGE_POWER
        for run in text.runs:
            for phrase, whole in phrases.phrases(run, keywords, cluster.common, english=english):
                said[phrase] += text.weight * whole
                fit[phrase] = max(fit[phrase], merit * whole)

    wordings: defaultdict[_Topic, dict[Phrase, float]] = defaultdict(dict)
    for phrase, share in said.items():
        length = sum(word.length for word in phrase)
        brevity = LONE_WORD if length <= 1 else 1 - WORD_COST * (length - 1)
        wordings[_topic(phrase)][phrase] = brevity * fit[phrase] * share**SUPPORT_POWER
    scores = {}
    for topic, merits in wordings.items():
        best = max(merits, key=merits.__getitem__)
        scores[best] = merits[best] * math.fsum(weights[stem] for stem in topic)
    return scores


def _precision(topic: _Topic, cluster: _Cluster, texts_with: Mapping[str, set[int]]) -> float:
    """The cluster's share of all the sampled texts that have every stem of a topic."""
    rarest, *others = sorted((texts_with[stem] for stem in topic), key=len)
    everywhere = rarest.intersection(*others) if others else rarest
    return sum(topic <= text.topic for text in cluster.texts) / len(everywhere)


def _topic(phrase: Phrase) -> _Topic:
    return frozenset(word.stem for word in phrase if word.topical)
