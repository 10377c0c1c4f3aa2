"""Roles, invitations, single sign-on, each team's limits, and the audit log.

A session or token of a user has no role of its own: it takes the membership's, and ends with it.
"""

from alembic import op

revision = "0005"
down_revision = "0004"

OF_MEMBER = "FOREIGN KEY (user_id, team_id) REFERENCES memberships ON DELETE CASCADE"


def upgrade() -> None:
    _members()
    _tokens()
    _limits()
    _audit_log()


def _members() -> None:
    # Until now every user could do everything, so they all become admins.
    op.execute(f"""
        ALTER TABLE memberships ADD role text NOT NULL DEFAULT 'admin';
        ALTER TABLE memberships ALTER role DROP DEFAULT;
        CREATE INDEX ON memberships (team_id);
        ALTER TABLE users ALTER password_hash DROP NOT NULL,
            ADD issuer text, ADD subject text, ADD UNIQUE (issuer, subject);
        ALTER TABLE sessions ADD role text, ADD {OF_MEMBER};
        UPDATE sessions SET role = 'admin' WHERE user_id IS NULL;
        ALTER TABLE sign_in_attempts ADD address text NOT NULL DEFAULT '';
        CREATE INDEX ON sign_in_attempts (address);
        CREATE TABLE invitations (
            id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            team_id int NOT NULL REFERENCES teams,
            name text NOT NULL,
            role text NOT NULL,
            digest bytea NOT NULL UNIQUE,
            author text NOT NULL,
            expires_at timestamptz NOT NULL,
            UNIQUE (name, team_id)
        )
    """)


def _tokens() -> None:
    op.execute(f"""
        ALTER TABLE tokens ADD role text, ADD user_id int, ADD {OF_MEMBER},
            ADD project int, ADD FOREIGN KEY (team_id, project) REFERENCES projects
                ON DELETE CASCADE,
            ADD author text NOT NULL DEFAULT 'operator',
            ADD expires_at timestamptz,
            ADD used_at timestamptz;
        UPDATE tokens SET role = CASE WHEN predict_only THEN 'predictor' ELSE 'admin' END;
        ALTER TABLE tokens DROP predict_only, ADD CHECK ((role IS NULL) <> (user_id IS NULL))
    """)


def _limits() -> None:
    op.execute("""
        ALTER TABLE teams ADD max_utterances bigint NOT NULL DEFAULT 10000000,
            ADD max_running_jobs int NOT NULL DEFAULT 8,
            ADD max_requests_a_minute int NOT NULL DEFAULT 60000;
        CREATE TABLE request_counts (
            team_id int PRIMARY KEY REFERENCES teams,
            minute bigint NOT NULL,  -- since 1970
            granted int NOT NULL
        )
    """)


def _audit_log() -> None:
    """With no policy for UPDATE or DELETE, Sayso's own role can only add to it."""
    op.execute("""
        CREATE TABLE audit_log (
            team_id int NOT NULL DEFAULT current_team() REFERENCES teams,
            id bigint GENERATED ALWAYS AS IDENTITY,
            at timestamptz NOT NULL DEFAULT now(),
            actor text NOT NULL,
            token int,
            action text NOT NULL,
            project int,  -- no key, since an entry outlives its project
            detail text NOT NULL,
            refused boolean NOT NULL,
            PRIMARY KEY (team_id, id)
        );
        ALTER TABLE audit_log ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY read_own ON audit_log FOR SELECT USING (team_id = (SELECT current_team()));
        CREATE POLICY add_own ON audit_log FOR INSERT WITH CHECK (team_id = current_team())
    """)
