"""The `sayso` command, the Python client and the launcher of the local stack."""

from typing import TYPE_CHECKING

from sayso_core.errors import SaysoError

if TYPE_CHECKING:
    from sayso.client import Client, connect

__all__ = ["Client", "SaysoError", "connect"]


def __getattr__(name: str) -> object:
    """Import the client on first use: `sayso --help` and the servers have no need of it."""
    if name in __all__:
        import sayso.client

        return getattr(sayso.client, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
