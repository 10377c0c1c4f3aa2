"""Alembic's entry point, run on the connection that `migrate` opens."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
