"""The `sayso` command, the Python client and the launcher of the local stack."""
