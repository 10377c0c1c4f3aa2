"""The array work of naming, against a slow and obvious twin that takes one cluster at a time."""

import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from sayso_clusterer import naming
from sayso_clusterer.naming_kernels import FINALISTS, PRECISION_POWER
from sayso_clusterer.phrases import MARKED_WORD, MAX_CHARACTERS, MAX_WORDS, RAGGED, Lexicon
from sayso_clusterer.readings import Words

SAID = """pay my the bill bills card lost not how is a refund for order on 12 , please I can you
router internationalization late parcel to in"""


def topic(words):
    return frozenset(word["stem"] for word in words if word["topical"])


def stretches(text, worth, keywords):
    """Each phrase of a text that could be a name, and how whole it is."""
    ragged = np.float32(RAGGED)
    for start, first in enumerate(text):
        for stop, last in enumerate(text[start:], start + 1):
            later, headline = text[start + 1 : stop], first["topical"]
            words = [first, *(word for word in later if not (headline and word["needless"]))]
            cut_off = last["closing"] < 1 and last["topical"] and not headline
            closing = ragged if cut_off else last["closing"]
            if (
                first["opening"]
                and last["closing"]
                and later["follows_on"].all()
                and not (headline and later["new_clause"].any())
                and sum(word["length"] if word["topical"] else 1 for word in words) <= MAX_WORDS
                and sum(word["characters"] + 1 for word in words) <= MAX_CHARACTERS + 1
                and topic(words) <= worth.keys()
                and topic(word for word in words if not word["negation"]) & keywords
                and (first["opening"] > ragged or topic([first]) & keywords)
                and (closing > ragged or topic([last]) & keywords)
            ):
                yield words, float(first["opening"] * closing)


def slow_names(texts, marked, lexicon):
    clusters = [np.flatnonzero(texts.clusters == cluster) for cluster in set(texts.clusters)]
    weights, topics = np.sqrt(texts.stands_for), list(map(topic, marked))
    shares = [Counter() for _ in clusters]
    for share, rows in zip(shares, clusters, strict=True):
        weights[rows] /= weights[rows].sum()
        for row in rows:
            share.update({w["stem"]: weights[row] for w in marked[row] if w["topical"]})
    spread, taken = sum(shares, Counter()), set()
    for share, rows in zip(shares, clusters, strict=True):
        worth = {
            stem: part * math.log(2 + math.sqrt(len(clusters)) * part / spread[stem])
            for stem, part in share.items()
            if len(having := [row for row in rows if stem in topics[row]]) > 1
            or texts.utterances[having[0]] >= naming.REPEATED
            or len(rows) == 1
        }
        keywords = set(sorted(worth, key=worth.get, reverse=True)[: naming.KEYWORDS])
        said, fit = Counter(), Counter()
        for row in rows:
            merit = texts.typicality[row] ** naming.TYPICALITY_POWER
            merit /= max(len(topics[row]), 1) ** naming.COVERAGE_POWER
            for words, whole in stretches(marked[row], worth, keywords):
                name = lexicon.spell(word["word"] for word in words)
                phrase = name, topic(words), sum(word["length"] for word in words)
                said[phrase] += weights[row] * whole
                fit[phrase] = max(fit[phrase], merit * whole)
        best = defaultdict(lambda: (0, naming.UNNAMED))
        for phrase in said:
            name, stems, length = phrase
            score = naming.LONE_WORD if length <= 1 else 1 - naming.WORD_COST * (length - 1)
            score *= fit[phrase] * said[phrase] ** naming.SUPPORT_POWER * sum(map(worth.get, stems))
            best[stems] = max(best[stems], (score, name), key=lambda one: one[0])
        finals = Counter()
        free = [stems for stems in best if stems not in taken] or best
        for stems in sorted(free, key=lambda stems: -best[stems][0])[:FINALISTS]:
            fits = np.array([stems <= own for own in topics])
            finals[stems] = best[stems][0] * (fits[rows].sum() / fits.sum()) ** PRECISION_POWER
        taken.add(winner := max(finals, key=finals.get, default=None))
        yield best[winner][1]


@pytest.mark.parametrize("seed", range(8))
def test_names_agree_with_the_slow_twin(seed):
    draw, lexicon = np.random.default_rng(seed), Lexicon("en")
    clusters = np.repeat(np.arange(8), draw.integers(1, 9, 8))
    count = len(clusters)
    said = [" ".join(draw.choice(SAID.split(), draw.integers(0, 12))) for _ in clusters]
    marked = [np.array(lexicon.marked(text), MARKED_WORD) for text in said]
    texts = naming.Texts(
        clusters, draw.integers(1, 4, count), 1 + draw.random(count), draw.random(count, np.float32)
    )
    text_of = np.repeat(np.arange(count), list(map(len, marked)))

    names, _ = naming.name_requests(
        texts, Words(np.concatenate(marked, dtype=MARKED_WORD), text_of), lexicon
    )

    assert names == list(slow_names(texts, marked, lexicon))
