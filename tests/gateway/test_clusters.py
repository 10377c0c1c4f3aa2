import pytest

from sayso_core.database import transaction
from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError


@pytest.fixture
def project(project, calls_csv):
    project.import_files(calls_csv)
    return project


def test_reasons_are_found_and_small_talk_is_marked(project):
    project.cluster()
    assert [(c.utterances, c.small_talk) for c in project.clusters()] == [
        (8, False),
        (7, False),
        (6, True),
    ]
    purity = project.purity()
    assert (purity.utterances, purity.types, purity.acp, purity.atp) == (21, 3, 1, 1)


def test_labels_do_not_influence_the_clusters(client, project, write_csv):
    unlabelled = client.create_project("unlabelled")
    unlabelled.import_files(write_csv(["text"], [[u.text] for u in project.utterances()]))
    assert project.cluster().settings == unlabelled.cluster().settings
    assert project.clusters() == unlabelled.clusters()
    assert unlabelled.purity().acp is None


def test_purity_leaves_out_utterances_with_several_labels(project, write_csv):
    project.import_files(write_csv(["text", "label"], [("I lost my card", "thanks|lost_card")]))
    project.cluster()
    assert (project.purity().utterances, project.purity().acp) == (21, 1)


@pytest.mark.parametrize("method", ["semantic", "lexical"])
def test_another_granularity_is_a_cut_of_the_kept_tree(http, project, method):
    def cut(**settings):
        job = http.post(
            f"/v1/projects/{project.id}/clusterings", json={"method": method} | settings
        )
        assert job.status_code == 202
        ended = http.get(f"/v1/jobs/{job.json()['id']}?wait=30").json()
        return ended["result"]["tree_reused"], sum(not c.other for c in project.clusters())

    assert cut(clusters=2, min_size=2) == (False, 2)
    assert cut(clusters=3, min_size=2) == (True, 3)


def test_small_clusters_go_to_other(project):
    project.cluster(min_size=7)
    assert [(c.name, c.utterances) for c in project.clusters() if c.other] == [("other", 6)]


def test_the_small_talk_mark_is_reversible_and_outlives_a_repeated_request(project):
    first = project.cluster()
    thanks = project.clusters()[2]
    assert not project.mark_small_talk(thanks.id, False).small_talk
    project.cluster(clusters=2)
    assert project.cluster().id == project.clustering().id == first.id
    assert not project.clusters()[2].small_talk
    assert project.mark_small_talk(thanks.id) == thanks


def test_only_the_last_two_trees_are_kept_and_ids_are_not_reused(project, scope):
    oldest = project.cluster()
    oldest_ids = {cluster.id for cluster in project.clusters()}
    project.cluster(method="lexical")
    project.cluster(method="lexical", ngrams=2, weighting="tfidf")
    assert not oldest_ids & {cluster.id for cluster in project.clusters()}
    with pytest.raises(NotFoundError, match="no longer"):
        project.clusters(oldest)
    with transaction(scope) as db:
        assert db.value("SELECT count(*) FROM files WHERE expires_at IS NULL") == 2


def test_settings_that_contradict_each_other_are_refused(project):
    with pytest.raises(InvalidInputError, match="either clusters or threshold"):
        project.cluster(clusters=3, threshold=0.5)
    with pytest.raises(ConflictError, match="not been clustered"):
        project.clusters()


@pytest.mark.parametrize("method", ["semantic", "lexical"])
@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([], []),
        (["I lost my card"], [(1, True)]),
        (["I lost my card"] * 50, [(50, False)]),
        (["?"] * 6, [(6, False)]),
    ],
    ids=["empty", "one row", "all identical", "no words"],
)
def test_degenerate_corpora_are_mined(client, write_csv, tmp_path, method, texts, expected):
    project = client.create_project("degenerate")
    project.import_files(write_csv(["text"], [[text] for text in texts]))
    project.cluster(method=method)
    assert [(cluster.utterances, cluster.other) for cluster in project.clusters()] == expected
    utterances, *_ = project.save_results(tmp_path / "out")
    assert len(utterances.read_text().splitlines()) == 1 + len(texts)


def test_a_clusters_labels_are_counted_as_it_stood_whatever_came_later(project, write_csv):
    project.cluster()
    assert [each.labelled for each in project.cluster_labels()] == [8, 7, 6]
    for each in project.types():
        project.delete_type(each.id)
    assert project.cluster_labels() == []
    project.import_files(write_csv(["text"], [["I lost my card"]]))
    rules = project.rules().rules
    project.set_rules(rules.model_copy(update={"fillers": (*rules.fillers, "zig")}))
    project.create_type("rare", accept={"utterances": [1]})
    common = project.create_type("common", accept={"utterances": [1, 2, 3, 22]})
    [labels] = project.cluster_labels()
    assert (labels.cluster, labels.labelled, labels.type) == (
        project.clusters()[0].id,
        3,
        common.id,
    )
