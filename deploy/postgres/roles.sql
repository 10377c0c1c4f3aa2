-- Sayso's database and its three roles. Run it once, with psql, as an administrator.
\set ON_ERROR_STOP on
\getenv owner_password OWNER_PASSWORD
\getenv database_password DATABASE_PASSWORD
\getenv backup_password BACKUP_PASSWORD

BEGIN;
-- Owns the tables. Only migrating and restoring use it.
CREATE ROLE sayso_owner LOGIN PASSWORD :'owner_password';
-- What Sayso runs as. `sayso migrate` lets it read and write rows, and no more.
CREATE ROLE sayso LOGIN PASSWORD :'database_password';
-- Row-level security binds even the owner, so a dump needs a role that sees every team's rows.
CREATE ROLE sayso_backup LOGIN BYPASSRLS PASSWORD :'backup_password' IN ROLE pg_read_all_data;
-- A managed server's administrator is no superuser, and can give a database only to its own roles.
GRANT sayso_owner TO CURRENT_USER;
COMMIT;

CREATE DATABASE sayso OWNER sayso_owner TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C';
REVOKE ALL ON DATABASE sayso FROM PUBLIC;
GRANT CONNECT, TEMPORARY ON DATABASE sayso TO sayso;
GRANT CONNECT ON DATABASE sayso TO sayso_backup;
