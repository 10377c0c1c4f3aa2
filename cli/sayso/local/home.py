"""Sayso's home: the local stack's data, and the files through which its processes meet."""

import json
import os
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from sayso_core.errors import InvalidInputError
from sayso_core.settings import settings


@dataclass(frozen=True)
class Running:
    """What a command needs in order to use the stack. It is written once the stack is ready."""

    supervisor: int
    url: str
    token: str
    database_url: str


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def open(cls) -> "Home":
        """The home that the settings name, created if need be."""
        home = cls(Path(settings().home or _default_path()).expanduser().resolve())
        try:
            # Root's unprivileged PostgreSQL must be able to pass through. No one else need.
            mode = 0o711 if os.geteuid() == 0 else 0o700
            for folder in [*reversed(home.path.parents), home.path]:
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    folder.chmod(mode)
            home.private.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InvalidInputError(
                f"Cannot use {home.path} as Sayso's home ({error.strerror}). "
                "Set SAYSO_HOME to a folder that you can write to."
            ) from error
        return home

    @property
    def private(self) -> Path:
        """Locks, secrets and the log."""
        return self.path / "run"

    @property
    def log(self) -> Path:
        return self.private / "stack.log"

    def running(self) -> Running:
        return Running(**json.loads((self.private / "stack.json").read_text()))

    def announce(self, running: Running) -> None:
        self.write("stack.json", json.dumps(asdict(running)))

    def write(self, name: str, text: str) -> None:
        """Replace a private file in one step, so that a crash cannot leave half of it."""
        draft = self.private / f"{name}.new"
        draft.write_text(text)
        draft.replace(self.private / name)


def _default_path() -> Path:
    if os.geteuid() == 0:
        # PostgreSQL refuses to run as root, and no other user can reach root's own folder.
        return (
            Path("/Library/Application Support" if sys.platform == "darwin" else "/var/lib")
            / "sayso"
        )
    from platformdirs import user_data_path

    return user_data_path("sayso")
