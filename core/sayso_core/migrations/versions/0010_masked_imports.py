"""Projects that mask personal details at import, and keep no upload once it has been read."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE projects ADD mask_imports boolean NOT NULL DEFAULT false,
            ADD pseudonym_key uuid NOT NULL DEFAULT gen_random_uuid()
    """)
    # A trigger, because a job also ends where none of its own code runs: when it is cancelled in
    # the queue, or given up on by the sweep, which acts for no team.
    op.execute("""
        CREATE FUNCTION uploads_of(arguments jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
        RETURN coalesce(arguments #> '{request,uploads}', jsonb_build_array(arguments -> 'upload'));

        CREATE FUNCTION drop_unmasked_uploads() RETURNS trigger LANGUAGE plpgsql AS $$
        DECLARE
            acting_for text := current_setting('sayso.team', true);
        BEGIN
            PERFORM set_config('sayso.team', NEW.team_id::text, true);
            IF (SELECT mask_imports FROM projects WHERE id = NEW.project_id) THEN
                -- By digest, to take along the copies that were sent for a preview.
                DELETE FROM files
                WHERE project_id = NEW.project_id AND expires_at IS NOT NULL
                    AND digest IN (
                        SELECT digest FROM files
                        WHERE project_id = NEW.project_id
                            AND uploads_of(NEW.arguments) @> to_jsonb(id)
                    )
                    AND NOT EXISTS (
                        SELECT FROM jobs
                        WHERE project_id = NEW.project_id AND ended_at IS NULL
                            AND uploads_of(arguments) @> to_jsonb(files.id)
                    );
            END IF;
            PERFORM set_config('sayso.team', coalesce(acting_for, ''), true);
            RETURN NULL;
        END $$;
        CREATE TRIGGER drop_unmasked_uploads AFTER UPDATE OF ended_at ON jobs FOR EACH ROW
            WHEN (NEW.kind IN ('import', 'predict', 'read-labelled-file'))
            EXECUTE FUNCTION drop_unmasked_uploads()
    """)
