"""Reading discoveries, with their groups and trends."""

from datetime import datetime
from typing import NamedTuple

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.models.versions import find_version
from sayso_core.records.labels import heirs_of_merged, live_types
from sayso_core.records.utterances import texts_of
from sayso_gateway.discovery.schemas import Discovery, Example, Group, Trend
from sayso_gateway.families.records import UTTERANCES
from sayso_gateway.families.schemas import Family, Utterance

UNNAMED = "Unnamed group"  # an erasure takes a group's name away

_FILES = """(
    SELECT coalesce(json_agg(json_build_object('id', id, 'name', name) ORDER BY id), '[]')
    FROM imports WHERE project_id = %(project)s AND id = ANY(look.{0})
) AS {0}"""
DISCOVERIES = f"""
    SELECT id, version, utterances, declined, uncovered, earlier_utterances, earlier_declined_share,
        author, created_at, {_FILES.format("imports")}, {_FILES.format("earlier_imports")}, totals.*
    FROM discoveries look, LATERAL (
        SELECT count(*) FILTER (WHERE NOT small_talk) AS groups,
            coalesce(sum(cardinality(utterance_ids)) FILTER (WHERE NOT small_talk), 0) AS grouped,
            coalesce(sum(cardinality(utterance_ids)) FILTER (WHERE small_talk), 0) AS small_talk
        FROM discovery_groups WHERE project_id = %(project)s AND discovery_id = look.id
    ) totals
    WHERE project_id = %(project)s
"""
_IN_ORDER = """
    discovery_groups own, unnest(utterance_ids) WITH ORDINALITY AS listed (utterance, place)
"""


class PastDiscovery(NamedTuple):
    id: int
    version: int
    created_at: datetime


def past_discoveries(db: Transaction) -> list[PastDiscovery]:
    """Newest first."""
    return db.all(
        PastDiscovery,
        """
        SELECT id, version, created_at FROM discoveries
        WHERE project_id = %(project)s ORDER BY id DESC
        """,
    )


def discovery_view(db: Transaction, discovery_id: int | None) -> Discovery:
    """A discovery, or the newest."""
    if discovery_id is None:
        if latest := db.first(Discovery, f"{DISCOVERIES} ORDER BY id DESC LIMIT 1"):
            return latest
        raise ConflictError("Nobody has looked for new intents in the project yet.")
    if found := db.first(Discovery, f"{DISCOVERIES} AND id = %(id)s", id=discovery_id):
        return found
    raise NotFoundError(f"The project has no discovery {discovery_id}, or no longer has it.")


def group_views(
    db: Transaction, discovery: Discovery, *, after: int, limit: int, small_talk: bool | None
) -> list[Group]:
    """In order of id, which is largest first. What a group has become is read from its labels."""
    rows = db.all(
        dict,
        """
        SELECT id, coalesce(nullif(name, ''), %(unnamed)s) AS name, small_talk, declined_share,
            nearest_type_id, example_ids, cardinality(utterance_ids) AS utterances, typed.*
        FROM (
            SELECT * FROM discovery_groups
            WHERE project_id = %(project)s AND discovery_id = %(discovery)s AND id > %(after)s
                AND small_talk = coalesce(%(small_talk)s, small_talk)
            ORDER BY id LIMIT %(limit)s
        ) own, LATERAL (
            SELECT count(DISTINCT utterance) AS labelled,
                mode() WITHIN GROUP (ORDER BY type_id) AS type
            FROM unnest(own.utterance_ids) utterance, LATERAL (
                SELECT type_id FROM labels
                WHERE project_id = %(project)s AND utterance_id = utterance AND verdict
                    AND removed_in IS NULL
                OFFSET 0  -- keeps it a look-up by key
            ) yeses
        ) typed
        ORDER BY id
        """,
        unnamed=UNNAMED,
        discovery=discovery.id,
        after=after,
        limit=limit,
        small_talk=small_talk,
    )
    texts = texts_of(db, [id_ for row in rows for id_ in row["example_ids"]])
    present = {id_: id_ for id_ in live_types(db)}
    present |= {gone: heir for gone, heir in heirs_of_merged(db).items() if heir in present}
    return [
        Group(
            **row,
            discovery=discovery.id,
            share=row["utterances"] / discovery.utterances,
            nearest_type=present.get(row["nearest_type_id"]),
            examples=[Example(utterance=id_, text=texts[id_]) for id_ in row["example_ids"]],
        )
        for row in rows
    ]


def group_view(db: Transaction, group_id: int) -> Group:
    discovery = discovery_view(db, discovery_of(db, group_id))
    return group_views(db, discovery, after=group_id - 1, limit=1, small_talk=None)[0]


def discovery_of(db: Transaction, group_id: int) -> int:
    discovery: int | None = db.value(
        "SELECT discovery_id FROM discovery_groups WHERE project_id = %(project)s AND id = %(id)s",
        id=group_id,
    )
    if discovery is None:
        raise NotFoundError(f"The project has no group {group_id}, or no longer has it.")
    return discovery


def group_utterances(db: Transaction, group_id: int, skip: int, limit: int) -> list[Utterance]:
    ids = db.value(
        f"""
        SELECT ARRAY(
            SELECT utterance FROM {_IN_ORDER} WHERE project_id = %(project)s AND id = %(id)s
            ORDER BY place LIMIT %(limit)s OFFSET %(skip)s
        )
        """,
        id=group_id,
        limit=limit,
        skip=skip,
    )
    found = db.all(Utterance, f"{UTTERANCES} AND id = ANY(%(ids)b::int[])", ids=ids)
    by_id = {utterance.id: utterance for utterance in found}
    return [by_id[id_] for id_ in ids]


def group_families(
    db: Transaction, group_id: int, reduction_id: int, skip: int, limit: int
) -> list[Family]:
    """The present families of a group's utterances. Texts and counts are those within the group."""
    rows = db.execute(
        f"""
        SELECT family_id, (array_agg(utterance ORDER BY place))[1], count(*)
        FROM {_IN_ORDER}, LATERAL (
            SELECT family_id FROM members
            WHERE project_id = %(project)s AND reduction_id = %(reduction)s
                AND utterance_id = utterance
            OFFSET 0  -- keeps it a look-up by key
        ) member
        WHERE own.project_id = %(project)s AND own.id = %(id)s
        GROUP BY family_id ORDER BY min(place) LIMIT %(limit)s OFFSET %(skip)s
        """,
        id=group_id,
        reduction=reduction_id,
        limit=limit,
        skip=skip,
    ).fetchall()
    texts = texts_of(db, [first for _, first, _ in rows])
    return [Family(family=family, text=texts[first], count=count) for family, first, count in rows]


def trend_views(db: Transaction, discovery: Discovery) -> list[Trend]:
    names = {each.id: each.name for each in find_version(db, discovery.version).types}
    names |= {id_: state.name for id_, state in live_types(db).items()}
    stored = db.value(
        "SELECT trends FROM discoveries WHERE project_id = %(project)s AND id = %(id)s",
        id=discovery.id,
    )
    trends = [Trend(**each, name=names[each["type"]]) for each in stored]
    return sorted(trends, key=lambda t: (not t.change, -abs(t.share - (t.earlier_share or 0))))
