"""Which clusters are small talk: courtesies and bare answers, which say nothing of why someone
got in touch.

A kernel ridge classifier over prototype sentences judges a sample of each cluster, and the cluster
is marked if most of its traffic is small talk. A text that resembles no prototype scores about
zero, so what is unfamiliar stays a request.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer import wording
from sayso_clusterer.prototypes import KINDS, PROTOTYPE_KINDS, PROTOTYPES
from sayso_clusterer.tree import members_of
from sayso_core.neighbours import Rows, Vectors

__all__ = ["PROTOTYPES", "small_talk"]

SHARPNESS = 3.0
RIDGE = 0.1
MIN_SCORE = 0.5
MIN_SHARE = 0.6
SAMPLE = 32


def small_talk(
    assignment: NDArray[np.int32],
    vectors: Vectors,
    texts: Sequence[str],
    counts: NDArray[np.integer],
    language: str,
    prototype_vectors: Vectors,
) -> list[str | None]:
    """For clusters 0, 1, ...: the kind of small talk, such as "thanks", or None for a request.

    `prototype_vectors` are those of `PROTOTYPES`, analysed and encoded as utterances are. In
    languages other than English they are not read, and only bare numbers are marked.
    """
    english = wording.is_english(language)
    weights = _fit(prototype_vectors) if english else None
    kinds: list[str | None] = []
    for members in members_of(assignment):
        rows, shares = _traffic_sample(members, counts)
        scores = np.zeros((len(rows), len(KINDS)))
        if weights is not None:
            scores = _kernel(vectors[rows], prototype_vectors) @ weights
        for place, row in enumerate(rows):
            if _is_number(texts[row]):
                scores[place] = np.equal(KINDS, "numbers")
            elif scores[place].sum() > MIN_SCORE and not _may_be_english(texts[row]):
                scores[place] = 0
        votes = shares * (scores.sum(axis=1) > MIN_SCORE)
        kinds.append(KINDS[(votes @ scores).argmax()] if votes.sum() >= MIN_SHARE else None)
    return kinds


def _kernel(a: Vectors, b: Vectors) -> Vectors:
    return np.exp(SHARPNESS * (a @ b.T - 1))


def _fit(prototypes: Vectors) -> NDArray[np.floating]:
    """Dual weights, (prototypes, kinds). A request is 0 for every kind."""
    targets = np.array([[own == kind for kind in KINDS] for own in PROTOTYPE_KINDS], np.float64)
    return np.linalg.solve(_kernel(prototypes, prototypes) + RIDGE * np.eye(len(targets)), targets)


def _traffic_sample(members: Rows, counts: NDArray[np.integer]) -> tuple[Rows, NDArray[np.float64]]:
    """The families of evenly spaced utterances, and the share of the cluster each stands for."""
    ends = np.cumsum(counts[members])
    places = np.searchsorted(ends, (np.arange(SAMPLE) + 0.5) / SAMPLE * ends[-1])
    chosen, times = np.unique(places, return_counts=True)
    return members[chosen], times / SAMPLE


def _is_number(text: str) -> bool:
    return not any(map(str.isalpha, text)) and any(map(str.isdigit, text))


def _may_be_english(text: str) -> bool:
    return text.isascii()
