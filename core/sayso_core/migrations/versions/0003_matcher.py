"""What the robust matcher learns from and obeys: annotations and metarules."""

from sayso_core.migrations.team_tables import IN_PROJECT, create_team_table

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    create_team_table(
        "annotations",
        """
        project_id int,
        utterance_id int,
        origin int NOT NULL,  -- these three as for labels
        added_in int,
        removed_in int,
        dependent boolean,
        spans jsonb,  -- [start, end, role] each; null if not annotated
        PRIMARY KEY (team_id, project_id, utterance_id, added_in)
        """,
    )
    create_team_table(
        "metarules",
        f"""
        project_id int,
        version int,
        rules jsonb NOT NULL,
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, version),
        {IN_PROJECT}
        """,
    )
