"""The labelling guide, and the labellers' batches.

No table holds an utterance's text. Whatever concerns one utterance is a row with its
`utterance_id`, so deleting those rows erases it.
"""

from alembic import op

from sayso_core.migrations.team_tables import IN_PROJECT, create_team_table

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _guides()
    _guide_edits()
    _batches()


def _guides() -> None:
    create_team_table(
        "guides",
        f"""
        project_id int,
        version int,  -- 0 is the latest draft; the others are published, and never change
        revision int NOT NULL,  -- of the types and labels that it describes
        title text NOT NULL,
        introduction text NOT NULL,
        multi_label boolean NOT NULL,
        note text NOT NULL,
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, version),
        {IN_PROJECT}
        """,
    )
    create_team_table(
        "guide_entries",
        """
        project_id int,
        version int,
        type_id int,
        position int NOT NULL,
        name text NOT NULL,
        description text NOT NULL,
        parent_id int,
        guidance text NOT NULL,
        share float8,
        rivals jsonb NOT NULL,  -- the types that it is confused with: ids, counts and advice
        PRIMARY KEY (team_id, project_id, version, type_id)
        """,
    )
    create_team_table(
        "guide_quotes",
        """
        project_id int,
        version int,
        type_id int,  -- 0 for a case that is of no type
        position int,
        role text NOT NULL,
        utterance_id int NOT NULL,
        types int[] NOT NULL,  -- those of the utterance
        rival_id int,
        start int,  -- with `stop`, the offsets of a word, if only that is quoted
        stop int,
        note text NOT NULL,
        PRIMARY KEY (team_id, project_id, version, type_id, position)
        """,
    )


def _guide_edits() -> None:
    create_team_table(
        "guide_notes",
        f"""
        project_id int,
        type_id int,  -- 0 for the introduction
        rival_id int,  -- 0 unless it is about a pair of types
        id int NOT NULL,  -- new with each edit
        text text NOT NULL,
        hidden boolean NOT NULL,
        replaces int[] NOT NULL,  -- the notes of merged types that its author had in view
        author text NOT NULL,
        PRIMARY KEY (team_id, project_id, type_id, rival_id),
        {IN_PROJECT}
        """,
    )
    create_team_table(
        "guide_choices",
        f"""
        project_id int,
        utterance_id int,
        shown boolean NOT NULL,
        note text NOT NULL,
        near_miss_of int[] NOT NULL,
        settled_in int,  -- the change that made it a case; while that is undone, it is none
        author text NOT NULL,
        PRIMARY KEY (team_id, project_id, utterance_id),
        {IN_PROJECT}
        """,
    )


def _batches() -> None:
    """An item has as many seats as answers were planned, and the keys allow no more."""
    create_team_table(
        "batches",
        f"""
        project_id int,
        id int,
        name text NOT NULL,
        state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'paused', 'closed')),
        overlap int NOT NULL,
        overlap_share float8 NOT NULL,
        clones boolean NOT NULL,
        mask boolean NOT NULL,
        lease_seconds int NOT NULL,
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        {IN_PROJECT}
        """,
    )
    create_team_table(
        "seats",
        """
        project_id int,
        utterance_id int,
        number int,
        batch_id int NOT NULL,
        position int NOT NULL,  -- of the item in its batch
        labeller text,
        lease_until timestamptz,
        answered_at timestamptz,
        types int[],  -- null in the answer of a labeller who is unsure
        guide_version int,
        request_keys text[] NOT NULL DEFAULT '{}',  -- of the answer and its corrections
        settled_in int[] NOT NULL DEFAULT '{}',  -- revisions, which may since have been undone
        PRIMARY KEY (team_id, project_id, utterance_id, number),
        UNIQUE (utterance_id, labeller, project_id, team_id)
        """,
    )
    op.execute("""
        CREATE INDEX ON seats (batch_id, project_id);
        CREATE INDEX seats_free ON seats (batch_id, project_id, position, number)
            WHERE labeller IS NULL;
        CREATE INDEX seats_held ON seats (project_id)
            WHERE labeller IS NOT NULL AND answered_at IS NULL;
        CREATE INDEX seats_taken ON seats (labeller, project_id, batch_id, position)
            WHERE labeller IS NOT NULL
    """)
