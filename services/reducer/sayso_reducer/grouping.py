"""Gathering a corpus into clone families, and counting what each stage removes (Table I)."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sayso_core.hashing import key_of
from sayso_reducer.analysis import Reduced


class StageKeys(NamedTuple):
    """A text's hash after each stage. Texts that agree at one stage agree at all later ones."""

    text: int
    normalized: int
    generalized: int
    family: int


@dataclass(slots=True)
class Family:
    representative: str
    terms: tuple[str, ...]
    to_encode: str
    size: int = 0


@dataclass(frozen=True)
class Grouping:
    keys: dict[str, StageKeys] = field(default_factory=dict)  # by distinct text
    families: dict[int, Family] = field(default_factory=dict)  # by key


def group(counts: Counter[str], reduce: Callable[[list[str]], Iterable[Reduced]]) -> Grouping:
    """Gather distinct texts into families.

    A family's representative is its most frequent wording and, among those, the shortest, which
    tends to be the one without fillers. The paper picks one at random.
    """
    grouping = Grouping()
    texts = sorted(counts, key=lambda text: (-counts[text], len(text)))
    for text, reduced in zip(texts, reduce(texts), strict=True):
        keys = grouping.keys[text] = StageKeys(
            key_of(text),
            key_of(reduced.normalized),
            key_of(reduced.generalized),
            key_of(reduced.family),
        )
        if keys.family not in grouping.families:
            grouping.families[keys.family] = Family(text, reduced.terms, reduced.to_encode)
        grouping.families[keys.family].size += counts[text]
    return grouping


def count_new(keys: Mapping[str, StageKeys], seen: Iterable[StageKeys]) -> list[int]:
    """What `keys` add to each row of Table I, given those that their families already hold."""
    stages = [{entry[stage] for entry in keys.values()} for stage in range(len(StageKeys._fields))]
    for entry in seen:
        for stage, key in zip(stages, entry, strict=True):
            stage.discard(key)
    return [len(stage) for stage in stages]
