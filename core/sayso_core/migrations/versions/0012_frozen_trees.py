"""How many families a tree was built on, now that more can be placed beside it."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE trees ADD built_on int NOT NULL DEFAULT 0;
        UPDATE trees SET built_on = (reduction ->> 'families')::int FROM clusterings
        WHERE (clusterings.project_id, tree_id) = (trees.project_id, trees.id);
        UPDATE clusterings SET settings = settings || '{"rebuild": false}'
    """)
