"""Drafting each type's entry: its examples, its near misses, and its contrasts with rivals."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np

from sayso_core.examples import Mask, Rows
from sayso_gateway.guides import picking
from sayso_gateway.guides.content import Quote, Rival, Role
from sayso_gateway.guides.material import Material, Pairs
from sayso_gateway.guides.schemas import Evidence
from sayso_gateway.guides.telling_words import Place, Vocabulary

RIVALS = 3
CLOSE_TYPES = 0.5  # the cosine of two types' centres from which they are rivals without evidence
LEAST_EVIDENCE = 2  # for types that are further apart; one mistake is as likely a wrong label
LONGEST_EXAMPLE = 240  # characters, unless a type has none so short


class Drafter:
    """Types are numbered by their place in `material.types`."""

    def __init__(self, material: Material) -> None:
        self._material, self._vectors = material, material.vectors
        self._ids = list(material.types)
        self._numbers = {type_id: number for number, type_id in enumerate(self._ids)}
        own = [[self._numbers[id_] for id_ in each.yes] for each in material.standings]
        self._members = self._rows_by_type(each.yes for each in material.standings)
        self._rejected = self._rows_by_type(each.no for each in material.standings)
        self._untyped = [
            row for row, each in enumerate(material.standings) if each.complete_at and not each.yes
        ]
        self._centres = picking.centres(self._vectors, self._members)
        self._is_short = np.array([len(text) <= LONGEST_EXAMPLE for text in material.texts], bool)
        self._is_plain = np.array([len(types) == 1 for types in own], bool)

        self._clear, wording, rejections = [], Pairs(), Pairs()
        for type_id, rows, rejected in zip(self._ids, self._members, self._rejected, strict=True):
            clear, strays = picking.sort_out(self._vectors, rows, own, self._centres)
            self._clear.append(_preferring(clear, self._is_short))
            wording.update({frozenset({type_id, self._ids[n]}): c for n, c in strays.items()})
            rejections.update(
                frozenset({type_id, other})
                for row in rejected
                for other in material.standings[row].yes
            )
        self._evidence = _by_type(
            model=material.model_confusions,
            labellers=material.labeller_confusions,
            rejections=rejections,
            wording=wording,
        )
        self._vocabulary = Vocabulary(material.texts, material.empty_words)
        self._usage = [self._vocabulary.usage(rows.tolist()) for rows in self._members]

    def rivals(self, type_id: int) -> list[Rival]:
        """Those that it was most often confused with, and then the nearest in meaning."""
        closeness = self._centres @ self._centres[self._numbers[type_id]]
        evidence = self._evidence[type_id]
        counts = np.zeros(len(self._ids))
        for other, kinds in evidence.items():
            counts[self._numbers[other]] = sum(kinds.values())
        eligible = (counts >= LEAST_EVIDENCE) | (closeness >= CLOSE_TYPES)
        eligible[self._numbers[type_id]] = False
        ranked = np.lexsort((-closeness, -counts))
        chosen = [self._ids[number] for number in ranked[eligible[ranked]][:RIVALS]]
        return [Rival(other, Evidence(**evidence.get(other, {}))) for other in chosen]

    def quotes(self, type_id: int, rivals: list[Rival]) -> Iterator[Quote]:
        number, vectors = self._numbers[type_id], self._vectors
        clear, centre = self._clear[number], self._centres[number]
        plain = _preferring(clear, self._is_plain)
        typical = picking.typical(vectors, plain, centre, self._material.sizes)
        yield from self._rows(type_id, "typical", typical)
        yield from self._rows(type_id, "varied", picking.varied(vectors, clear, typical))
        yield from self._words(type_id, "word", self._vocabulary.telling(self._usage[number]))

        others = [self._untyped]
        for rival, _, _ in rivals:
            theirs = self._without(type_id, self._clear[self._numbers[rival]])
            pair = picking.closest_pair(vectors, self._without(rival, clear), theirs) or ()
            yield from self._rows(type_id, "example", pair[:1], rival)
            yield from self._rows(type_id, "rival_example", pair[1:], rival)
            own, other = self._usage[number], self._usage[self._numbers[rival]]
            yield from self._words(type_id, "word", self._vocabulary.telling(own, other), rival)
            yield from self._words(
                type_id, "rival_word", self._vocabulary.telling(other, own), rival
            )
            others.append([row for row in theirs.tolist() if row not in pair])

        since, standings = self._material.types[type_id].since, self._material.standings
        denied = [
            np.array([r for r in rows if standings[r].denies(type_id, since)], np.intp)
            for rows in others
        ]
        rejected = _preferring(self._rejected[number], self._is_short)
        misses = picking.near_misses(vectors, self._members[number], centre, rejected, denied)
        yield from self._rows(type_id, "near_miss", misses)

    def _rows_by_type(self, types_of_rows: Iterable[list[int]]) -> list[Rows]:
        rows: dict[int, list[int]] = {type_id: [] for type_id in self._ids}
        for row, types in enumerate(types_of_rows):
            for type_id in types:
                rows[type_id].append(row)
        return [np.array(each, np.intp) for each in rows.values()]

    def _without(self, type_id: int, rows: Rows) -> Rows:
        return np.setdiff1d(rows, self._members[self._numbers[type_id]], assume_unique=True)

    def _rows(
        self, type_id: int, role: Role, rows: Iterable[int], rival: int | None = None
    ) -> list[Quote]:
        return [Quote(type_id, role, self._material.utterances[row], rival) for row in rows]

    def _words(
        self, type_id: int, role: Role, places: list[Place], rival: int | None = None
    ) -> list[Quote]:
        ids = self._material.utterances
        return [Quote(type_id, role, ids[row], rival, start, stop) for row, start, stop in places]


def _preferring(rows: Rows, is_better: Mask) -> Rows:
    return rows[is_better[rows]] if is_better[rows].any() else rows


def _by_type(**kinds: Pairs) -> defaultdict[int, dict[int, dict[str, int]]]:
    """For each type and each other that it was confused with, the count of each kind."""
    evidence = defaultdict[int, dict[int, dict[str, int]]](dict)
    for kind, pairs in kinds.items():
        for pair, count in pairs.items():
            for one, other in permutations(pair, 2):
                evidence[one].setdefault(other, {})[kind] = count
    return evidence
