"""How much of a project's traffic each type, and the whole taxonomy, accounts for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_feedback.coverage import Estimate, estimate_unfound
from sayso_feedback.judgements import Judgements, Rows
from sayso_feedback.label_state import LabelState
from sayso_feedback.learner import fit
from sayso_feedback.space import Space

NEXT_TYPES = 10
FAMILIES_SHOWN = 20
MIN_UNCOVERED_SHARE = 0.25  # a cluster with less is the fringe of a type, not a new one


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


def unfound_of(
    labels: LabelState, type_id: int, judgements: Judgements, estimate: Estimate
) -> Unfound:
    clones = labels.unlabelled_clones(type_id, judgements)
    return Unfound(
        estimate.expected + clones, estimate.low + clones, estimate.high + clones, estimate.dry
    )


def reach_of_taxonomy(space: Callable[[], Space], labels: LabelState) -> Reach:
    """Fit every type that has an example: the cost of one round of feedback for each."""
    unfound, missed = {}, np.ones(len(labels.sizes), np.float32)
    for type_id in labels.types:
        judgements = labels.judgements(type_id)
        if len(judgements.accepted):
            estimate = estimate_unfound(space(), judgements, fit(space(), judgements))
            unfound[type_id] = unfound_of(labels, type_id, judgements, estimate)
            missed *= 1 - estimate.membership
    return Reach(unfound, 1 - missed)


def chances_of_type(
    space: Callable[[], Space], labels: LabelState, type_id: int
) -> NDArray[np.float32]:
    """Each utterance's chance of being of the type. They add up to labelled plus unfound."""
    judgements = labels.judgements(type_id)
    chances = np.zeros(len(labels.family_of), np.float32)
    if len(judgements.accepted):
        estimate = estimate_unfound(space(), judgements, fit(space(), judgements))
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
