"""A project's labels at one revision, seen by clone family.

Utterances and families appear as rows: places in the reduction's lists of them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_core.taxonomy import EVERY_OTHER_TYPE, Types, ancestors
from sayso_feedback.judgements import Judgements, Rows

Mask = NDArray[np.bool_]


class TypeLabels(NamedTuple):
    """One type's labels, as parallel columns."""

    members: Rows
    verdicts: Mask
    origins: NDArray[np.int32]
    individual: Mask  # given to that one utterance, and so not offered to its clones


NO_LABELS = TypeLabels(
    np.empty(0, np.intp), np.empty(0, bool), np.empty(0, np.int32), np.empty(0, bool)
)


class Offer(NamedTuple):
    family: int
    type: int
    verdict: bool
    members: Rows


@dataclass(frozen=True)
class LabelState:
    family_of: Rows  # (utterances,)
    sizes: NDArray[np.int64]  # (families,)
    revision: int
    multi_label: bool
    types: Types
    labels: Mapping[int, TypeLabels]

    def accepted(self, type_id: int) -> Rows:
        labels = self.labels.get(type_id, NO_LABELS)
        return labels.members[labels.verdicts]

    def rejected(self, type_id: int) -> Rows:
        """Explicit noes, and utterances that were made complete when the type already existed."""
        labels = self.labels.get(type_id, NO_LABELS)
        complete = self.labels.get(EVERY_OTHER_TYPE, NO_LABELS)
        no = self.mask(complete.members[complete.origins >= self.types[type_id].since])
        no[labels.members] = ~labels.verdicts
        return np.flatnonzero(no)

    @cached_property
    def typed(self) -> Mask:
        """The utterances with a yes for any type."""
        return self.mask(self._yeses[0])

    @cached_property
    def none(self) -> Mask:
        """The utterances to which none of the types applies."""
        return self.mask(self.labels.get(EVERY_OTHER_TYPE, NO_LABELS).members) & ~self.typed

    def mask(self, members: Rows) -> Mask:
        mask = np.zeros(len(self.family_of), bool)
        mask[members] = True
        return mask

    def by_family(self, members: Rows | Mask) -> NDArray[np.intp]:
        """How many of these utterances each family has."""
        return np.bincount(self.family_of[members], minlength=len(self.sizes))

    def types_of(self, families: Rows) -> list[list[int]]:
        """For each family, the types that any of its utterances has."""
        members, types = self._yeses
        wanted = np.isin(self.family_of[members], families)
        found: dict[int, set[int]] = {family: set() for family in families.tolist()}
        for pair in np.unique(self.family_of[members[wanted]] << 32 | types[wanted]).tolist():
            found[pair >> 32].add(pair & 0xFFFF_FFFF)
        return [sorted(types) for types in found.values()]

    def by_group(self, group_of: Rows) -> Iterator[tuple[int, int, int]]:
        """Each group that has a yes: its id, its utterances with a type, and its commonest type."""
        members, types = self._yeses
        pairs, counts = np.unique(group_of[members] << 32 | types, return_counts=True)
        pairs = pairs[np.argsort(-counts, kind="stable")]
        _, first = np.unique(pairs >> 32, return_index=True)
        groups, typed = np.unique(group_of[self.typed], return_counts=True)
        commonest = pairs[first] & 0xFFFF_FFFF
        return zip(groups.tolist(), typed.tolist(), commonest.tolist(), strict=True)

    def judgements(self, type_id: int) -> Judgements:
        """A family counts as accepted or rejected by the majority of its judged utterances."""
        yes, no = self.by_family(self.accepted(type_id)), self.by_family(self.rejected(type_id))
        accepted, rejected = (yes > 0) & (yes >= no), no > yes
        rivals = self._rivals(type_id, accepted) & ~(accepted | rejected)
        return Judgements(*map(np.flatnonzero, (accepted, rejected, rivals)))

    def unlabelled_clones(self, type_id: int, judgements: Judgements) -> int:
        """Unjudged utterances in accepted families. They are unfound, but surely of the type."""
        judged = np.concatenate([self.accepted(type_id), self.rejected(type_id)])
        return int((self.sizes - self.by_family(judged))[judgements.accepted].sum())

    def offers(self) -> Iterator[Offer]:
        """Where a family was judged as a whole, or by import, and all its labels still agree."""
        is_open = ~self.mask(self.labels.get(EVERY_OTHER_TYPE, NO_LABELS).members)
        order = np.argsort(self.family_of, kind="stable")
        starts = np.concatenate([[0], np.cumsum(self.sizes)])
        open_clones = self.by_family(is_open)
        for type_id in [*self.types, EVERY_OTHER_TYPE]:
            labels = self.labels.get(type_id, NO_LABELS)
            # Most types have no clone waiting, which their own labels are enough to show.
            judged, place = np.unique(self.family_of[labels.members], return_inverse=True)
            if (open_clones[judged] == np.bincount(place, is_open[labels.members])).all():
                continue
            offerable = self.by_family(labels.members[~labels.individual]) > 0
            if not offerable.any():
                continue
            if type_id == EVERY_OTHER_TYPE:
                yes, no = np.zeros_like(self.sizes), self.by_family(self.none)
                offerable &= self.by_family(self.typed) == 0
            else:
                yes, no = map(self.by_family, (self.accepted(type_id), self.rejected(type_id)))
            waiting = is_open & ~self.mask(labels.members)
            offerable &= ((yes == 0) | (no == 0)) & (self.by_family(waiting) > 0)
            for family in np.flatnonzero(offerable).tolist():
                members = order[starts[family] : starts[family + 1]]
                yield Offer(family, type_id, bool(yes[family]), members[waiting[members]])

    @cached_property
    def _yeses(self) -> tuple[Rows, Rows]:
        """Every yes, as parallel columns of utterance and type."""
        accepted = [self.accepted(type_id) for type_id in self.types]
        types = np.repeat(np.fromiter(self.types, np.intp), [len(rows) for rows in accepted])
        return np.concatenate([NO_LABELS.members, *accepted]), types

    def _rivals(self, type_id: int, accepted: Mask) -> Mask:
        """Families whose type probably rules this one out.

        No type does in a multi-label project. Nor does one above or below this in the taxonomy,
        or one that an accepted family also has.
        """
        rivals = np.zeros(len(self.sizes), bool)
        if not self.multi_label:
            members, types = self._yeses
            families = self.family_of[members]
            above = list(ancestors(self.types, type_id))
            below = [other for other in self.types if type_id in ancestors(self.types, other)]
            compatible = [*above, *below, *np.unique(types[accepted[families]])]
            rivals[families[~np.isin(types, compatible)]] = True
        return rivals
