"""The local PostgreSQL and Valkey, which listen only on sockets in a private folder."""

import os
import pwd
import shutil
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil

from sayso.local.home import Home
from sayso.local.processes import Program
from sayso_core.errors import ConflictError, InvalidInputError, UnavailableError

POSTGRES_MAJOR = "18"
PACKAGES = [f"postgresql =={POSTGRES_MAJOR}.6", "valkey-server ==9.1.0"]
OWNER_ROLE = "sayso_owner"
RESTRICTED_ROLE = "sayso"
UNPRIVILEGED_USER = "nobody"

POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "shared_buffers": "256MB",
    "temp_buffers": "64MB",
    "max_wal_size": "2GB",
    # A failed statement's details quote its rows, and logs must hold no utterances.
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


@dataclass(frozen=True)
class Stores:
    home: Home

    @property
    def prefix(self) -> Path:
        """Where the servers are installed."""
        return self.home.path / "servers"

    @property
    def data(self) -> Path:
        return self.home.path / "postgres"

    def create_database(self) -> None:
        """Make the data folder if there is none. It appears whole or not at all."""
        if self.data.exists():
            self._check_version()
            self._run("postgres", "--version")
            return
        draft = self.data.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        _private_folder(draft)
        self._run(
            "initdb",
            *["--pgdata", str(draft), "--username", OWNER_ROLE, "--auth", "trust"],
            *["--encoding", "UTF8", "--locale", "C"],
        )
        role = f"CREATE ROLE {RESTRICTED_ROLE} LOGIN"
        self._run("postgres", "--single", "-D", str(draft), "postgres", stdin=role)
        draft.rename(self.data)

    def postgres(self, sockets: Path) -> Program:
        _private_folder(sockets / "postgres")
        self._clear_stale_lock()
        options = POSTGRES_SETTINGS | {"unix_socket_directories": str(sockets / "postgres")}
        return Program(
            "postgres",
            [
                *[str(self.prefix / "bin/postgres"), "-D", str(self.data), "-p", "5432"],
                *[f"--{name}={value}" for name, value in options.items()],
            ],
            _as_database_user(),
            stop_signal=signal.SIGINT,  # the "fast" shutdown, which does not wait for clients
            stop_order=1,
        )

    def valkey(self, sockets: Path) -> Program:
        return Program(
            "valkey",
            [
                *[str(self.prefix / "bin/valkey-server"), "--port", "0", "--save", ""],
                *["--unixsocket", str(sockets / "own/valkey"), "--loglevel", "warning"],
            ],
            stop_signal=signal.SIGKILL,  # it holds nothing worth saving
            stop_order=1,
        )

    def _clear_stale_lock(self) -> None:
        """Remove a killed server's lock file.

        PostgreSQL does this itself, unless the id in it now belongs to a zombie or to a stranger.
        It still refuses to start while any old backend holds its shared memory.
        """
        lock = self.data / "postmaster.pid"
        with suppress(OSError, ValueError, psutil.Error):
            owner = psutil.Process(int(lock.read_text().partition("\n")[0]))
            if str(self.data) in owner.cmdline():
                return
        lock.unlink(missing_ok=True)

    def _check_version(self) -> None:
        found = (self.data / "PG_VERSION").read_text().strip()
        if found != POSTGRES_MAJOR:
            raise ConflictError(
                f"{self.data} holds a database of PostgreSQL {found}, and this Sayso runs "
                f"{POSTGRES_MAJOR}. Use the Sayso that made it, or another SAYSO_HOME."
            )

    def _run(self, program: str, *arguments: str, stdin: str = "") -> None:
        try:
            ran = subprocess.run(
                [self.prefix / "bin" / program, *arguments],
                input=stdin,
                capture_output=True,
                text=True,
                **_as_database_user(),
            )
        except PermissionError as error:
            raise InvalidInputError(
                f"PostgreSQL cannot be run from {self.home.path}. For root it runs as "
                f"{UNPRIVILEGED_USER!r}, who must be able to enter every folder on that path. "
                "Set SAYSO_HOME to such a folder, or leave it unset."
            ) from error
        if ran.returncode:
            raise UnavailableError(f"PostgreSQL's {program} failed: {ran.stderr.strip()}")


def database_url(sockets: Path, role: str) -> str:
    return f"postgresql://{role}@{quote(str(sockets / 'postgres'), safe='')}:5432/postgres"


def redis_url(sockets: Path) -> str:
    return f"redis+socket://{sockets / 'own/valkey'}"


def _as_database_user() -> dict[str, Any]:
    """Options for `subprocess`. PostgreSQL refuses to run as root."""
    # On macOS it also refuses to start without a valid locale.
    options: dict[str, Any] = {"cwd": "/", "env": {"LC_ALL": "C", "PATH": os.defpath}}
    if os.geteuid() == 0:
        user = pwd.getpwnam(UNPRIVILEGED_USER)
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    return options


def _private_folder(path: Path) -> None:
    path.mkdir(mode=0o700)
    options = _as_database_user()
    os.chown(path, options.get("user", -1), options.get("group", -1))
