import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_clusterer import ragged

quick = settings(max_examples=50, deadline=None, derandomize=True)


@quick
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([-2.5, -0.0, 0.0, 0.25, 1.0, 300.0]))))
def test_rows_are_ranked_by_group_then_merit_then_place(rows):
    groups, merits = np.array(rows).reshape(-1, 2).T
    groups = groups.astype(int)

    order = ragged.ranked(groups, merits)

    assert order.tolist() == sorted(range(len(rows)), key=lambda row: (groups[row], -merits[row]))
    in_order = groups[order].tolist()
    places = [in_order[:row].count(group) for row, group in enumerate(in_order)]
    assert ragged.places(groups[order]).tolist() == places


@quick
@given(st.lists(st.sampled_from([0, 7, 2**40, 2**64 - 1])))
def test_equal_keys_are_numbered_in_order_of_appearance(keys):
    seen = list(dict.fromkeys(keys))

    group_of, first = ragged.distinct(np.array(keys, np.uint64))

    assert group_of.tolist() == [seen.index(key) for key in keys]
    assert first.tolist() == [keys.index(key) for key in seen]
