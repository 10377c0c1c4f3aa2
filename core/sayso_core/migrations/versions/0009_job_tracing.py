"""The request that caused each job, and an index for the metric of recent failures."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE jobs ADD request_id text;
        CREATE INDEX ON jobs (ended_at) WHERE state = 'failed'
    """)
