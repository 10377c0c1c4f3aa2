import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_clusterer import placing
from sayso_clusterer.typicality import CompactVectors
from sayso_core.database import transaction
from sayso_core.neighbours import unit_rows
from sayso_core.records.reductions import load_families, load_family_numbers

LATER = ["I lost my card", "I have lost my debit card somewhere", "a recipe for lemon cake"]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 9), st.integers(1, 40), st.integers(1, 50), st.integers(0, 99))
def test_a_host_is_the_nearest_row_if_that_is_near(new, old, block, seed):
    rows = unit_rows(np.random.default_rng(seed).normal(size=(new + old, 6)).astype(np.float32))
    vectors = CompactVectors.of(rows)
    cosines = vectors[old:] @ vectors[:old].T
    expected = np.where(cosines.max(1) > placing.MIN_COSINE, cosines.argmax(1), placing.NO_HOST)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(placing, "ROWS_A_BLOCK", block)
        assert placing.hosts_of(vectors, old).tolist() == expected.tolist()


def texts_by_name(project):
    return {c.name: [family.text for family in project.families(c.id)] for c in project.clusters()}


def test_appended_families_join_the_clusters_as_they_stand(project, calls_csv, write_csv, mine):
    project.import_files(calls_csv)
    assert not mine()
    before = texts_by_name(project)
    [cards] = [c for c in project.clusters() if "I lost my card" in before[c.name]]
    project.mark_small_talk(cards.id)

    project.import_files(write_csv(["text"], zip(LATER)))
    assert mine()
    grown = {cards.name: [*before[cards.name], LATER[1]], "other": [LATER[2]]}
    assert texts_by_name(project) == before | grown
    first, *_, last = clusters = project.clusters()
    assert (first.name, first.small_talk, first.utterances) == (
        cards.name,
        True,
        cards.utterances + 2,
    )
    assert (last.other, sum(each.utterances for each in clusters)) == (True, 24)

    placed = project.clustering().id
    assert mine(clusters=2)
    assert any({*LATER[:2]} <= {*texts} for texts in texts_by_name(project).values())
    assert (mine(), project.clustering().id) == (True, placed)
    assert (mine(rebuild=True), mine(rebuild=True), mine()) == (False, True, True)


def test_the_tree_is_built_again_once_the_appended_add_up(project, calls_csv, write_csv, mine):
    project.import_files(calls_csv)
    mine()
    mine(method="lexical")
    kept = []
    for texts in (["red apples", "blue whales"], ["old castles", "fast trains"]):
        project.import_files(write_csv(["text"], zip(texts)))
        kept.append(mine())
    assert (kept, mine(method="lexical")) == ([True, False], False)


def test_the_families_numbers_load_alone_as_they_do_with_the_rest(project, scope, calls_csv):
    project.import_files(calls_csv)
    with transaction(scope) as db:
        reduction = project.reduction().id
        alone, whole = load_family_numbers(db, reduction), load_families(db, reduction)
    assert [column.tolist() for column in alone] == [column.tolist() for column in whole[:3]]
