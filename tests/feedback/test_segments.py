"""A Space that grows by imports."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.neighbours import unit_rows
from sayso_feedback import segments
from sayso_feedback.judgements import Judgements
from sayso_feedback.learner import fit
from sayso_feedback.segments import segment_ends
from sayso_feedback.space import Space
from sayso_feedback.strategies import choose

IMPORTS = [1500, 1620, 1625, 1626, 1626, 1660, 1900]

_random = np.random.default_rng(0)
# Type 30 first comes in the second import.
TRUTH = _random.integers(30, size=IMPORTS[-1])
TRUTH[1500:1540] = 30
_noisy = _random.normal(size=(31, 48))[TRUTH] + 0.8 * _random.normal(size=(len(TRUTH), 48))
VECTORS = unit_rows(_noisy.astype(np.float32)).astype(np.float16)
TERMS = [[f"w{word}" for word in _random.integers(row + 9, size=4)] for row in range(len(TRUTH))]


@pytest.fixture(autouse=True)
def _small_segments(monkeypatch):
    monkeypatch.setattr(segments, "ALWAYS_WHOLE", 500)


def space_after(imports, earlier=None):
    size = IMPORTS[imports - 1]
    return Space(VECTORS[:size], TERMS[:size], np.ones(size, int), IMPORTS[:imports], earlier)


def bits(space):
    matrices = [space.graph, *(each.words for each in space.features.values())]
    arrays = [space.near_duplicates, space.features["hybrid"].dense]
    return [a.tobytes() for a in arrays + [p for m in matrices for p in (m.data, m.indices)]]


def test_a_space_is_the_same_whichever_earlier_one_it_was_built_from():
    first = stepwise = space_after(1)
    untouched = bits(first)
    for imports in range(2, len(IMPORTS) + 1):
        previous, stepwise = stepwise, space_after(imports, stepwise)
        assert bits(stepwise) == bits(space_after(imports)) == bits(space_after(imports, first))
        assert bits(space_after(imports - 1, stepwise)) == bits(previous)
    assert bits(first) == untouched


def test_a_small_import_builds_only_its_own_rows(monkeypatch):
    earlier, built, project = space_after(2), [], segments._project
    monkeypatch.setattr(
        segments, "_project", lambda axes, rows: built.append(len(rows)) or project(axes, rows)
    )
    space_after(3, earlier)
    assert built == [5]


@pytest.mark.parametrize("type_", [3, 30])
def test_appended_members_of_an_old_or_a_new_type_are_found(type_):
    space = space_after(6)
    members = np.flatnonzero(TRUTH[: len(space)] == type_)
    judgements = Judgements(members[:3])
    shown = choose(space, judgements, fit(space, judgements), "relevant", len(members) - 3)
    assert members[-1] >= IMPORTS[0]
    assert set(shown) == set(members[3:])


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 5).flatmap(lambda n: st.integers(0, 10**n)), min_size=1))
def test_segments_are_few_and_end_with_imports(sizes):
    imports = np.cumsum(sizes).tolist()
    ends = segment_ends(imports)
    assert set(ends) <= set(imports)
    assert ends[-1] == imports[-1]
    assert len(ends) <= 1 + math.log(max(imports[-1], 1), segments.SHRINKAGE)
