"""The archives that wait to be downloaded, and whether a project can take one."""

from sayso_core import files
from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.project_tables import TABLES
from sayso_gateway.archives.schemas import SUFFIX

FILE_NAME = f"project{SUFFIX}"
# What a new project has, or gets from the upload of an archive.
REPLACED = ("counters", "files", "file_chunks", "rule_sets")


def find_archive(db: Transaction, archive: int) -> files.StoredFile:
    file = files.find(db, archive)
    if file.name != FILE_NAME:
        raise NotFoundError(f"The project has no archive {archive}.")
    return file


def drop_archives(db: Transaction) -> None:
    """Those that were made here, and those that were uploaded to be restored."""
    db.execute(
        """
        DELETE FROM files
        WHERE project_id = %(project)s AND expires_at IS NOT NULL AND name LIKE %(pattern)s
        """,
        pattern=f"%{SUFFIX}",
    )


def is_empty(db: Transaction) -> bool:
    """Nobody has done anything in the project that a restoration would overwrite."""
    work = [f"{t.name} WHERE project_id = %(project)s" for t in TABLES if t.name not in REPLACED]
    work.append("rule_sets WHERE project_id = %(project)s AND edited")
    return not db.value("SELECT " + " OR ".join(f"EXISTS (SELECT FROM {rows})" for rows in work))


def require_empty(db: Transaction) -> None:
    if not is_empty(db):
        raise ConflictError("The project is not empty. Restore the archive into a new one.")
