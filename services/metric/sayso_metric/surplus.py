"""The rows of a huge clone family that a fit can do without.

A log can hold one sentence with a hundred thousand account numbers. Holding out a family costs the
cube of its rows, and after a few hundred they teach nothing new.
"""

import numpy as np

from sayso_core.examples import Examples, Rows

MOST_CLONES = 500  # rows of one family, with the same types, that are learned from


def stand_ins(examples: Examples) -> Rows:
    """For each row, itself if it is learned from, and else its commonest clone with its types."""
    marks = np.random.default_rng(0).integers(1 << 48, size=examples.labels.types)
    kinds = np.column_stack([examples.groups.astype(np.int64), examples.labels.yes @ marks])
    _, kind, sizes = np.unique(kinds, axis=0, return_inverse=True, return_counts=True)
    rows = np.arange(len(examples))
    for large in np.flatnonzero(sizes > MOST_CLONES):
        clones = np.flatnonzero(kind == large)
        commonest_first = clones[np.argsort(-examples.counts[clones], kind="stable")]
        rows[commonest_first[MOST_CLONES:]] = commonest_first[0]
    return rows
