"""What a draft or a published version holds. Utterances are ids, so erasing one erases it here."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_gateway.guides.schemas import Evidence, GuideVersion

DRAFT = 0

Role = Literal[
    "typical", "varied", "case", "near_miss", "word", "rival_word", "example", "rival_example"
]

VERSIONS = """
    SELECT version, revision, title, introduction, multi_label, note, author, created_at
    FROM guides WHERE project_id = %(project)s
"""
OF_TYPES = """
    WHERE project_id = %(project)s AND version = %(version)s
        AND (%(types)b::int[] IS NULL OR type_id = ANY(%(types)b::int[])) ORDER BY position
"""


class Quote(NamedTuple):
    """An utterance, or one word of it, in the entry of a type or its contrast with a rival."""

    type: int
    role: Role
    utterance: int
    rival: int | None = None
    start: int | None = None
    stop: int | None = None
    note: str = ""
    types: tuple[int, ...] = ()


class Rival(NamedTuple):
    type: int
    evidence: Evidence
    advice: str = ""


class Section(NamedTuple):
    """A type's entry, without its quotes."""

    name: str
    description: str
    parent: int | None
    guidance: str
    share: float | None
    rivals: list[Rival]


@dataclass(frozen=True)
class Content:
    head: GuideVersion
    sections: dict[int, Section]  # in reading order
    quotes: list[Quote]


def find_head(db: Transaction, version: int) -> GuideVersion | None:
    return db.first(GuideVersion, f"{VERSIONS} AND version = %(version)s", version=version)


def versions(db: Transaction, before: int, limit: int) -> list[GuideVersion]:
    """Published versions, the newest first."""
    return db.all(
        GuideVersion,
        f"""
        {VERSIONS} AND version > 0 AND (%(before)s = 0 OR version < %(before)s)
        ORDER BY version DESC LIMIT %(limit)s
        """,
        before=before,
        limit=limit,
    )


def latest(db: Transaction) -> GuideVersion | None:
    return next(iter(versions(db, 0, 1)), None)


def published(db: Transaction, version: int | None) -> GuideVersion:
    """That version, or the latest."""
    if head := find_head(db, version) if version else latest(db):
        return head
    raise NotFoundError(
        f"The guide has no version {version}." if version else "No guide has been published yet."
    )


def type_names(db: Transaction, version: int, types: list[int] | None = None) -> dict[int, str]:
    """Of all the version's types, or of those among `types`."""
    query = f"SELECT type_id, name FROM guide_entries {OF_TYPES}"
    return dict(db.execute(query, version=version, types=types).fetchall())


def load(db: Transaction, head: GuideVersion, types: list[int] | None = None) -> Content:
    """All of a stored guide, or what it has on some types."""
    values = {"version": head.version, "types": types}
    sections = {
        type_id: Section(*fields)._replace(
            rivals=[Rival(id_, Evidence(**counts), advice) for id_, counts, advice in fields[-1]]
        )
        for type_id, *fields in db.execute(
            "SELECT type_id, name, description, parent_id, guidance, share, rivals"
            f" FROM guide_entries {OF_TYPES}",
            **values,
        )
    }
    quotes = db.execute(
        "SELECT type_id, role, utterance_id, rival_id, start, stop, note, types"
        f" FROM guide_quotes {OF_TYPES}",
        **values,
    )
    return Content(head, sections, [Quote._make((*row[:-1], tuple(row[-1]))) for row in quotes])


def discard_draft(db: Transaction) -> None:
    for table in ("guides", "guide_entries", "guide_quotes"):
        db.execute(
            f"DELETE FROM {table} WHERE project_id = %(project)s AND version = %(draft)s",
            draft=DRAFT,
        )


def save(db: Transaction, content: Content) -> None:
    db.execute(
        """
        INSERT INTO guides (
            project_id, version, revision, title, introduction, multi_label, note, author,
            created_at
        ) VALUES (
            %(project)s, %(version)s, %(revision)s, %(title)s, %(introduction)s, %(multi_label)s,
            %(note)s, %(author)s, %(created_at)s
        )
        """,
        **dict(content.head),
    )
    db.insert_many(
        "guide_entries",
        {"version": content.head.version},
        {
            "position": "int4",
            "type_id": "int4",
            "name": "text",
            "description": "text",
            "parent_id": "int4",
            "guidance": "text",
            "share": "float8",
            "rivals": "jsonb",
        },
        ((place, id_, *section) for place, (id_, section) in enumerate(content.sections.items())),
    )
    db.insert_many(
        "guide_quotes",
        {"version": content.head.version},
        {
            "position": "int4",
            "type_id": "int4",
            "role": "text",
            "utterance_id": "int4",
            "rival_id": "int4",
            "start": "int4",
            "stop": "int4",
            "note": "text",
            "types": "_int4",
        },
        (
            (place, *quote[:-1], f"{{{','.join(map(str, quote.types))}}}")
            for place, quote in enumerate(content.quotes)
        ),
    )
