"""Which imports a look for new intents takes as the new traffic, and which as the earlier."""

from collections.abc import Collection
from typing import NamedTuple

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError
from sayso_core.models.schemas import Version


class Periods(NamedTuple):
    imports: list[int]
    earlier_imports: list[int]


class _Look(NamedTuple):
    version: int
    imports: list[int]


def choose_periods(
    db: Transaction, version: Version, imports: Collection[int], earlier: Collection[int]
) -> Periods:
    """Check the imports that were named, and fill in a period for which none was.

    The earlier traffic runs up to the new, from the start of the last period before it that was
    looked at, or else from the start of the project.
    """
    require_imports(db, {*imports, *earlier})
    rows, looks = _rows_by_import(db), _looks(db)
    new = sorted(set(imports)) or waiting_imports(db, version)
    if not new:
        since = "the last look" if looks else f"version {version.version} was trained"
        raise ConflictError(
            f"No traffic has been appended since {since}. Append a file, or name the imports to "
            "look at."
        )
    if not any(rows[id_] for id_ in new):
        raise ConflictError("Those files added no utterance of a customer, so nothing is new.")
    if both := set(new) & set(earlier):
        raise InvalidInputError(f"Import {min(both)} cannot be both new and earlier traffic.")
    start = max((look.imports[0] for look in looks if look.imports[-1] < new[0]), default=0)
    before = [id_ for id_, added in rows.items() if added and start <= id_ < new[0]]
    return Periods(new, sorted(set(earlier)) or before)


def waiting_imports(db: Transaction, version: Version) -> list[int]:
    """The new traffic, if none is named: the first of these that is not empty.

    1. What was appended after both the training and the last look.
    2. What was appended after the last look, though a version has been trained since.
    3. The traffic of the last look, if another version made that one.
    """
    looks = _looks(db)
    looked_at = max((look.imports[-1] for look in looks), default=0)
    unseen = [id_ for id_, added in _rows_by_import(db).items() if added and id_ > looked_at]
    trained_on = db.value(
        """
        SELECT import_id FROM utterances WHERE project_id = %(project)s AND id <= %(last)s
        ORDER BY id DESC LIMIT 1
        """,
        last=version.last_utterance_id,
    )
    appended = [id_ for id_ in unseen if id_ > (trained_on or 0)]
    if appended or not looks:
        return appended
    return unseen or (looks[-1].imports if looks[-1].version != version.version else [])


def require_imports(db: Transaction, ids: Collection[int]) -> None:
    if unknown := set(ids) - _rows_by_import(db).keys():
        raise NotFoundError(f"The project has no import {min(unknown)}.")


def _rows_by_import(db: Transaction) -> dict[int, int]:
    rows = db.execute("SELECT id, rows FROM imports WHERE project_id = %(project)s ORDER BY id")
    return dict(rows.fetchall())


def _looks(db: Transaction) -> list[_Look]:
    return db.all(
        _Look, "SELECT version, imports FROM discoveries WHERE project_id = %(project)s ORDER BY id"
    )
