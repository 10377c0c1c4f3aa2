"""Short names for clusters, taken from phrases that their members share."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import Stemmer

from sayso_clusterer import wording

KEYWORDS = 8  # a phrase starts and ends with one of the cluster's most telling words
MAX_WORDS = 6
MAX_CHARACTERS = 48
WORD_COST = 0.16  # what a word must add to a name, as a share of the best keyword's weight
UNNAMED = "miscellaneous"


class Sample(NamedTuple):
    """A masked text from a cluster, and how much say it has in the name."""

    text: str
    weight: float


class _Word(NamedTuple):
    written: str
    stem: str
    length: float  # in words: a character of an unspaced script is about half of one
    topical: bool


@dataclass(frozen=True)
class _Cluster:
    """A sample as runs of words that no number, tag or punctuation interrupts."""

    runs: list[tuple[list[_Word], float]]
    share: dict[str, float]  # of the sample's weight, in texts with each topical stem
    repeated: set[str]  # stems of more than one text


def name_clusters(samples: Sequence[Sequence[Sample]], language: str) -> list[str]:
    """A distinct name for each cluster. Earlier clusters choose first."""
    read = _word_reader(language)
    clusters = [_parse(sample, read) for sample in samples]
    spread: defaultdict[str, float] = defaultdict(float)
    for cluster in clusters:
        for stem, share in cluster.share.items():
            spread[stem] += share

    names = []
    taken: set[frozenset[str]] = set()
    for cluster in clusters:
        weights = {
            stem: share * math.log(2 + math.sqrt(len(clusters)) * share / spread[stem])
            for stem, share in cluster.share.items()
            if stem in cluster.repeated
        }
        phrases = _ranked_phrases(cluster, weights)
        best = next((p for p in phrases if _topic(p) not in taken), phrases[0] if phrases else ())
        taken.add(_topic(best))
        names.append(_spell(best) or UNNAMED)
    return names


def _word_reader(language: str) -> Callable[[str], _Word | None]:
    """A function from a token to its word, or to None if it interrupts a phrase."""
    english = wording.is_english(language)
    try:
        stem = Stemmer.Stemmer(language[:2].lower()).stemWord
    except KeyError:
        stem = str

    @cache
    def read(token: str) -> _Word | None:
        if not wording.is_word(token) or len(token) > MAX_CHARACTERS:
            return None
        folded = token.lower().replace("’", "'")
        if english and folded in wording.NEGATIONS:
            return _Word(token, "not", 1, True)
        if english and folded in wording.FUNCTION_WORDS:
            return _Word(token, folded, 0 if folded in wording.PADDING else 1, False)
        return _Word(token, stem(folded), 0.5 if wording.is_unspaced(token) else 1, True)

    return read


def _parse(sample: Sequence[Sample], read: Callable[[str], _Word | None]) -> _Cluster:
    total = sum(weight for _, weight in sample)
    cluster = _Cluster([], {}, set())
    for text, weight in sample:
        run: list[_Word] = []
        stems: dict[str, None] = {}
        for word in (*map(read, wording.tokens(text)), None):
            if word is None:
                cluster.runs.append((run, weight / total))
                run = []
            elif word.length:
                run.append(word)
                if word.topical:
                    stems[word.stem] = None
        for stem in stems:
            if stem in cluster.share or len(sample) < 3:
                cluster.repeated.add(stem)
            cluster.share[stem] = cluster.share.get(stem, 0) + weight / total
    return cluster


def _ranked_phrases(cluster: _Cluster, weights: dict[str, float]) -> list[tuple[_Word, ...]]:
    """The commonest wording of each topic, best first: telling, short and often said."""
    keywords = set(sorted(weights, key=weights.__getitem__, reverse=True)[:KEYWORDS])
    wordings: defaultdict[frozenset[str], defaultdict[tuple[_Word, ...], float]]
    wordings = defaultdict(lambda: defaultdict(float))
    for run, weight in cluster.runs:
        for phrase in _phrases(run, keywords, cluster.repeated):
            wordings[_topic(phrase)][phrase] += weight

    top = max(weights.values(), default=0)
    scored = []
    for topic, said in wordings.items():
        phrase = max(said, key=lambda p: said[p] / len(p))
        gain = math.fsum(weights[stem] for stem in topic) / top
        cost = WORD_COST * sum(word.length for word in phrase)
        scored.append(((gain - cost) * sum(said.values()) ** 0.15, phrase))
    return [phrase for _, phrase in sorted(scored, key=lambda pair: -pair[0])]


def _phrases(
    run: list[_Word], keywords: set[str], repeated: set[str]
) -> Iterator[tuple[_Word, ...]]:
    for start, first in enumerate(run):
        if first.topical and first.stem in keywords:
            length, characters = 0.0, 0
            for end in range(start, len(run)):
                last = run[end]
                length += last.length
                characters += len(last.written) + 1
                if length > MAX_WORDS or characters > MAX_CHARACTERS + 1:
                    break
                if last.topical and last.stem not in repeated:
                    break
                if last.topical and last.stem in keywords:
                    yield tuple(run[start : end + 1])


def _topic(phrase: Sequence[_Word]) -> frozenset[str]:
    return frozenset(word.stem for word in phrase if word.topical)


def _spell(phrase: Sequence[_Word]) -> str:
    parts = []
    for before, word in zip((None, *phrase), phrase, strict=False):
        if before and not before.length == word.length == 0.5:
            parts.append(" ")
        parts.append(word.written)
    return "".join(parts)


def numbered(names: Sequence[str]) -> list[str]:
    """Tell equal names apart: "refund", "refund (2)"."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name.casefold()] += 1
        distinct.append(name if (n := seen[name.casefold()]) == 1 else f"{name} ({n})")
    return distinct
