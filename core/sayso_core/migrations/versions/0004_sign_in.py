"""Users, their teams and their sessions. Like tokens, they are outside row-level security."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE users (
            id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            name text NOT NULL UNIQUE,
            password_hash text NOT NULL,
            created_at timestamptz NOT NULL DEFAULT now()
        );
        CREATE TABLE memberships (
            user_id int REFERENCES users ON DELETE CASCADE,
            team_id int REFERENCES teams,
            PRIMARY KEY (user_id, team_id)
        );
        CREATE TABLE sessions (
            digest bytea PRIMARY KEY,
            team_id int NOT NULL REFERENCES teams,
            user_id int REFERENCES users ON DELETE CASCADE,  -- null for the local user
            name text NOT NULL,
            is_link boolean NOT NULL,  -- it opens sessions, and is not one itself
            expires_at timestamptz NOT NULL
        );
        CREATE TABLE sign_in_attempts (
            name_digest bytea NOT NULL,
            made_at timestamptz NOT NULL DEFAULT now()
        );
        CREATE INDEX ON sign_in_attempts (name_digest)
    """)
