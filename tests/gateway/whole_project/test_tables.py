"""Archives and erasure know of every table, column and cache."""

import re
from pathlib import Path

from sayso_core.database import NO_TEAM, transaction
from sayso_core.project_tables import PROJECT_COLUMNS, TABLES
from sayso_gateway.archives.format import ProjectRow
from sayso_gateway.erasure.steps import STEPS

ROOT = Path(__file__).parents[3]
# They belong to the deployment, and hold nothing that a customer said.
NOT_OF_A_PROJECT = {
    *("alembic_version", "teams", "users", "memberships", "sessions", "invitations", "tokens"),
    *("sign_in_attempts", "request_counts", "audit_log"),
}
# Jobs are not archived. Erasure clears the first four.
JOB_COLUMNS = (
    "arguments progress result error id kind after state attempt losses lease_until error_status"
    " created_at started_at ended_at request_id"
)
# Nor are their shards, which erasure deletes.
SHARD_COLUMNS = "job_id attempt work position is_taken input output"


def test_every_table_and_column_is_listed(stack):
    """If this fails after a migration, see `project_tables.py` and `archives/upgrades.py`."""
    with transaction(NO_TEAM) as db:
        rows = db.execute(
            """
            SELECT table_name::text, array_agg(column_name::text) FROM information_schema.columns
            WHERE table_schema = 'public' GROUP BY table_name
            """
        )
        found = {table: sorted(columns) for table, columns in rows if table not in NOT_OF_A_PROJECT}
    listed = {table.name: table.columns for table in TABLES}
    listed |= {"jobs": JOB_COLUMNS.split(), "shards": SHARD_COLUMNS.split()}
    listed = {name: sorted(["team_id", "project_id", *each]) for name, each in listed.items()}
    listed["projects"] = sorted(["team_id", "id", "name", "created_at", *PROJECT_COLUMNS])
    assert found == listed
    assert set(ProjectRow.model_fields) == {"name", *PROJECT_COLUMNS}


def test_erasure_has_a_step_for_all_that_is_derived_from_utterances():
    mended = {table for tables in STEPS.values() for table in tables.split()}
    assert mended == {table.name for table in TABLES if table.derived}


def test_the_project_that_these_tests_use_has_rows_in_every_table(worked, scope):
    with transaction(scope) as db:
        empty = [t.name for t in TABLES if not db.value(f"SELECT count(*) FROM {t.name}")]
    assert empty == []


def test_no_cache_is_out_of_an_erasures_reach():
    """Use `forgetful` or `BoundedCache`, unless the cache is like one of these."""
    exempt = {
        "core/sayso_core/forgetting.py",
        "gateway/sayso_gateway/imports/masking.py",  # it ends with its job
        "services/feedback/sayso_feedback/corpus.py",  # it is part of a value in a BoundedCache
        "services/reducer/sayso_reducer/defaults.py",  # the built-in rules
        "services/reducer/sayso_reducer/loaded.py",  # public models
    }
    caching = {
        str(path.relative_to(ROOT))
        for package in ("core", "gateway", "services")
        for path in (ROOT / package).rglob("*.py")
        if re.search(r"\blru_cache\(", path.read_text())
    }
    assert caching - exempt == set()
