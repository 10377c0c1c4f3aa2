"""The pieces of a running job that idle workers may take."""

from alembic import op

from sayso_core.migrations.team_tables import create_team_table

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    create_team_table(
        "shards",
        """
        project_id int,
        job_id bigint,
        attempt int,
        work text,
        position int,
        is_taken boolean NOT NULL DEFAULT false,
        input bytea NOT NULL,
        output bytea,
        PRIMARY KEY (team_id, project_id, job_id, attempt, work, position)
        """,
    )
    # The job can do without them, so they need not survive a crash.
    op.execute("""
        ALTER TABLE shards SET UNLOGGED;
        ALTER TABLE shards ALTER input SET STORAGE EXTERNAL, ALTER output SET STORAGE EXTERNAL
    """)
