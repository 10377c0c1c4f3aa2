"""From a sample to a finished tree, and from many samples to many trees at once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Literal, TypeVar, get_args

import numpy as np

from sayso_core.errors import InvalidInputError
from sayso_core.examples import Progress
from sayso_core.threads import cpu_threads
from sayso_sct.growing import LARGEST_SET, Sample, blank_nodes
from sayso_sct.pruning import PENALTY_FOLDS, deal, grow_and_prune_by_cost, grow_and_prune_in_turn
from sayso_sct.tree import Leaf, Tree

Kind = Literal["sct", "sct-set"]
Method = Literal["default", "paper"]
Result = TypeVar("Result")

# The doubts between which one is found, in sentences.
DOUBTS = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)


@dataclass(frozen=True)
class TreeSettings:
    """`sct` asks about one term at a time, and `sct-set` about sets of them."""

    kind: Kind = "sct"
    method: Method = "default"
    seed: int = 0  # deals the sentences to the halves or folds that pruning uses

    def __post_init__(self) -> None:
        for name, value, choices in (("kind", self.kind, Kind), ("method", self.method, Method)):
            if value not in get_args(choices):
                known = " or ".join(get_args(choices))
                raise InvalidInputError(f"{value!r} is no {name} of tree. Choose {known}.")
        if self.seed < 0:
            raise InvalidInputError(f"The seed is {self.seed}. Give a whole number from 0 up.")

    @property
    def paper(self) -> bool:
        return self.method == "paper"


DEFAULTS = TreeSettings()


def learn(sample: Sample, classes: int, settings: TreeSettings) -> Tree:
    """Grow and prune one tree, on this thread. The sample's corpus must suit the method."""
    nodes = blank_nodes(1, LARGEST_SET if settings.kind == "sct-set" else 1)
    error = 0.0
    if len(sample.rows) and sample.classes.min() < sample.classes.max():
        if settings.paper:
            nodes = grow_and_prune_in_turn(sample, deal(sample, 2, settings.seed), nodes)
        else:
            fold = deal(sample, PENALTY_FOLDS, settings.seed)
            nodes, error = grow_and_prune_by_cost(sample, fold, nodes)
    return _calibrated(Tree.from_grown(nodes, sample, classes), error)


def _calibrated(tree: Tree, error: float) -> Tree:
    """With the doubt at which the tree expects to be wrong as often as its folds were.

    Leaves were chosen for being pure, so their own counts promise too much.
    """
    sizes = {n: sum(leaf.counts) for n, leaf in enumerate(tree.nodes) if isinstance(leaf, Leaf)}
    size = np.array([*sizes.values()])
    best = np.array([tree.probabilities(np.array([leaf])).max() for leaf in sizes])
    doubts = np.array(DOUBTS)[:, None]
    sure = (best * (size + 1) + doubts / tree.classes) / (size + 1 + doubts)
    expected = (1 - sure) @ size / max(size.sum(), 1)
    return replace(tree, doubt=float(np.interp(error, expected, DOUBTS))) if error else tree


def in_parallel(jobs: Sequence[Callable[[], Result]], progress: Progress) -> list[Result]:
    """The jobs' results, in order. If `progress` raises, the jobs not yet begun are dropped."""
    results = []
    pool = ThreadPoolExecutor(cpu_threads())
    try:
        for future in [pool.submit(job) for job in jobs]:
            results.append(future.result())
            progress(len(results), len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
