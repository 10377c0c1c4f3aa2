"""The record of each imported file."""

from psycopg.types.json import Jsonb

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError
from sayso_core.files import StoredFile
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.schemas import Import

IMPORTS = """
    SELECT id, name, layout, rows, other_turns, conversations, skipped, created_at
    FROM imports WHERE project_id = %(project)s
"""


def all_imports(db: Transaction) -> list[Import]:
    return db.all(Import, f"{IMPORTS} ORDER BY id")


def earlier_import(
    db: Transaction, file: StoredFile, options: ImportOptions, sheet: str | None
) -> Import | None:
    """The import of the same bytes, if any. It is an error to ask for them to be read otherwise."""
    row = db.execute(
        """
        SELECT id, options, layout FROM imports
        WHERE project_id = %(project)s AND digest = %(digest)s
            AND layout ->> 'sheet' IS NOT DISTINCT FROM %(sheet)s
        """,
        digest=file.digest,
        sheet=sheet,
    ).fetchone()
    if row is None:
        return None
    import_id, *used = row
    for option, value in options.model_dump(mode="json", exclude_defaults=True).items():
        if all(str(each.get(option)).casefold() != str(value).casefold() for each in used):
            raise ConflictError(
                f"The project already holds this file, read without --{option.replace('_', '-')} "
                f"{value}. To read it that way, import it into a new project."
            )
    return db.first(Import, f"{IMPORTS} AND id = %(id)s", id=import_id)


def add_import(db: Transaction, record: Import, file: StoredFile, options: ImportOptions) -> None:
    db.execute(
        """
        INSERT INTO imports (
            project_id, id, name, digest, options, layout, rows, other_turns, conversations,
            skipped, created_at
        ) VALUES (
            %(project)s, %(id)s, %(name)s, %(digest)s, %(options)s, %(layout)s, %(rows)s,
            %(other_turns)s, %(conversations)s, %(skipped)s, %(created_at)s
        )
        """,
        **record.model_dump(exclude={"layout", "skipped"}),
        digest=file.digest,
        options=Jsonb(options.model_dump(mode="json")),
        layout=Jsonb(record.layout.model_dump()),
        skipped=Jsonb(record.skipped),
    )
