import pytest

from sayso_core.database import transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.project_tables import TABLES


def test_names_are_unique_within_a_team(client, project):
    with pytest.raises(ConflictError, match="calls"):
        client.create_project(" calls ")
    assert client.project("calls", create=True).id == project.id


def test_an_unknown_name_is_not_created_by_looking(client):
    with pytest.raises(NotFoundError, match="nothing"):
        client.project("nothing")


def test_pages_cover_a_list_once(client, http):
    names = [client.create_project(f"project {number}").name for number in range(5)]
    pages = [http.get("/v1/projects?limit=2").json()]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(http.get("/v1/projects", params={"limit": 2, "cursor": cursor}).json())
    assert [[item["name"] for item in page["items"]] for page in pages] == [
        names[:2],
        names[2:4],
        names[4:],
    ]


def test_deleting_a_project_leaves_no_row_of_it_and_spares_the_others(
    client, project, scope, calls_csv
):
    spared = client.create_project("spared")
    for each in (project, spared):
        each.import_files(calls_csv)
        each.cluster()
    project.delete()
    with transaction(scope) as db:
        for table in ["jobs", *(table.name for table in TABLES)]:
            assert not db.value(f"SELECT count(*) FROM {table} WHERE project_id = %(project)s")
    assert sum(cluster.utterances for cluster in spared.clusters()) == 21
