"""Finding a person's utterances by an imported id."""

from dataclasses import dataclass
from typing import NamedTuple

from psycopg.types.json import Jsonb

from sayso_core.database import Transaction
from sayso_core.errors import InvalidInputError
from sayso_gateway.erasure.schemas import ErasureRequest
from sayso_gateway.imports.masking import project_masker
from sayso_gateway.imports.reading import names

OUTER_SPACE = " \t\r\n\u00a0\u3000"


class Turn(NamedTuple):
    id: int
    import_id: int
    conversation_id: int | None
    is_customer: bool
    speaker: str | None
    text: str


@dataclass(frozen=True)
class Found:
    turns: list[Turn]  # in order of id
    matched: set[str]
    other_case: int

    @property
    def ids(self) -> list[int]:
        return [turn.id for turn in self.turns]


def find_person(db: Transaction, request: ErasureRequest) -> Found:
    """The rows with any of the ids, and every other turn of their conversations."""
    wanted = {each: each for each in request.ids}  # by the form in which it may be stored
    if masker := project_masker(db):
        wanted |= {masker.pseudonym(each): each for each in request.ids}
    rows = db.execute(
        """
        SELECT id, conversation_id, value
        FROM utterances, btrim(
            CASE WHEN %(by_pseudonym)s THEN split_part(external_id, '#', 1)
                ELSE columns ->> (%(columns)s::jsonb ->> import_id::text) END,
            %(space)s
        ) AS value
        WHERE project_id = %(project)s
            AND (value = ANY(%(ids)s::text[]) OR lower(value) = ANY(%(lowered)s::text[]))
        """,
        columns=Jsonb(_column_by_import(db, request.column)),
        space=OUTER_SPACE,
        by_pseudonym=bool(masker) and not request.column,
        ids=list(wanted),
        lowered=[each.lower() for each in wanted],
    ).fetchall()
    exact = [row for row in rows if row[2] in wanted]
    turns = db.all(
        Turn,
        f"""
        SELECT {", ".join(Turn._fields)} FROM utterances
        WHERE project_id = %(project)s
            AND (id = ANY(%(ids)b::int[]) OR conversation_id = ANY(%(conversations)b::int[]))
        ORDER BY id
        """,
        ids=[id_ for id_, _, _ in exact],
        conversations=list({conversation for _, conversation, _ in exact if conversation}),
    )
    spared = {id_ for id_, _, _ in rows} - {turn.id for turn in turns}
    return Found(turns, {wanted[value] for _, _, value in exact}, len(spared))


def count_turns(turns: list[Turn]) -> dict[str, int]:
    customers = sum(turn.is_customer for turn in turns)
    return {
        "utterances": customers,
        "other_turns": len(turns) - customers,
        "conversations": len({turn.conversation_id for turn in turns} - {None}),
    }


def imported_columns(db: Transaction) -> tuple[list[str], bool]:
    """The columns that an id could be in, and whether any file was given an id column."""
    files = _files(db)
    columns = {names.fold(name): name for _, _, columns in reversed(files) for name in columns}
    return sorted(columns.values(), key=names.fold), any(declared for _, declared, _ in files)


def _column_by_import(db: Transaction, column: str | None) -> dict[int, str]:
    """Files may spell a column's name differently, as options may."""
    files = _files(db)
    found = {
        import_id: name
        for import_id, declared, columns in files
        for name in columns
        if (wanted := column or declared) and names.fold(name) == names.fold(wanted)
    }
    if found or not files:
        return found
    problem = f"No file has a column {column!r}." if column else "No file has a declared id column."
    known, _ = imported_columns(db)
    if not known:
        raise InvalidInputError(f"{problem} Only text was imported, so nobody can be told apart.")
    raise InvalidInputError(f"{problem} Name the id's column, one of {names.listing(known)}.")


def _files(db: Transaction) -> list[tuple[int, str | None, list[str]]]:
    return db.execute(
        """
        SELECT id, options ->> 'id_column', layout -> 'columns' FROM imports
        WHERE project_id = %(project)s ORDER BY id
        """
    ).fetchall()
