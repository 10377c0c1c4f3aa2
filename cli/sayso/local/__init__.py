"""The local stack: the deployed code, with its own PostgreSQL and Valkey, on one machine."""
