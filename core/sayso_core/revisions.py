"""The revisions of the database's schema that this release knows."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("migrations")


@cache
def revisions() -> tuple[str, ...]:
    """Oldest first. A migration's file name starts with its own."""
    return tuple(sorted(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py")))
