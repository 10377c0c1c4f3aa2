#!/usr/bin/env bash
# Replaces Sayso's whole database with FILE, or changes nothing. docs/backup.md has examples.
set -euo pipefail
file=${1:?"usage: restore.sh FILE [a command that runs PostgreSQL's programs]"}
shift

statements() {
    cat <<'SQL'
SET client_min_messages = error;
BEGIN;
DO $$ BEGIN
    -- Ids will be used again, and a running role would answer for them from its cache.
    IF EXISTS (SELECT FROM pg_stat_activity WHERE usename = 'sayso' AND datname = 'sayso') THEN
        RAISE 'Sayso is still connected to the database. Stop every role, and try again.';
    END IF;
END $$;
DROP OWNED BY sayso_owner;
SQL
    "$@" pg_restore --file - <"$file"
    # Only a dump that was read to its end, and is one of Sayso, gets as far as COMMIT.
    echo "SELECT 'public.utterances'::regclass; COMMIT;"
    echo 'SET client_min_messages = error; ANALYZE;'
}

statements "$@" | "$@" psql --username sayso_owner --dbname sayso --no-psqlrc --quiet \
    --output /dev/null --set ON_ERROR_STOP=on --set VERBOSITY=terse
