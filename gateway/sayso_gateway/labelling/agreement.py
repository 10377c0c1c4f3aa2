"""Krippendorff's alpha for nominal answers: 1 - observed disagreement / that expected by chance.

Time is linear in the answers, however many types there are, but for the pairs within an item.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import combinations, permutations

Answers = Mapping[str, frozenset[int]]
"""The types that each of two or more labellers gave to one item."""


def alpha(units: Iterable[Collection[Hashable]]) -> float | None:
    """Each unit has two values or more. None if all values are the same."""
    totals, observed = Counter[Hashable](), 0.0
    for values in units:
        totals.update(values)
        observed += _unlike_pairs(Counter(values).values()) / (len(values) - 1)
    return _alpha(observed, totals.values())


def alpha_by_type(items: Sequence[Answers]) -> dict[int, float | None]:
    """For each type that was given: the alpha of "has it" against "has it not", over all items."""
    given, observed = Counter[int](), defaultdict[int, float](float)
    for answers in items:
        votes = Counter(type_id for types in answers.values() for type_id in types)
        given.update(votes)
        for type_id, yeses in votes.items():
            observed[type_id] += _unlike_pairs([yeses, len(answers) - yeses]) / (len(answers) - 1)
    total = sum(map(len, items))
    return {id_: _alpha(observed[id_], [yeses, total - yeses]) for id_, yeses in given.items()}


def alpha_by_labeller(items: Iterable[Answers]) -> dict[str, float | None]:
    """A labeller's units are the pairs of their answer and a colleague's to the same item."""
    units = defaultdict(list)
    for answers in items:
        for labeller, colleague in permutations(answers, 2):
            units[labeller].append((answers[labeller], answers[colleague]))
    return {labeller: alpha(pairs) for labeller, pairs in units.items()}


def split_pairs(items: Iterable[Answers]) -> Counter[frozenset[int]]:
    """For each pair of types, the items to which one was given in place of the other."""
    splits = Counter[frozenset[int]]()
    for answers in items:
        splits.update(
            {
                frozenset({one, other})
                for first, second in combinations(set(answers.values()), 2)
                for one in first - second
                for other in second - first
            }
        )
    return splits


def _unlike_pairs(counts: Collection[int]) -> int:
    """The ordered pairs of values that differ, given how often each value occurs."""
    return sum(counts) ** 2 - sum(count**2 for count in counts)


def _alpha(observed: float, totals: Collection[int]) -> float | None:
    expected = _unlike_pairs(totals)
    return 1 - observed * (sum(totals) - 1) / expected if expected else None
