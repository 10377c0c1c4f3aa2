"""Teams, projects, jobs, and the records of importing, labelling, reducing and clustering.

Tables loaded in bulk have no foreign keys, whose row-by-row checks would double the time of a
load. Their secondary indexes lead with the column that they serve: if they shared the primary
key's prefix, a planner without statistics could take one for the other.
"""

from alembic import op

from sayso_core.migrations.team_tables import IN_PROJECT, create_team_table

revision = "0001"
down_revision = None


def upgrade() -> None:
    _teams_and_projects()
    _jobs_and_files()
    _corpus()
    _taxonomy()
    _reductions()
    _clusterings()


def _teams_and_projects() -> None:
    op.execute("""
        CREATE FUNCTION current_team() RETURNS int LANGUAGE sql STABLE PARALLEL SAFE
        RETURN nullif(current_setting('sayso.team', true), '')::int;

        CREATE TABLE teams (
            id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            name text NOT NULL UNIQUE
        );
        CREATE TABLE tokens (
            id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            team_id int NOT NULL REFERENCES teams,
            name text NOT NULL,
            digest bytea NOT NULL UNIQUE,
            created_at timestamptz NOT NULL DEFAULT now()
        )
    """)
    create_team_table(
        "projects",
        """
        id int GENERATED ALWAYS AS IDENTITY,
        name text NOT NULL,
        multi_label boolean NOT NULL DEFAULT false,
        revision int NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, id),
        UNIQUE (team_id, name),
        FOREIGN KEY (team_id) REFERENCES teams
        """,
    )
    create_team_table(
        "counters",
        f"""
        project_id int,
        kind text,
        last_id int NOT NULL,
        PRIMARY KEY (team_id, project_id, kind),
        {IN_PROJECT}
        """,
    )


def _jobs_and_files() -> None:
    op.execute(f"""
        CREATE TABLE jobs (
            id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            team_id int NOT NULL,
            project_id int NOT NULL,
            kind text NOT NULL,
            arguments jsonb NOT NULL,
            after bigint[] NOT NULL,
            state text NOT NULL DEFAULT 'queued'
                CHECK (state IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
            attempt int NOT NULL DEFAULT 0,  -- fences the writes of a worker that lost its lease
            losses int NOT NULL DEFAULT 0,  -- attempts whose lease ran out
            lease_until timestamptz,
            progress jsonb,
            result jsonb NOT NULL DEFAULT '{{}}',
            error text,
            error_status int,
            created_at timestamptz NOT NULL DEFAULT now(),
            started_at timestamptz,
            ended_at timestamptz,
            {IN_PROJECT}
        );
        CREATE INDEX ON jobs (state) WHERE state IN ('queued', 'running');
        CREATE INDEX ON jobs (team_id, started_at);
        CREATE INDEX ON jobs (project_id, id);

        CREATE FUNCTION announce_job_end() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM pg_notify('job_ended', NEW.id::text);
            RETURN NULL;
        END $$;
        CREATE TRIGGER announce_end AFTER UPDATE OF ended_at ON jobs
            FOR EACH ROW EXECUTE FUNCTION announce_job_end()
    """)
    create_team_table(
        "files",
        f"""
        project_id int,
        id int,
        name text NOT NULL,
        size bigint NOT NULL,
        digest bytea NOT NULL,
        expires_at timestamptz,
        PRIMARY KEY (team_id, project_id, id),
        {IN_PROJECT}
        """,
    )
    create_team_table(
        "file_chunks",
        """
        project_id int,
        file_id int,
        position int,
        data bytea NOT NULL,
        PRIMARY KEY (team_id, project_id, file_id, position),
        FOREIGN KEY (team_id, project_id, file_id) REFERENCES files ON DELETE CASCADE
        """,
    )
    op.execute("ALTER TABLE file_chunks ALTER data SET STORAGE EXTERNAL")


def _corpus() -> None:
    create_team_table(
        "imports",
        f"""
        project_id int,
        id int,
        name text NOT NULL,
        digest bytea NOT NULL,
        options jsonb NOT NULL,
        layout jsonb NOT NULL,
        rows int NOT NULL,
        other_turns int NOT NULL,
        conversations int NOT NULL,
        skipped jsonb NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        {IN_PROJECT}
        """,
    )
    create_team_table(
        "utterances",
        """
        project_id int,
        id int,
        import_id int NOT NULL,
        source_row int NOT NULL,
        conversation_id int,
        position int,
        is_customer boolean NOT NULL,
        speaker text,
        external_id text,
        label_cell text,  -- as last imported, so that the same cell again changes nothing
        text text NOT NULL,
        columns jsonb NOT NULL,
        PRIMARY KEY (team_id, project_id, id)
        """,
    )
    create_team_table(
        "rule_sets",
        f"""
        project_id int,
        version int,
        digest text NOT NULL,
        language text NOT NULL,
        edited boolean NOT NULL,  -- false for a language's built-in rules
        rules json NOT NULL,
        author text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, version),
        {IN_PROJECT}
        """,
    )


def _taxonomy() -> None:
    """Types and labels are never updated in place: a change retires rows and adds others.

    A row holds from revision `added_in` until `removed_in`. `origin` is the change that first
    stated it, which differs from `added_in` when an undo has brought it back.
    """
    create_team_table(
        "changes",
        f"""
        project_id int,
        revision int,
        kind text NOT NULL,
        summary text NOT NULL,
        author text NOT NULL,
        effect jsonb NOT NULL,
        type_ids int[] NOT NULL,  -- the types that it edited or labelled
        undoes int,
        undone_by int,
        request_key text,  -- the caller's Idempotency-Key
        request_digest bytea,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, revision),
        UNIQUE (request_key, project_id, team_id),
        {IN_PROJECT}
        """,
    )
    create_team_table(
        "types",
        f"""
        project_id int,
        id int,
        name text NOT NULL,
        description text NOT NULL DEFAULT '',
        parent_id int,
        since int NOT NULL,
        origin int NOT NULL,
        added_in int,
        removed_in int,
        PRIMARY KEY (team_id, project_id, id, added_in),
        {IN_PROJECT}
        """,
    )
    create_team_table(
        "labels",
        """
        project_id int,
        utterance_id int,
        type_id int,  -- 0 stands for every type without a label: the utterance is complete
        origin int NOT NULL,
        added_in int,
        removed_in int,
        verdict boolean NOT NULL,
        source text NOT NULL,
        PRIMARY KEY (team_id, project_id, utterance_id, type_id, added_in)
        """,
    )
    op.execute("CREATE INDEX ON labels (type_id, project_id, team_id)")


def _reductions() -> None:
    create_team_table(
        "reductions",
        """
        project_id int,
        id int,
        rule_version int NOT NULL,
        encoder text NOT NULL,
        last_utterance_id int NOT NULL DEFAULT 0,
        utterances int NOT NULL DEFAULT 0,
        distinct_texts int NOT NULL DEFAULT 0,
        after_normalization int NOT NULL DEFAULT 0,
        after_entities int NOT NULL DEFAULT 0,
        families int NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        FOREIGN KEY (team_id, project_id, rule_version) REFERENCES rule_sets ON DELETE CASCADE
        """,
    )
    create_team_table(
        "families",
        """
        project_id int,
        id int,
        reduction_id int NOT NULL,
        key bigint NOT NULL,
        vector_key bigint NOT NULL,
        size int NOT NULL,
        representative_id int NOT NULL,
        text text NOT NULL,
        terms text NOT NULL,  -- joined by spaces
        PRIMARY KEY (team_id, project_id, id)
        """,
    )
    create_team_table(
        "members",
        """
        project_id int,
        reduction_id int,
        utterance_id int,
        family_id int NOT NULL,
        conversation_id int,
        text_key bigint NOT NULL,
        normalized_key bigint NOT NULL,
        generalized_key bigint NOT NULL,
        PRIMARY KEY (team_id, project_id, reduction_id, utterance_id)
        """,
    )
    create_team_table(
        "vector_chunks",
        f"""
        project_id int,
        id int,
        encoder text NOT NULL,
        keys bytea NOT NULL,  -- little-endian int64 hashes of the encoded texts
        vectors bytea NOT NULL,  -- little-endian float16, a row for each key
        PRIMARY KEY (team_id, project_id, id),
        {IN_PROJECT}
        """,
    )
    op.execute("""
        CREATE INDEX ON families (key);
        CREATE INDEX ON members (family_id, project_id, team_id);
        ALTER TABLE vector_chunks
            ALTER keys SET STORAGE EXTERNAL, ALTER vectors SET STORAGE EXTERNAL
    """)


def _clusterings() -> None:
    create_team_table(
        "trees",
        """
        project_id int,
        id int,
        reduction_id int NOT NULL,
        last_utterance_id int NOT NULL,
        settings jsonb NOT NULL,
        file_id int NOT NULL,
        PRIMARY KEY (team_id, project_id, id),
        FOREIGN KEY (team_id, project_id, reduction_id) REFERENCES reductions ON DELETE CASCADE,
        FOREIGN KEY (team_id, project_id, file_id) REFERENCES files ON DELETE CASCADE
        """,
    )
    create_team_table(
        "clusterings",
        """
        project_id int,
        id int,
        tree_id int NOT NULL,
        job_id bigint NOT NULL,  -- the latest request for this cut; the highest is current
        settings jsonb NOT NULL,
        reduction jsonb NOT NULL,  -- its counts at the time, since appending raises them
        conversations int NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (team_id, project_id, id),
        FOREIGN KEY (team_id, project_id, tree_id) REFERENCES trees ON DELETE CASCADE
        """,
    )
    create_team_table(
        "clusters",
        """
        project_id int,
        id int,
        clustering_id int NOT NULL,
        name text NOT NULL,
        other boolean NOT NULL,
        small_talk boolean NOT NULL,
        utterances int NOT NULL,
        conversations int NOT NULL,
        families int NOT NULL,
        family_ids int[] NOT NULL,  -- the most typical first
        example_ids int[] NOT NULL,
        PRIMARY KEY (team_id, project_id, id),
        FOREIGN KEY (team_id, project_id, clustering_id) REFERENCES clusterings ON DELETE CASCADE
        """,
    )
    op.execute("CREATE INDEX ON clusters (clustering_id, project_id)")
