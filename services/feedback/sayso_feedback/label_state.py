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

    def followed_by(self, more: "TypeLabels") -> "TypeLabels":
        return TypeLabels(
            np.append(self.members, more.members),
            np.append(self.verdicts, more.verdicts),
            np.append(self.origins, more.origins),
            np.append(self.individual, more.individual),
        )


NO_LABELS = TypeLabels(
    np.empty(0, np.intp), np.empty(0, bool), np.empty(0, np.int32), np.empty(0, bool)
)


class Offer(NamedTuple):
    family: int
    type: int
    verdict: bool
    members: Rows


class _Completions(NamedTuple):
    """The changes by which utterances were made complete, or -1."""

    origins: NDArray[np.int32]  # (utterances,)
    latest: NDArray[np.int32]  # (families,)
    pairs: NDArray[np.intp]  # family << 32 | origin, sorted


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
        no = self._completions.origins >= self.types[type_id].since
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
        families, yes, no = self._votes(type_id)
        accepted = families[(yes > 0) & (yes >= no)]
        rejected = self._completions.latest >= self.types[type_id].since
        rejected[families] = no > yes
        rivals = self._rivals(type_id, accepted) & ~rejected
        rivals[accepted] = False
        return Judgements(accepted, np.flatnonzero(rejected), np.flatnonzero(rivals))

    def unlabelled_clones(self, type_id: int) -> int:
        """Unjudged utterances in accepted families. They are unfound, but surely of the type."""
        families, yes, no = self._votes(type_id)
        return int((self.sizes[families] - yes - no)[(yes > 0) & (yes >= no)].sum())

    def offers(self) -> Iterator[Offer]:
        """Where a family was judged as a whole, or by import, and all its labels still agree."""
        is_open = ~self.mask(self.labels.get(EVERY_OTHER_TYPE, NO_LABELS).members)
        order = np.argsort(self.family_of, kind="stable")
        starts = np.concatenate([[0], np.cumsum(self.sizes)])
        open_clones = self.by_family(is_open)
        for type_id in [*self.types, EVERY_OTHER_TYPE]:
            labels = self.labels.get(type_id, NO_LABELS)
            families, place = np.unique(self.family_of[labels.members], return_inverse=True)
            if type_id == EVERY_OTHER_TYPE:
                yes, agree = np.zeros_like(families), ~self._typed_families[0][families]
            else:
                _, yes, no = self._votes(type_id)
                agree = (yes == 0) | (no == 0)
            as_a_whole = np.bincount(place, ~labels.individual) > 0
            has_waiting = open_clones[families] > np.bincount(place, is_open[labels.members])
            offered, waiting = agree & as_a_whole & has_waiting, is_open.copy()
            waiting[labels.members] = False
            for family, count in zip(families[offered].tolist(), yes[offered], strict=True):
                members = order[starts[family] : starts[family + 1]]
                yield Offer(family, type_id, bool(count), members[waiting[members]])

    @cached_property
    def _yeses(self) -> tuple[Rows, Rows]:
        """Every yes, as parallel columns of utterance and type."""
        accepted = [self.accepted(type_id) for type_id in self.types]
        types = np.repeat(np.fromiter(self.types, np.intp), [len(rows) for rows in accepted])
        return np.concatenate([NO_LABELS.members, *accepted]), types

    @cached_property
    def _completions(self) -> _Completions:
        complete = self.labels.get(EVERY_OTHER_TYPE, NO_LABELS)
        families = self.family_of[complete.members]
        origins, latest = (np.full(len(of), -1, np.int32) for of in (self.family_of, self.sizes))
        origins[complete.members] = complete.origins
        np.maximum.at(latest, families, complete.origins)
        return _Completions(origins, latest, np.sort(families << 32 | complete.origins))

    def _votes(self, type_id: int) -> tuple[Rows, Rows, Rows]:
        """The families with a label for the type, and their utterances that are and are not of it.

        It costs the type's own labels, and not the corpus.
        """
        members, verdicts, *_ = self.labels.get(type_id, NO_LABELS)
        (origins, _, pairs), since = self._completions, self.types[type_id].since
        families, place = np.unique(self.family_of[members], return_inverse=True)
        yes, labelled, overridden = (
            np.bincount(each, minlength=len(families))
            for each in (place[verdicts], place, place[origins[members] >= since])
        )
        complete = pairs.searchsorted(families + 1 << 32) - pairs.searchsorted(
            families << 32 | since
        )
        return families, yes, labelled - yes + complete - overridden

    @cached_property
    def _typed_families(self) -> tuple[Mask, Rows, Rows]:
        """Those with a yes; and those with several types, as columns of family and type."""
        members, types = self._yeses
        families, one_type = self.family_of[members], np.zeros(len(self.sizes), np.intp)
        one_type[families] = types
        is_mixed = np.zeros(len(self.sizes), bool)
        is_mixed[families[types != one_type[families]]] = True
        return one_type > 0, families[is_mixed[families]], types[is_mixed[families]]

    @cached_property
    def _relatives(self) -> dict[int, list[int]]:
        """Each type, with those above and below it."""
        relatives = {type_id: [type_id] for type_id in self.types}
        for type_id in self.types:
            for above in ancestors(self.types, type_id):
                relatives[type_id].append(above)
                relatives[above].append(type_id)
        return relatives

    def _rivals(self, type_id: int, accepted: Rows) -> Mask:
        """Families whose type probably rules this one out.

        No type does in a multi-label project. Nor does one above or below this in the taxonomy,
        or one that an accepted family also has.
        """
        if self.multi_label:
            return np.zeros(len(self.sizes), bool)
        typed, mixed, their_types = self._typed_families
        rivals, is_accepted = typed.copy(), np.zeros_like(typed)
        is_accepted[accepted] = True
        is_compatible = np.zeros(max(self.types) + 1, bool)
        is_compatible[self._relatives[type_id]] = True
        is_compatible[their_types[is_accepted[mixed]]] = True
        for other in np.flatnonzero(is_compatible).tolist():
            rivals[self.family_of[self.accepted(other)]] = False
        rivals[mixed[~is_compatible[their_types]]] = True
        return rivals
