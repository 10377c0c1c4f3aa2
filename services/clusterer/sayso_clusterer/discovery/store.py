"""Writing discoveries and their groups."""

from dataclasses import asdict, dataclass
from typing import Literal

from psycopg.types.json import Json, Jsonb

from sayso_core.database import Transaction

KEPT_DISCOVERIES = 52  # a year of weeks


@dataclass(frozen=True)
class Group:
    name: str
    small_talk: bool
    declined_share: float
    nearest_type_id: int | None
    utterance_ids: list[int]  # the most typical first, and clones together
    example_ids: list[int]


@dataclass(frozen=True)
class Trend:
    type: int
    utterances: int
    in_groups: int
    share: float
    earlier_share: float | None
    change: Literal["rose", "fell"] | None


@dataclass(frozen=True)
class Discovery:
    version: int
    imports: list[int]
    earlier_imports: list[int]
    author: str
    utterances: int
    declined: int
    uncovered: int
    earlier_utterances: int
    earlier_declined_share: float | None
    trends: list[Trend]


def add_discovery(db: Transaction, discovery: Discovery, groups: list[Group]) -> int:
    """Groups get their ids in the order given. The oldest discoveries make way."""
    discovery_id, fields = db.allocate_ids("discovery")[0], asdict(discovery)
    db.execute(
        f"""
        INSERT INTO discoveries (project_id, id, {", ".join(fields)})
        VALUES (%(project)s, %(id)s, {", ".join(f"%({name})s" for name in fields)})
        """,
        id=discovery_id,
        **fields | {"trends": Jsonb(fields["trends"])},
    )
    ids = db.allocate_ids("group", len(groups))
    db.execute(
        """
        INSERT INTO discovery_groups (
            project_id, id, discovery_id, name, small_talk, declined_share, nearest_type_id,
            utterance_ids, example_ids
        )
        SELECT %(project)s, id, %(discovery)s, name, small_talk, declined_share, nearest_type_id,
            utterance_ids, example_ids
        FROM json_populate_recordset(NULL::discovery_groups, %(rows)s)
        """,
        discovery=discovery_id,
        rows=Json([{"id": id_, **vars(group)} for id_, group in zip(ids, groups, strict=True)]),
    )
    db.execute(
        "DELETE FROM discoveries WHERE project_id = %(project)s AND id <= %(old)s",
        old=discovery_id - KEPT_DISCOVERIES,
    )
    return discovery_id
