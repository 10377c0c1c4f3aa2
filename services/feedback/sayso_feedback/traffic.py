"""How much of a project's traffic each type, and the whole taxonomy, accounts for."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_core.neighbours import serial_blas
from sayso_core.threads import cpu_threads
from sayso_feedback.coverage import Estimate, estimate_all
from sayso_feedback.judgements import Rows
from sayso_feedback.label_state import LabelState
from sayso_feedback.space import Space

NEXT_TYPES = 10
FAMILIES_SHOWN = 20
MIN_UNCOVERED_SHARE = 0.25  # a cluster with less is the fringe of a type, not a new one
TYPES_A_BATCH, VALUES_A_BATCH, BATCHES_AT_ONCE = 64, 2**25, 4


class Group(NamedTuple):
    cluster: int | None
    name: str
    small_talk: bool
    families: Rows  # the most typical first


class Unfound(NamedTuple):
    """A type's utterances that have no label for it yet, with a 90% interval."""

    expected: float
    low: int
    high: int
    dry: bool


class Reach(NamedTuple):
    unfound: dict[int, Unfound]  # for each type that has an example
    covered: NDArray[np.float32]  # each family's chance of being of some type


class UncoveredGroup(NamedTuple):
    group: Group
    utterances: int
    families: Rows


@dataclass(frozen=True)
class Traffic:
    """The utterances in five parts that do not overlap, and the next types to create."""

    labelled: int
    none: int
    small_talk: int
    unfound: int
    uncovered: int
    next_types: list[UncoveredGroup]


def unfound_of(labels: LabelState, type_id: int, estimate: Estimate) -> Unfound:
    clones = labels.unlabelled_clones(type_id)
    return Unfound(
        estimate.expected + clones, estimate.low + clones, estimate.high + clones, estimate.dry
    )


@serial_blas()
def reach_of_taxonomy(space: Callable[[], Space], labels: LabelState) -> Reach:
    """Estimate every type that has an example, in batches that share a pass over the corpus."""

    def reach_of(batch: list[int]) -> tuple[dict[int, Unfound], NDArray[np.float32]]:
        judged = {id_: each for id_ in batch if len((each := labels.judgements(id_)).accepted)}
        estimates = estimate_all(space(), list(judged.values()))
        unfound, missed = {}, np.ones(len(labels.sizes), np.float32)
        for type_id, estimate in zip(judged, estimates, strict=True):
            unfound[type_id] = unfound_of(labels, type_id, estimate)
            missed *= 1 - estimate.membership
        return unfound, missed

    types = [type_id for type_id in labels.types if len(labels.accepted(type_id))]
    # Each type of a batch holds a margin for every family, and a weight for every phrase.
    held = sum(space().features["hybrid"].words.shape) if types else 1
    size = min(max(VALUES_A_BATCH // held, 1), TYPES_A_BATCH)
    batches = [types[start : start + size] for start in range(0, len(types), size)]
    unfound: dict[int, Unfound] = {}
    missed = np.ones(len(labels.sizes), np.float32)
    with ThreadPoolExecutor(min(cpu_threads(), BATCHES_AT_ONCE)) as pool:
        for more, also_missed in pool.map(reach_of, batches):
            unfound |= more
            missed *= also_missed
    return Reach(unfound, 1 - missed)


def chances_of_type(
    space: Callable[[], Space], labels: LabelState, type_id: int
) -> NDArray[np.float32]:
    """Each utterance's chance of being of the type. They add up to labelled plus unfound."""
    judgements = labels.judgements(type_id)
    chances = np.zeros(len(labels.family_of), np.float32)
    if len(judgements.accepted):
        [estimate] = estimate_all(space(), [judgements])
        chances = estimate.membership[labels.family_of]
    chances[labels.rejected(type_id)] = 0
    chances[labels.accepted(type_id)] = 1
    return chances


def divide_traffic(labels: LabelState, reach: Reach, groups: list[Group]) -> Traffic:
    """An unlabelled utterance is small talk if its cluster is, and else unfound or uncovered."""
    waiting = labels.by_family(~(labels.typed | labels.none))
    is_small_talk = np.zeros(len(waiting), bool)
    for group in groups:
        is_small_talk[group.families] = group.small_talk
    requests = np.where(is_small_talk, 0, waiting)
    none = labels.by_family(labels.none)
    # "None of the types" is the surest sign of a type that is missing.
    uncovered = requests * (1 - reach.covered) + np.where(is_small_talk, 0, none)

    candidates = []
    for group in groups:
        mass = uncovered[group.families]
        if mass.sum() >= max(1, MIN_UNCOVERED_SHARE * labels.sizes[group.families].sum()):
            shown = group.families[mass >= min(0.5, mass.max())][:FAMILIES_SHOWN]
            candidates.append(UncoveredGroup(group, round(mass.sum()), shown))
    candidates.sort(key=lambda candidate: -candidate.utterances)

    unfound = round(float(requests @ reach.covered))
    return Traffic(
        labelled=int(labels.typed.sum()),
        none=int(none[~is_small_talk].sum()),
        small_talk=int((waiting + none)[is_small_talk].sum()),
        unfound=unfound,
        uncovered=int(requests.sum()) - unfound,
        next_types=candidates[:NEXT_TYPES],
    )
