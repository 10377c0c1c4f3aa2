import pytest

from sayso_core.models.schemas import NamedType
from sayso_core.models.training_set import distinct_rows


@pytest.mark.parametrize(("multi_label", "noes"), [(False, [0, 2]), (True, [2, 2])])
def test_noes_that_a_yes_implies_take_no_room(multi_label, noes):
    types = [NamedType(id=n, name=f"type {n}") for n in range(4)]
    judged = [
        (key, "text", (frozenset(yes), frozenset({1, 2}), False))
        for key, yes in enumerate([{0}, ()])
    ]
    labels = distinct_rows(types, judged, multi_label=multi_label).labels
    assert labels.no.sum(axis=1).tolist() == noes
