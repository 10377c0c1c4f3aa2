"""Discoveries: what a model version did not cover in some traffic, and how its types moved."""

from alembic import op

from sayso_core.migrations.team_tables import create_team_table

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create_team_table(
        "discoveries",
        """
        project_id int,
        id int,
        version int NOT NULL,
        imports int[] NOT NULL,
        earlier_imports int[] NOT NULL,
        utterances int NOT NULL,
        declined int NOT NULL,
        uncovered int NOT NULL,  -- the declined, and the others that are in a group
        earlier_utterances int NOT NULL,
        earlier_declined_share float8,  -- null without earlier traffic
        trends jsonb NOT NULL,  -- ids of types, and numbers
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        FOREIGN KEY (team_id, project_id, version) REFERENCES model_versions ON DELETE CASCADE
        """,
    )
    create_team_table(
        "discovery_groups",
        """
        project_id int,
        id int,
        discovery_id int NOT NULL,
        name text NOT NULL,  -- made of the words of its own utterances
        small_talk boolean NOT NULL,
        declined_share float8 NOT NULL,
        nearest_type_id int,
        utterance_ids int[] NOT NULL,  -- the most typical first
        example_ids int[] NOT NULL,  -- some of those
        PRIMARY KEY (team_id, project_id, id),
        FOREIGN KEY (team_id, project_id, discovery_id) REFERENCES discoveries ON DELETE CASCADE
        """,
    )
    op.execute("CREATE INDEX ON discovery_groups (discovery_id, project_id)")
