import pytest

from sayso_clusterer.corpus import Corpus
from sayso_core.forgetting import forget


@pytest.fixture
def loaded(monkeypatch):
    """How many families each load of a corpus in this process has held."""
    counts, load = [], Corpus.load

    def counting(*arguments):
        counts.append(len((corpus := load(*arguments)).families.ids))
        return corpus

    monkeypatch.setattr(Corpus, "load", counting)
    return counts


def shown(project):
    return [
        (each.model_dump(exclude={"id"}), list(project.families(each.id)))
        for each in project.clusters()
    ]


def test_a_worker_loads_only_what_is_new_and_cuts_as_a_cold_one_does(
    project, calls_csv, write_csv, mine, loaded
):
    project.import_files(calls_csv)
    families = project.reduction().families
    mine()
    mine(clusters=2)
    project.import_files(write_csv(["text"], [["I lost my card"], ["my debit card is missing"]]))
    mine(threshold=0.5)
    warm = shown(project)
    assert loaded == [families, 1]

    forget(project.id)
    mine(threshold=0.500001)

    assert loaded[2:] == [families + 1]
    assert shown(project) == warm


def test_a_worker_that_has_not_yet_heard_of_an_erasure_uses_nothing_from_before_it(
    project, calls_csv, write_csv, mine, loaded
):
    project.import_files(write_csv(["text", "caller"], [["my parrot ate the router", "7"]]))
    project.import_files(calls_csv)
    mine()
    project.erase("7", column="caller")

    assert mine(clusters=2)

    assert loaded == [project.reduction().families + 1, project.reduction().families]
    assert sum(each.utterances for each in project.clusters()) == project.reduction().utterances
