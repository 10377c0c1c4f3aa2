"""The `SAYSO_*` environment variables. docs/settings.md describes each one."""

import os
from dataclasses import dataclass, fields
from functools import cache

from sayso_core.errors import InvalidInputError

LOOPBACK = ("127.0.0.1", "::1", "localhost")
"""The hosts by which a URL names this machine."""


@dataclass(frozen=True)
class Settings:
    """Each field is read from the variable of its name; an empty string means not set."""

    url: str = ""
    token: str = ""
    home: str = ""
    database_url: str = ""
    owner_database_url: str = ""
    redis_url: str = ""
    service_token: str = ""
    reducer_address: str = ""
    clusterer_address: str = ""
    feedback_address: str = ""
    metric_address: str = ""
    sct_address: str = ""
    encoder_dir: str = ""
    encoders: str = "sentence-transformers/*"
    metrics_address: str = ""
    log_format: str = "json"
    log_level: str = "info"
    tls_dir: str = ""
    public_url: str = ""
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = ""
    threads: int = 0
    worker_slots: int = 2
    cache_megabytes: int = 2048
    database_connections: int = 10
    drain_seconds: int = 20

    def require(self, field: str) -> str:
        """The value of a setting that has no default."""
        if value := getattr(self, field):
            return str(value)
        raise InvalidInputError(f"{variable(field)} is not set, and this command needs it.")


def variable(field: str) -> str:
    """The name of the environment variable behind a field."""
    return f"SAYSO_{field.upper()}"


def configure(**values: str) -> None:
    """Change settings, for this process and for those that it starts."""
    os.environ.update({variable(field): value for field, value in values.items()})
    settings.cache_clear()


@cache
def settings() -> Settings:
    """This process's settings, read once."""
    values = {}
    for field in fields(Settings):
        name = variable(field.name)
        if text := os.environ.get(name):
            if field.type is int and not (text.isdecimal() and int(text) > 0):
                raise InvalidInputError(f"{name} must be a whole number above 0, not {text!r}.")
            values[field.name] = int(text) if field.type is int else text
    return Settings(**values)  # type: ignore[arg-type]
