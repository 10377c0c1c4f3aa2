"""What every table of a team's data has in common."""

from alembic import op

IN_PROJECT = "FOREIGN KEY (team_id, project_id) REFERENCES projects ON DELETE CASCADE"


def create_team_table(name: str, definition: str) -> None:
    """Create a table with a `team_id` column, whose rows only that team can see or write."""
    op.execute(f"CREATE TABLE {name} (team_id int NOT NULL DEFAULT current_team(), {definition})")
    op.execute(f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY own_team ON {name} USING (team_id = (SELECT current_team()))")
