"""Storing and reading model versions, which never change."""

from typing import Literal

from psycopg.types.json import Jsonb

from sayso_core.arrays import Arrays, load_arrays, save_arrays
from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_core.models.schemas import Version

ROW_KEYS = "row_keys"
"""Among a model's arrays: the first utterance of each of its training rows."""
MASKED = "masked"
"""Among a model's arrays if it learned from masked text, so that it must be asked in the same."""

VERSIONS = f"""
    SELECT {", ".join(Version.model_fields)} FROM model_versions WHERE project_id = %(project)s
"""


def find_version(db: Transaction, version: int) -> Version:
    if found := db.first(Version, f"{VERSIONS} AND version = %(version)s", version=version):
        return found
    raise NotFoundError(f"The project has no model version {version}.")


def add_version(db: Transaction, version: Version, model: Arrays, held_out: Arrays) -> None:
    fields = version.model_dump() | {
        "model_file": save_arrays(db, "model.npz", model),
        "held_out_file": save_arrays(db, "held_out.npz", held_out),
    }
    db.execute(
        f"""
        INSERT INTO model_versions (project_id, {", ".join(fields)})
        VALUES (%(project)s, {", ".join(f"%({name})s" for name in fields)})
        """,
        **fields | {name: Jsonb(fields[name]) for name in ("settings", "types")},
    )


def version_arrays(
    db: Transaction, version: int, part: Literal["model", "held_out"], *names: str
) -> Arrays:
    file_id = db.value(
        f"""
        SELECT {part}_file FROM model_versions
        WHERE project_id = %(project)s AND version = %(version)s
        """,
        version=version,
    )
    return load_arrays(db, file_id, *names)
