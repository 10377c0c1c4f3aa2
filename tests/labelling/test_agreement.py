import random

import krippendorff
import numpy as np
import pytest

from sayso_gateway.labelling import agreement

LABELLERS = "abcde"


def random_items(seed):
    """Two to five labellers an item, who copy a true answer more or less often."""
    draw = random.Random(seed)
    care, types = draw.random(), range(1, draw.randint(2, 6))

    def answer():
        return frozenset(draw.sample(types, draw.randint(0, min(len(types), 1 + seed % 2))))

    return [
        {
            name: truth if draw.random() < care else answer()
            for name in draw.sample(LABELLERS, draw.randint(2, 5))
        }
        for truth in (answer() for _ in range(draw.randint(1, 30)))
    ]


def reference(units):
    """The package's alpha, from each unit's values."""
    codes = {value: code for code, value in enumerate({v for unit in units for v in unit})}
    if len(codes) < 2:
        return None
    padded = [[codes[v] for v in unit] + [np.nan] * (len(LABELLERS) - len(unit)) for unit in units]
    return pytest.approx(krippendorff.alpha(np.transpose(padded), level_of_measurement="nominal"))


@pytest.mark.parametrize("seed", range(40))
def test_each_alpha_is_the_reference_packages(seed):
    items = random_items(seed)
    units = [list(answers.values()) for answers in items]
    assert agreement.alpha(units) == reference(units)

    given = frozenset().union(*(types for unit in units for types in unit))
    assert agreement.alpha_by_type(items) == {
        type_id: reference([[type_id in types for types in unit] for unit in units])
        for type_id in given
    }
    assert agreement.alpha_by_labeller(items) == {
        name: reference(
            [(a[name], a[other]) for a in items if name in a for other in a if other != name]
        )
        for name in set().union(*items)
    }


def test_alpha_is_undefined_where_nothing_varies():
    assert agreement.alpha([]) is None
    assert agreement.alpha([["a", "a"], ["a", "a", "a"]]) is None


def test_a_split_is_counted_once_an_item_and_only_between_types_that_replace_each_other():
    one, two, both = frozenset({1}), frozenset({2}), frozenset({1, 2})
    items = [{"a": one, "b": two, "c": two}, {"a": one, "b": both}, {"a": one, "b": frozenset()}]
    assert agreement.split_pairs(items) == {both: 1}
