"""How a project's clone families would differ under other rules."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

GROUPS_SHOWN = 50
PARTS_SHOWN = 6


class Wording(NamedTuple):
    """A distinct text, with its family now and under the other rules."""

    text: str
    utterances: int
    before: Hashable
    after: Hashable


@dataclass(frozen=True)
class Part:
    """The utterances that are together both before and after, by their most frequent wording."""

    text: str
    count: int


@dataclass(frozen=True)
class Group:
    parts: list[Part]  # the largest
    size: int  # the number of all its parts
    utterances: int


@dataclass(frozen=True)
class Regrouping:
    families_before: int
    families_after: int
    merging: int
    splitting: int
    merges: list[Group]  # the largest
    splits: list[Group]


def regroup(wordings: Iterable[Wording]) -> Regrouping:
    """A merge is a new family that draws on several old ones, and a split is the reverse."""
    shared: defaultdict[tuple[Hashable, Hashable], Counter[str]] = defaultdict(Counter)
    for wording in wordings:
        shared[wording.before, wording.after][wording.text] += wording.utterances
    old: defaultdict[Hashable, list[Part]] = defaultdict(list)
    new: defaultdict[Hashable, list[Part]] = defaultdict(list)
    for (before, after), texts in shared.items():
        part = Part(min(texts, key=lambda text: (-texts[text], len(text), text)), texts.total())
        old[before].append(part)
        new[after].append(part)
    merges, splits = _divided(new.values()), _divided(old.values())
    return Regrouping(
        len(old), len(new), len(merges), len(splits), merges[:GROUPS_SHOWN], splits[:GROUPS_SHOWN]
    )


def _divided(families: Iterable[list[Part]]) -> list[Group]:
    groups = [
        Group(
            sorted(parts, key=lambda part: (-part.count, part.text))[:PARTS_SHOWN],
            len(parts),
            sum(part.count for part in parts),
        )
        for parts in families
        if len(parts) > 1
    ]
    return sorted(groups, key=lambda group: (-group.utterances, group.parts[0].text))
