"""The record of each erasure, which says nothing of whom it was about."""

from sayso_core.migrations.team_tables import IN_PROJECT, create_team_table

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    create_team_table(
        "erasures",
        f"""
        project_id int,
        id int,
        utterances int NOT NULL,
        other_turns int NOT NULL,
        conversations int NOT NULL,
        versions int[] NOT NULL,  -- the model versions that had learned from what it removed
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        {IN_PROJECT}
        """,
    )
