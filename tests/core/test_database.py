from itertools import product

import psycopg
import pytest

from sayso_core import migrations
from sayso_core.database import NO_TEAM, Scope, look_up, refuse_privileged_role, transaction
from sayso_core.errors import ConflictError, InvalidInputError, UnavailableError
from sayso_core.records.columns import integer_columns
from sayso_core.settings import configure
from sayso_gateway.access.tokens import caller_of
from sayso_gateway.annotations.records import annotated_utterances
from sayso_reducer.store import wordings

OUTSIDE_ROW_SECURITY = {
    "alembic_version",
    "jobs",
    "teams",
    "tokens",
    "users",
    "memberships",
    "sessions",
    "sign_in_attempts",
    "invitations",
    "request_counts",
}


@pytest.fixture
def owner_url(stack):
    url = stack.database_url.replace("//sayso@", "//sayso_owner@")
    configure(owner_database_url=url)
    yield url
    configure(owner_database_url="")


def test_every_table_of_team_data_forces_row_security(stack):
    with transaction(NO_TEAM) as db:
        unguarded = db.execute("""
            SELECT relname::text FROM pg_class
            WHERE relkind IN ('r', 'v', 'm', 'p') AND relnamespace = 'public'::regnamespace
                AND NOT (relrowsecurity AND relforcerowsecurity)
        """).fetchall()
    assert {name for (name,) in unguarded} == OUTSIDE_ROW_SECURITY


def test_a_team_neither_sees_nor_changes_the_rows_of_another(project, scope, calls_csv, new_token):
    project.import_files(calls_csv)
    stranger = Scope(caller_of(new_token()).team, project.id)
    with transaction(stranger) as db:
        assert db.value("SELECT count(*) FROM utterances") == 0
        assert db.execute("DELETE FROM utterances").rowcount == 0
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            db.execute("INSERT INTO projects (team_id, name) VALUES (%(t)s, 'x')", t=scope.team)
    with transaction(scope) as db:
        assert db.value("SELECT count(*) FROM utterances") == 21


def test_a_look_up_sees_its_own_team_whichever_came_before(project, scope, new_token):
    stranger = Scope(caller_of(new_token()).team, project.id)
    query = "SELECT name FROM projects WHERE id = %(project)s"
    for _ in range(20):  # on every connection, and long enough for a generic plan
        assert look_up(scope, dict, query) == {"name": "calls"}
        assert look_up(stranger, dict, query) is None


def test_a_look_up_that_fails_says_why_and_spoils_no_other(stack):
    query = "SELECT 6 / %(by)s::int AS share"
    with pytest.raises(InvalidInputError):
        look_up(NO_TEAM, dict, query, by=0)
    assert [look_up(NO_TEAM, dict, query, by=2) for _ in range(10)] == [{"share": 3}] * 10


def first(scope, kind, query):
    with transaction(scope) as db:
        return db.first(kind, query)


@pytest.mark.parametrize("ask", [first, look_up])
def test_connections_that_broke_while_idle_fail_no_query(stack, ask):
    query = "SELECT pg_backend_pid() AS backend"
    broken = {ask(NO_TEAM, dict, query)["backend"] for _ in range(10)}
    with psycopg.connect(stack.database_url) as connection:
        for backend in broken:
            connection.execute("SELECT pg_terminate_backend(%s, 5000)", [backend])
    assert ask(NO_TEAM, dict, query)["backend"] not in broken


def test_a_connection_without_a_team_sees_nothing(stack, project):
    with psycopg.connect(stack.database_url) as connection:
        assert connection.execute("SELECT count(*) FROM projects").fetchone() == (0,)


def test_a_role_that_bypasses_row_security_is_refused(owner_url):
    with pytest.raises(InvalidInputError, match="bypasses row-level security"):
        refuse_privileged_role(owner_url)


def test_ids_count_from_one_for_each_kind(scope):
    with transaction(scope) as db:
        assert db.allocate_ids("apple", 3) == range(1, 4)
        assert db.allocate_ids("apple", 0) == range(4, 4)
        assert db.allocate_ids("apple") == range(4, 5)
        assert db.allocate_ids("pear") == range(1, 2)


def test_integer_columns_keep_rows_together_and_may_be_empty(stack):
    with transaction(NO_TEAM) as db:
        columns = integer_columns(db, ["n", "-70000 * n"], "generate_series(1, 3) n")
        assert columns.tolist() == [[1, 2, 3], [-70000, -140000, -210000]]
        assert integer_columns(db, ["n", "n"], "generate_series(1, 0) n").shape == (2, 0)


def test_migrating_again_keeps_the_data(owner_url, client, project):
    migrations.migrate()
    assert [found.name for found in client.projects()] == ["calls"]


def test_a_database_from_a_newer_release_is_left_alone(owner_url):
    with psycopg.connect(owner_url, autocommit=True) as owner:
        owner.execute("UPDATE alembic_version SET version_num = '9999'")
        try:
            with pytest.raises(ConflictError, match="newer Sayso"):
                migrations.migrate()
            for ask, query in product([first, look_up], ["SELECT 1 AS n", "SELECT since_dropped"]):
                with pytest.raises(UnavailableError, match="being upgraded"):
                    ask(NO_TEAM, dict, query)
        finally:
            owner.execute(
                "UPDATE alembic_version SET version_num = %s", migrations.revisions()[-1:]
            )


def test_a_project_that_the_statistics_lack_is_read_in_linear_time(
    owner_url, client, project, scope, write_csv
):
    rows = 600
    file = write_csv(["text"], [[f"where is order {n // 2}"] for n in range(rows)])
    client.create_project("earlier").import_files(file)
    with psycopg.connect(owner_url, autocommit=True) as owner:
        owner.execute("ANALYZE utterances, members, annotations")
    project.import_files(file)
    for utterance in range(1, 41):
        project.annotate(utterance, dependent=True)

    read = "SELECT sum(idx_tup_fetch) FROM pg_stat_xact_user_tables"
    with transaction(scope) as db:
        db.execute("SET LOCAL enable_seqscan = off")  # or other tests' rows would count
        before = db.value(read)
        assert len(wordings(db, 1)) == rows // 2
        assert len(annotated_utterances(db, 0, 100, every=False, containing="")) == 40
        assert db.value(read) - before < 3 * rows
