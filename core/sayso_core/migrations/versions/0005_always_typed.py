"""Whether a multi-label version always names a type."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("ALTER TABLE model_versions ADD always_typed boolean NOT NULL DEFAULT true")
