"""Writing reductions."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import NamedTuple

from psycopg.types.json import Jsonb

from sayso_core.database import Transaction
from sayso_core.hashing import key_of
from sayso_core.records.reductions import Reduction
from sayso_reducer.grouping import Grouping, StageKeys, count_new

KEPT_REDUCTIONS = 2


class Utterance(NamedTuple):
    id: int
    conversation_id: int | None
    text: str


def unreduced_utterances(db: Transaction, after_id: int) -> list[Utterance]:
    rows = db.execute(
        """
        SELECT id, conversation_id, text FROM utterances
        WHERE project_id = %(project)s AND id > %(after)s AND is_customer ORDER BY id
        """,
        after=after_id,
    )
    return [Utterance(*row) for row in rows]


def wordings(db: Transaction, reduction_id: int) -> list[tuple[str, int, int]]:
    """Each distinct text of a reduction, with its number of utterances and its family."""
    return db.execute(
        """
        SELECT (SELECT text FROM utterances WHERE project_id = %(project)s AND id = first),
            count, family_id
        FROM (
            SELECT min(utterance_id) AS first, count(*), family_id FROM members
            WHERE project_id = %(project)s AND reduction_id = %(reduction)s
            GROUP BY family_id, text_key
        ) wordings
        """,
        reduction=reduction_id,
    ).fetchall()


def existing_families(db: Transaction, reduction_id: int, keys: Collection[int]) -> dict[int, int]:
    """The ids of the families that the reduction already has among `keys`, by key."""
    rows = db.execute(
        """
        SELECT key, id FROM families
        WHERE project_id = %(project)s AND reduction_id = %(reduction)s AND key = ANY(%(keys)b)
        """,
        reduction=reduction_id,
        keys=list(keys),
    )
    return dict(rows.fetchall())


def append(
    db: Transaction,
    reduction: Reduction,
    utterances: list[Utterance],
    grouping: Grouping,
    existing: dict[int, int],
) -> None:
    """Add utterances to a new or stored reduction, at a cost that does not depend on its size."""
    texts, normalized, generalized, families = count_new(grouping.keys, _held_keys(db, existing))
    family_ids = existing | _add_families(db, reduction.id, utterances, grouping, existing)
    db.execute(
        """
        UPDATE families SET size = size + (%(added)s::jsonb ->> id::text)::int
        WHERE project_id = %(project)s AND id = ANY(%(ids)b)
        """,
        ids=list(existing.values()),
        added=Jsonb({existing[key]: grouping.families[key].size for key in existing}),
    )
    _add_members(db, reduction.id, utterances, grouping, family_ids)
    extended = replace(
        reduction,
        last_utterance_id=utterances[-1].id if utterances else reduction.last_utterance_id,
        utterances=reduction.utterances + len(utterances),
        distinct_texts=reduction.distinct_texts + texts,
        after_normalization=reduction.after_normalization + normalized,
        after_entities=reduction.after_entities + generalized,
        families=reduction.families + families,
    )
    db.execute(
        """
        INSERT INTO reductions (project_id, id, rule_version, encoder)
        VALUES (%(project)s, %(id)s, %(rule_version)s, %(encoder)s) ON CONFLICT DO NOTHING
        """,
        **asdict(extended),
    )
    db.execute(
        """
        UPDATE reductions
        SET last_utterance_id = %(last_utterance_id)s, utterances = %(utterances)s,
            distinct_texts = %(distinct_texts)s, after_normalization = %(after_normalization)s,
            after_entities = %(after_entities)s, families = %(families)s
        WHERE project_id = %(project)s AND id = %(id)s
        """,
        **asdict(extended),
    )


def prune(db: Transaction) -> None:
    """Delete the reductions older than the previous one, unless a tree is built on them."""
    pruned = db.execute(
        """
        DELETE FROM reductions
        WHERE project_id = %(project)s
            AND id NOT IN (
                SELECT id FROM reductions WHERE project_id = %(project)s
                ORDER BY id DESC LIMIT %(kept)s
            )
            AND id NOT IN (SELECT reduction_id FROM trees WHERE project_id = %(project)s)
        RETURNING id
        """,
        kept=KEPT_REDUCTIONS,
    ).fetchall()
    for (reduction_id,) in pruned:
        for table in ("members", "families"):
            db.execute(
                f"DELETE FROM {table} WHERE project_id = %(project)s AND reduction_id = %(id)s",
                id=reduction_id,
            )


def _held_keys(db: Transaction, existing: dict[int, int]) -> list[StageKeys]:
    """The keys of the texts that these families hold. No other family can share one."""
    family_keys = {family_id: key for key, family_id in existing.items()}
    rows = db.execute(
        """
        SELECT DISTINCT text_key, normalized_key, generalized_key, family_id FROM members
        WHERE project_id = %(project)s AND family_id = ANY(%(ids)b::int[])
        """,
        ids=list(family_keys),
    )
    return [StageKeys._make([*keys, family_keys[family_id]]) for *keys, family_id in rows]


def _add_families(
    db: Transaction,
    reduction_id: int,
    utterances: list[Utterance],
    grouping: Grouping,
    existing: dict[int, int],
) -> dict[int, int]:
    """Insert the new families, numbered in order of first appearance. Returns ids by key."""
    first_use: dict[str, int] = {}
    for utterance in utterances:
        first_use.setdefault(utterance.text, utterance.id)
    appearing = dict.fromkeys(grouping.keys[text].family for text in first_use)
    new = {key: grouping.families[key] for key in appearing if key not in existing}
    ids = dict(zip(new, db.allocate_ids("family", len(new)), strict=True))
    db.insert_many(
        "families",
        {"reduction_id": reduction_id},
        {
            "id": "int4",
            "key": "int8",
            "vector_key": "int8",
            "size": "int4",
            "representative_id": "int4",
            "text": "text",
            "terms": "text",
        },
        (
            (
                ids[key],
                key,
                key_of(family.to_encode),
                family.size,
                first_use[family.representative],
                family.representative,
                " ".join(family.terms),
            )
            for key, family in new.items()
        ),
    )
    return ids


def _add_members(
    db: Transaction,
    reduction_id: int,
    utterances: list[Utterance],
    grouping: Grouping,
    family_ids: dict[int, int],
) -> None:
    by_text = {text: (family_ids[keys.family], *keys[:3]) for text, keys in grouping.keys.items()}
    db.insert_many(
        "members",
        {"reduction_id": reduction_id},
        {
            "utterance_id": "int4",
            "conversation_id": "int4",
            "family_id": "int4",
            "text_key": "int8",
            "normalized_key": "int8",
            "generalized_key": "int8",
        },
        ((id_, conversation, *by_text[text]) for id_, conversation, text in utterances),
    )
