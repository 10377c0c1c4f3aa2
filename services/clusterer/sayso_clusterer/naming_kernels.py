"""The two loops of naming: listing the phrases of all sampled texts, and choosing among them.

Phrases and topics (the sets of their topical stems) are told apart by 64-bit hashes.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_clusterer.phrases import MAX_CHARACTERS, MAX_WORDS, RAGGED, MarkedWords
from sayso_core.neighbours import Rows

FINALISTS = 10
PRECISION_POWER = 0.2  # how much it matters that the other clusters' texts do not fit a name

PHRASE = np.dtype(
    [
        ("start", "i8"),  # it is the words from here
        ("stop", "i8"),  # up to here
        ("wording", "u8"),  # equal for the same words in the same cluster
        ("topic", "u8"),
        ("length", "f4"),  # in words
        ("worth", "f4"),  # of its distinct stems together
        ("whole", "f4"),  # how well it stands alone, up to 1
    ],
    align=True,
)
_RAGGED = np.float32(RAGGED)  # as a word's marks hold it
_MIXER = np.uint64(0x9E37_79B9_7F4A_7C15)


class Index(NamedTuple):
    """The sampled texts that have each topical stem, in order."""

    stem_edges: NDArray[np.int64]
    texts: NDArray[np.int64]


@njit(cache=True, nogil=True)
def list_phrases(
    words: MarkedWords,
    cluster_of: Rows,
    worth: NDArray[np.float32],
    keyword: NDArray[np.bool_],
    stem_hashes: NDArray[np.uint64],
    found: NDArray[np.void],
) -> int:
    """Put in `found` the short stretches with a keyword and no worthless stem. Returns how many.

    `cluster_of`, `worth` and `keyword` are of each word. A start has at most 2 × `MAX_WORDS`.
    """
    count = 0
    for start in range(len(words)):
        first = words[start]
        if not first["opening"] or (first["opening"] == _RAGGED and not keyword[start]):
            continue
        wording, topic = np.uint64(cluster_of[start] + 1), np.uint64(0)
        room, characters, length, total, telling = float(MAX_WORDS), -1, 0.0, 0.0, False
        for place in range(start, len(words)):
            word = words[place]
            if place > start:
                if not word["follows_on"] or (first["topical"] and word["new_clause"]):
                    break
                if first["topical"] and word["needless"]:
                    continue
            room -= word["length"] if word["topical"] else 1
            characters += word["characters"] + 1
            if room < 0 or characters > MAX_CHARACTERS or (word["topical"] and not worth[place]):
                break
            wording = wording * _MIXER + np.uint64(word["word"])
            length += word["length"]
            telling |= keyword[place] and not word["negation"]
            is_new = word["topical"]
            for earlier in range(start, place):
                is_new &= not (words[earlier]["topical"] and words[earlier]["stem"] == word["stem"])
            if is_new:
                topic += stem_hashes[word["stem"]]
                total += worth[place]
            closing = word["closing"]
            # A question that stops early has lost its verb: "how much gas".
            whole = _RAGGED if closing < 1 and word["topical"] and not first["topical"] else closing
            if telling and closing and (whole > _RAGGED or keyword[place]):
                phrase = found[count]
                phrase["start"], phrase["stop"] = start, place + 1
                phrase["wording"], phrase["topic"] = wording, topic
                phrase["length"], phrase["worth"] = length, total
                phrase["whole"] = first["opening"] * whole
                count += 1
    return count


@njit(cache=True, nogil=True)
def choose(
    phrases: NDArray[np.void],
    scores: NDArray[np.float64],
    topic_of: Rows,
    edges: Rows,
    words: MarkedWords,
    index: Index,
    text_edges: Rows,
    taken: NDArray[np.bool_],
    chosen: Rows,
) -> None:
    """Put each cluster's phrase in `chosen`, avoiding the topics that earlier ones have taken.

    Cluster c has the phrases from `edges[c]`, best first and one a topic, and the texts from
    `text_edges[c]`. The finalists' scores are lowered by how many other texts fit them too.
    """
    for cluster in range(len(chosen)):
        any_free = False
        for place in range(edges[cluster], edges[cluster + 1]):
            any_free |= not taken[topic_of[place]]
        best, finalists = -1.0, 0
        for place in range(edges[cluster], edges[cluster + 1]):
            if finalists == FINALISTS or scores[place] <= best:
                break
            if any_free and taken[topic_of[place]]:
                continue
            finalists += 1
            phrase = words[phrases[place]["start"] : phrases[place]["stop"]]
            precision = _precision(phrase, index, text_edges[cluster], text_edges[cluster + 1])
            score = scores[place] * precision**PRECISION_POWER
            if score > best:
                chosen[cluster], best = place, score
        if finalists:
            taken[topic_of[chosen[cluster]]] = True


@njit(cache=True, nogil=True)
def _precision(phrase: MarkedWords, index: Index, first_text: int, end_text: int) -> float:
    """Of the texts that have every topical stem of a phrase, the share that is in this range."""
    edges, texts = index
    rarest, fewest = 0, len(texts) + 1
    for word in phrase:
        if word["topical"] and edges[word["stem"] + 1] - edges[word["stem"]] < fewest:
            rarest, fewest = word["stem"], edges[word["stem"] + 1] - edges[word["stem"]]
    own = everywhere = 0
    for text in texts[edges[rarest] : edges[rarest + 1]]:
        for word in phrase:
            if word["topical"] and word["stem"] != rarest:
                low, high = edges[word["stem"]], edges[word["stem"] + 1] - 1
                while low < high:
                    middle = (low + high) >> 1
                    if texts[middle] < text:
                        low = middle + 1
                    else:
                        high = middle
                if texts[low] != text:
                    break
        else:
            everywhere += 1
            own += first_text <= text < end_text
    return own / everywhere
