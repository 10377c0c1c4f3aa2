from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE tokens ADD role text NOT NULL DEFAULT 'admin';
        UPDATE tokens SET role = 'predictor' WHERE predict_only;
        ALTER TABLE tokens DROP predict_only;
        ALTER TABLE sessions ADD role text NOT NULL DEFAULT 'admin';
        ALTER TABLE teams ADD max_utterances bigint NOT NULL DEFAULT 10000000,
            ADD max_running_jobs int NOT NULL DEFAULT 8
    """)
