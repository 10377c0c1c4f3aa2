#!/usr/bin/env bash
# Writes Sayso's whole database, as it is at one moment, to FILE. docs/backup.md has examples.
set -euo pipefail
file=${1:?"usage: backup.sh FILE [a command that runs PostgreSQL's programs]"}
shift

# It holds every team's utterances, unmasked, and mktemp lets no one else read it.
draft=$(mktemp "$file.XXXXXX")
trap 'rm -f "$draft"' EXIT
"$@" pg_dump --username sayso_backup --dbname sayso --format custom --compress zstd \
    </dev/null >"$draft"
# A stream through `exec` can be cut short without an error, so read it all back.
"$@" pg_restore --file /dev/null <"$draft"
mv "$draft" "$file"
