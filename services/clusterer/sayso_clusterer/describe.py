"""What a reader is shown of each cluster: a name, a mark, and its members by typicality."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer import naming, ragged
from sayso_clusterer.prototypes import BARE_ANSWERS, KINDS
from sayso_clusterer.readings import Readings
from sayso_clusterer.sampling import Sample, Sampler
from sayso_clusterer.small_talk import NO_KIND, Judge, cluster_kinds
from sayso_clusterer.tree import OTHER
from sayso_clusterer.typicality import EXAMPLES, CompactVectors, examples, typicality
from sayso_core import masking
from sayso_core.neighbours import Rows

# What counts beside typicality for the first example, in units of cosine.
NAME_BONUS = 0.2
REPEAT_BONUS = 0.02  # a wording that many used has no slip or stutter
CLUTTER_COST = 0.15

BYTES_A_FAMILY = 40  # for its id, size, scale and priority

Ids = NDArray[np.int32]


class NamedCluster(NamedTuple):
    """One cluster as it is stored, by the families' ids."""

    name: str
    other: bool
    small_talk: bool
    utterances: int
    family_ids: Ids  # the most typical first
    example_ids: Ids  # typical, but unlike each other


class Describer:
    """Describes any cut of some families. It remembers the texts that it has read, so the next
    cut is little but array work. It serves one thread at a time."""

    def __init__(self, language: str, judge: Judge) -> None:
        self.ids, self.sizes = np.empty(0, np.int32), np.empty(0, np.int64)
        self.vectors = CompactVectors.of(np.empty((0, 0), np.float32))
        self._texts: list[str] = []
        self._text_bytes = 0
        self._sampler = Sampler(self.sizes)
        self._readings = {
            mask: Readings(language, judge, masking.mask if mask else str) for mask in (True, False)
        }

    def add(
        self, ids: Ids, texts: Sequence[str], vectors: CompactVectors, sizes: NDArray[np.int64]
    ) -> None:
        """Take more families. `sizes` are the utterances of all, since earlier ones may grow."""
        self.vectors = self.vectors.followed_by(vectors) if len(self.ids) else vectors
        self.ids, self.sizes = np.append(self.ids, ids), sizes
        self._texts += texts
        self._text_bytes += sum(map(sys.getsizeof, texts))
        self._sampler = Sampler(sizes)

    def size(self) -> int:
        """About how many bytes it holds."""
        read = sum(readings.size() for readings in self._readings.values())
        return self.vectors.codes.nbytes + self._text_bytes + BYTES_A_FAMILY * len(self.ids) + read

    def read_ahead(self, assignment: Ids, *, mask: bool) -> None:
        """Read the texts that describe this cut and any broader one. That changes no result."""
        for rows in (self._sampler.pool, self._sampler.sample(assignment).rows):
            self._readings[mask].of(rows, self._texts, self.vectors)

    def describe(self, assignment: Ids, *, mask: bool) -> list[NamedCluster]:
        """Clusters 0, 1, ... under distinct names, and then `other` if anything is in it."""
        strays = np.flatnonzero(assignment == OTHER)
        clusters = []
        if len(strays) < len(assignment):
            clusters = self._clusters(assignment, self._readings[mask])
        if len(strays):
            ids = self.ids[strays[np.argsort(-self.sizes[strays], kind="stable")]]
            utterances = int(self.sizes[strays].sum())
            clusters.append(NamedCluster("other", True, False, utterances, ids, ids[:EXAMPLES]))
        return clusters

    def _clusters(self, assignment: Ids, readings: Readings) -> list[NamedCluster]:
        cosines = typicality(self.vectors, assignment, self.sizes)
        members = ragged.ranked(assignment - OTHER, cosines)
        edges = ragged.bounds(assignment - OTHER)[1:]

        sample, kinds = self._judged_sample(assignment, readings)
        order = ragged.ranked(sample.clusters, cosines[sample.rows])
        rows = sample.rows[order]
        texts = naming.Texts(
            sample.clusters, self.sizes[rows], sample.stands_for[order], cosines[rows]
        )
        read = readings.of(rows, self._texts, self.vectors)
        names, bears_out = _names(texts, kinds, read, readings)
        first = rows[_headlines(texts, bears_out, read["clutter"])]
        shown = examples(self.vectors, cosines, members, edges, first)

        member_ids, shown_ids = self.ids[members], self.ids[shown]
        marks = (kinds != NO_KIND).tolist()
        totals = np.add.reduceat(self.sizes[members], edges[:-1]).tolist()
        return [
            NamedCluster(name, False, mark, total, member_ids[start:end], ids[: end - start])
            for name, mark, total, (start, end), ids in zip(
                names, marks, totals, pairwise(edges.tolist()), shown_ids, strict=True
            )
        ]

    def _judged_sample(self, assignment: Ids, readings: Readings) -> tuple[Sample, Rows]:
        """A sample, and each cluster's kind of small talk. A close vote is taken again on more."""
        doubtful = np.zeros(assignment.max() + 1, np.bool_)
        for _ in range(2):
            sample = self._sampler.sample(assignment, doubtful)
            read = readings.of(sample.rows, self._texts, self.vectors)
            kinds, doubtful = cluster_kinds(sample, read["verdict"])
        return sample, kinds


def _names(
    texts: naming.Texts, kinds: Rows, read: NDArray[np.void], readings: Readings
) -> tuple[list[str], naming.Floats]:
    """A distinct name for each cluster, and how far each text bears out that of its own."""
    is_request = kinds == NO_KIND
    asking = np.flatnonzero(is_request[texts.clusters])
    requests = naming.Texts._make(column[asking] for column in texts)
    requests = requests._replace(clusters=np.cumsum(is_request)[requests.clusters] - 1)
    bears_out = np.zeros(len(read))
    phrases, bears_out[asking] = naming.name_requests(
        requests, readings.words(read.take(asking)), readings.lexicon
    )

    offers, unused = _stock_wordings(texts, kinds, read, readings), iter(phrases)
    names: list[str] = []
    taken: set[str] = set()
    for cluster, kind in enumerate(kinds.tolist()):
        if kind == NO_KIND:
            name = next(unused)
        else:
            wordings = offers.get(cluster, {})
            name = naming.name_small_talk(KINDS[kind], wordings, taken)
            if name in wordings:
                bears_out[wordings[name]] = 1
        names.append(name)
        taken.add(name)
    return naming.numbered(names), bears_out


def _stock_wordings(
    texts: naming.Texts, kinds: Rows, read: NDArray[np.void], readings: Readings
) -> dict[int, dict[str, int]]:
    """For clusters of small talk, the wordings that could name them, best first, with their texts.

    A courtesy offers its commonest, and a bare answer only its most typical few.
    """
    kind_of = kinds[texts.clusters]
    bare = np.isin(kind_of, [KINDS.index(kind) for kind in BARE_ANSWERS])
    fit = np.where(bare, ragged.places(texts.clusters) < naming.TYPICAL, kind_of != NO_KIND)
    places = np.flatnonzero(fit & (read["stock_wording"] >= 0))
    places = places[ragged.ranked(texts.clusters[places], (~bare * texts.utterances)[places])]
    offers: dict[int, dict[str, int]] = {}
    columns = np.array([places, texts.clusters[places], read["stock_wording"][places]])
    for place, cluster, wording in columns.T.tolist():
        offers.setdefault(cluster, {}).setdefault(readings.stock_wordings[wording], place)
    return offers


def _headlines(texts: naming.Texts, bears_out: naming.Floats, clutter: NDArray[np.int8]) -> Rows:
    """The text to show beside each name: typical, bearing the name out, and with nothing masked."""
    merits = (
        texts.typicality
        + NAME_BONUS * bears_out
        + REPEAT_BONUS * np.log(texts.utterances)
        - CLUTTER_COST * clutter
    )
    return ragged.ranked(texts.clusters, merits)[ragged.bounds(texts.clusters)[:-1]]
