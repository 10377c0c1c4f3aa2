"""Model versions, their evaluations and promotions, audit samples, and tokens that only predict."""

from alembic import op

from sayso_core.migrations.team_tables import IN_PROJECT, create_team_table

revision = "0002"
down_revision = "0001"

OF_VERSION = (
    "FOREIGN KEY (team_id, project_id, version) REFERENCES model_versions ON DELETE CASCADE"
)


def upgrade() -> None:
    op.execute("ALTER TABLE tokens ADD predict_only boolean NOT NULL DEFAULT false")
    _versions()
    _evaluations()
    create_team_table(
        "audits",
        f"""
        project_id int,
        id int,
        utterance_ids int[] NOT NULL,  -- in the random order in which they are shown
        population int NOT NULL,
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        {IN_PROJECT}
        """,
    )


def _versions() -> None:
    create_team_table(
        "model_versions",
        """
        project_id int,
        version int,
        settings jsonb NOT NULL,
        rule_version int NOT NULL,
        encoder text NOT NULL,
        -- These three fix the labels that it learned from.
        label_revision int NOT NULL,
        last_utterance_id int NOT NULL,
        last_audit_id int NOT NULL,
        multi_label boolean NOT NULL,
        types jsonb NOT NULL,  -- id and name, in the order of the model's columns
        utterances int NOT NULL,
        threshold float8 NOT NULL,
        decision_threshold float8,
        always_typed boolean NOT NULL,
        model_file int NOT NULL,
        held_out_file int NOT NULL,
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, version),
        FOREIGN KEY (team_id, project_id, rule_version) REFERENCES rule_sets ON DELETE CASCADE
        """,
    )
    create_team_table(
        "promotions",
        f"""
        project_id int,
        id int,
        version int NOT NULL,
        earlier int[] NOT NULL,  -- the versions that rollbacks return to, the next one last
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        {OF_VERSION}
        """,
    )


def _evaluations() -> None:
    create_team_table(
        "evaluations",
        f"""
        project_id int,
        id int,
        version int NOT NULL,
        file_name text,  -- null for the held-out scores of its own labels
        file_digest bytea,
        report jsonb NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        {OF_VERSION}
        """,
    )
    create_team_table(
        "test_rows",
        """
        project_id int,
        evaluation_id int,
        position int,  -- from 1, worst first
        key int NOT NULL,  -- an utterance's id, or a place in the file
        text text,  -- only for a file
        count int NOT NULL,
        truth jsonb NOT NULL,
        predicted jsonb NOT NULL,
        correct boolean NOT NULL,
        truth_probability float4,
        rival int,
        rival_probability float4,
        -- Set if the label is probably wrong.
        suspect_rank int,
        suspect jsonb,
        PRIMARY KEY (team_id, project_id, evaluation_id, position)
        """,
    )
