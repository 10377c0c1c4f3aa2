"""The paper's clustering of the large corpus, and of 20,000 of its families beside fastcluster."""

import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path

import fastcluster
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from benchmarks import corpora
from sayso_clusterer.complete_link import complete_link
from sayso_core.features import term_matrix
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules

FAMILIES = 20_000
THRESHOLD = 0.6
# Of sparse and dense blocks of 64 and 256 rows, this built the peer's matrix fastest.
PEER_BLOCK_ROWS = 64

Heights = NDArray[np.float64]
Method = Callable[[sparse.csr_array], Heights]


def run(data: Path) -> dict[str, float]:
    """Time and extra memory of each method, warm, from the same features to the whole tree."""
    terms = _family_terms(data / corpora.LARGE)
    return _beside_fastcluster(term_matrix(terms[:FAMILIES])) | _whole(term_matrix(terms))


def _beside_fastcluster(features: sparse.csr_array) -> dict[str, float]:
    """The two break ties differently, so their numbers of clusters are close but not equal."""
    results = {"families": float(features.shape[0])}
    for name, method in (("sayso", _sayso), ("fastcluster", _fastcluster)):
        method(features[:500])
        start = time.perf_counter()
        heights = method(features)
        results[f"{name}_seconds"] = time.perf_counter() - start
        merged = np.count_nonzero(heights.round(6) <= THRESHOLD)
        results[f"{name}_clusters"] = float(features.shape[0] - merged)
    results["ratio"] = results["fastcluster_seconds"] / results["sayso_seconds"]
    results["sayso_extra_mb"] = _peak_megabytes(_sayso, features)
    # The peer works in place, so its matrix is all but a sliver of its memory.
    results["fastcluster_extra_mb"] = _peak_megabytes(_condensed_distances, features)
    return results


def _whole(features: sparse.csr_array) -> dict[str, float]:
    """Sayso alone, since the peer's matrix would take 210 GB."""
    start, cpu_start = time.perf_counter(), time.process_time()
    _sayso(features)
    return {
        "whole_families": features.shape[0],
        "whole_seconds": time.perf_counter() - start,
        "whole_cpu_seconds": time.process_time() - cpu_start,
        "whole_extra_mb": _peak_megabytes(_sayso, features),
    }


def _family_terms(corpus: Path) -> list[Sequence[str]]:
    analyzer = Analyzer(default_rules())
    families: dict[str, Sequence[str]] = {}
    for row in corpora.read(corpus):
        reduced = analyzer.reduce(row.text)
        families.setdefault(reduced.family, reduced.terms)
    return list(families.values())


def _sayso(features: sparse.csr_array) -> Heights:
    return complete_link(features).heights


def _fastcluster(features: sparse.csr_array) -> Heights:
    tree = fastcluster.linkage(_condensed_distances(features), "complete", preserve_input=False)
    return np.asarray(tree[:, 2])


def _condensed_distances(features: sparse.csr_array) -> Heights:
    count = features.shape[0]
    distances = np.empty(count * (count - 1) // 2)
    filled = 0
    for start in range(0, count, PEER_BLOCK_ROWS):
        block = features[start : start + PEER_BLOCK_ROWS].T.toarray(order="C")
        for offset, cosines in enumerate((features[start:] @ block).T):
            later = cosines[offset + 1 :]
            np.subtract(1, later, out=distances[filled : filled + len(later)])
            filled += len(later)
    return distances


def _peak_megabytes(method: Method, features: sparse.csr_array) -> float:
    """Measured apart from the time, which tracing would inflate. Covers NumPy's and Numba's."""
    tracemalloc.start()
    try:
        method(features)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
