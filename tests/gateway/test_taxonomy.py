import pytest

from sayso_core.errors import ConflictError, InvalidInputError


def create(project, name, *utterances, **fields):
    return project.create_type(name, accept={"utterances": utterances}, **fields).id


def test_names_are_free_but_unique_ignoring_case(project, state):
    first = project.create_type("Request(Order_CC)", "Wants a card").id
    second = project.create_type("طلب/بطاقة <b>", parent=first).id
    with pytest.raises(ConflictError, match="already has a type"):
        project.edit_type(second, name="request(order_cc)")
    with pytest.raises(InvalidInputError, match="own ancestor"):
        project.edit_type(first, parent=second)
    project.edit_type(second, description="Arabic")
    assert state()[0]["طلب/بطاقة <b>"] == ("Arabic", "Request(Order_CC)")
    project.edit_type(second, parent=None)
    assert state()[0]["طلب/بطاقة <b>"] == ("Arabic", None)


def test_a_merge_keeps_every_yes_and_only_the_noes_that_still_hold(corpus, state):
    a, b = create(corpus, "a", 1, 2), create(corpus, "b", 2, 3)
    create(corpus, "child", parent=b)
    corpus.label(a, reject={"utterances": [3, 4, 5]})
    corpus.label(b, reject={"utterances": [4]})
    corpus.merge_types(a, [b], name="ab")
    assert state() == (
        {"ab": ("", None), "child": ("", "ab")},
        {(1, "ab"): True, (2, "ab"): True, (3, "ab"): True, (4, "ab"): False},
    )


def test_merging_an_ancestor_into_its_descendant_makes_no_cycle(project, state):
    top = project.create_type("top").id
    middle = project.create_type("middle", parent=top).id
    project.merge_types(project.create_type("leaf", parent=middle).id, [top])
    assert state()[0] == {"middle": ("", None), "leaf": ("", "middle")}


def test_a_proposed_division_splits_a_type_that_is_really_two(corpus, state):
    both = create(corpus, "both", *range(1, 16))
    corpus.label(both, reject={"utterances": [16]})
    cards, internet = corpus.propose_split(both).parts
    assert (cards.utterances, internet.utterances) == (8, 7)
    corpus.split_type(both, {"cards": cards.families, "internet": internet.families})
    types, labels = state()
    assert list(types) == ["cards", "internet"]
    assert labels == {
        **{(id_, "cards" if id_ <= 8 else "internet"): True for id_ in range(1, 16)},
        **{(16, name): False for name in types},
    }


def test_a_split_leaves_the_rest_in_the_type_and_can_nest(corpus, state):
    corpus.split_type(create(corpus, "all", 1, 2), {"one": {"utterances": [1, 9]}}, nest=True)
    assert state() == (
        {"all": ("", None), "one": ("", "all")},
        {(1, "one"): True, (2, "all"): True},
    )


def test_deleting_a_type_reopens_its_utterances_and_lifts_its_children(project, calls_csv, state):
    project.import_files(calls_csv)
    lost = project.types()[0].id
    project.create_type("stolen", parent=lost)
    project.delete_type(lost)
    types, labels = state()
    assert types["stolen"] == ("", None)
    assert min(id_ for id_, _ in labels) == 9


def test_a_dry_run_gives_the_exact_counts_and_changes_nothing(corpus, state):
    a, b = create(corpus, "a", 1, 2), create(corpus, "b", 2, 3, 4)
    before = state()
    preview = corpus.merge_types(a, [b], dry_run=True)
    assert (state(), preview.revision, corpus.details().revision) == (before, None, 2)
    assert preview.effect == corpus.merge_types(a, [b]).effect
    assert (preview.effect.utterances, preview.effect.labels_added) == (3, 2)


def test_the_noes_of_complete_utterances_follow_a_split_but_not_a_merge(project, calls_csv):
    def rejected(type_id):
        return project.search(type=type_id, state="rejected").utterances

    project.import_files(calls_csv)
    [part] = project.split_type(1, {"part": {"utterances": [1]}}).effect.new_types
    assert rejected(part) == 20
    project.merge_types(part, [project.create_type("never judged").id])
    assert rejected(part) == 0


def test_the_parts_of_a_split_may_not_overlap(corpus):
    with pytest.raises(InvalidInputError, match="overlaps"):
        corpus.split_type(
            create(corpus, "all", 1, 2), {"a": {"utterances": [1]}, "b": {"utterances": [1, 2]}}
        )
