"""Taking utterances out of the families, the vectors and the clusters."""

import numpy as np
from psycopg.types.json import Jsonb

from sayso_core import files
from sayso_core.database import Transaction
from sayso_core.hashing import key_of
from sayso_core.models.reading import Reader
from sayso_core.records.reductions import Reduction, latest_reduction
from sayso_core.records.utterances import texts_of
from sayso_core.records.vectors import (
    KEY_TYPE,
    STORED_TYPE,
    add_vectors,
    all_stored_keys,
)
from sayso_gateway.erasure.finding import Found

OF_FAMILIES = "members WHERE project_id = %(project)s AND family_id = ANY(%(families)b::int[])"
OUTDATED = """
    reductions WHERE project_id = %(project)s AND last_utterance_id >= %(first)s::int
        AND id < (SELECT max(id) FROM reductions WHERE project_id = %(project)s)
"""
"""The earlier reductions that hold an erased utterance."""


def drop_clusterings(db: Transaction, found: Found) -> None:
    """Any cluster's name may rest on any utterance of its tree, so the whole tree goes."""
    for (file_id,) in db.execute(
        f"""
        SELECT file_id FROM trees WHERE project_id = %(project)s AND (
            last_utterance_id >= %(first)s::int OR reduction_id IN (SELECT id FROM {OUTDATED})
        )
        """,
        first=_first_mined(found),
    ).fetchall():
        files.delete(db, file_id)  # its tree, cuts and clusters follow by cascade


def mend_families(db: Transaction, found: Found) -> None:
    """The current families keep their ids, so work on them goes on. Earlier reductions go."""
    if current := latest_reduction(db):
        _take_out(db, current, found.ids)
    dropped = db.execute(
        f"""
        DELETE FROM reductions
        WHERE project_id = %(project)s AND (id IN (SELECT id FROM {OUTDATED}) OR utterances = 0)
        RETURNING id
        """,
        first=_first_mined(found),
    ).fetchall()
    for (reduction,) in dropped:
        for table in ("members", "families"):
            db.execute(
                f"DELETE FROM {table} WHERE project_id = %(project)s AND reduction_id = %(id)s",
                id=reduction,
            )
    _drop_unused_vectors(db)


def _first_mined(found: Found) -> int | None:
    return next((turn.id for turn in found.turns if turn.is_customer), None)


def _take_out(db: Transaction, reduction: Reduction, erased: list[int]) -> None:
    own = """
        members WHERE project_id = %(project)s AND reduction_id = %(reduction)s
            AND utterance_id = ANY(%(ids)b::int[])
    """
    chosen = {"reduction": reduction.id, "ids": erased}
    losses: dict[int, int] = dict(
        db.execute(f"SELECT family_id, count(*) FROM {own} GROUP BY 1", **chosen).fetchall()
    )
    families = list(losses)
    _add_to_counts(db, reduction, families, -1)
    db.execute(f"DELETE FROM {own}", **chosen)
    _add_to_counts(db, reduction, families, 1)
    resized = db.execute(
        """
        UPDATE families SET size = size - (%(losses)s::jsonb ->> id::text)::int
        WHERE project_id = %(project)s AND id = ANY(%(families)b::int[])
        RETURNING id, size, representative_id = ANY(%(ids)b::int[])
        """,
        losses=Jsonb(losses),
        families=families,
        ids=erased,
    ).fetchall()
    db.execute(
        "DELETE FROM families WHERE project_id = %(project)s AND id = ANY(%(emptied)b::int[])",
        emptied=[id_ for id_, size, _ in resized if not size],
    )
    if orphans := [id_ for id_, size, lost_its_text in resized if size and lost_its_text]:
        _choose_representatives(db, reduction, orphans)


def _add_to_counts(db: Transaction, reduction: Reduction, families: list[int], sign: int) -> None:
    """Families share no key, so theirs are a separate part of each of the reduction's counts."""
    db.execute(
        f"""
        UPDATE reductions
        SET (utterances, distinct_texts, after_normalization, after_entities, families) = (
            SELECT utterances + %(sign)s * count(*),
                distinct_texts + %(sign)s * count(DISTINCT text_key),
                after_normalization + %(sign)s * count(DISTINCT normalized_key),
                after_entities + %(sign)s * count(DISTINCT generalized_key),
                families + %(sign)s * count(DISTINCT family_id)
            FROM {OF_FAMILIES}
        )
        WHERE project_id = %(project)s AND id = %(id)s
        """,
        id=reduction.id,
        families=families,
        sign=sign,
    )


def _choose_representatives(db: Transaction, reduction: Reduction, families: list[int]) -> None:
    """As the reducer does: the most frequent wording and, among those, the shortest."""
    wordings = db.execute(
        f"""
        SELECT family_id, min(utterance_id), count(*) FROM {OF_FAMILIES}
        GROUP BY family_id, text_key
        """,
        families=families,
    ).fetchall()
    texts = texts_of(db, [first for _, first, _ in wordings])
    best: dict[int, int] = {}
    for family, first, _ in sorted(wordings, key=lambda w: (-w[2], len(texts[w[1]]), w[1])):
        best.setdefault(family, first)
    reader = Reader(db.scope, reduction.rule_version, reduction.encoder)
    read = reader.read([texts[first] for first in best.values()])
    keys = [key_of(analysis.to_encode) for analysis in read.analyses]
    chosen = {
        family: {"first": first, "text": texts[first], "terms": " ".join(each.terms), "key": key}
        for (family, first), each, key in zip(best.items(), read.analyses, keys, strict=True)
    }
    db.execute(
        """
        UPDATE families SET (representative_id, text, terms, vector_key) = (
            SELECT * FROM jsonb_to_record(%(chosen)s::jsonb -> id::text)
                AS (first int, text text, terms text, key bigint)
        )
        WHERE project_id = %(project)s AND id = ANY(%(families)b::int[])
        """,
        chosen=Jsonb(chosen),
        families=families,
    )
    distinct, rows = np.unique(np.array(keys, np.int64), return_index=True)
    missing = ~np.isin(distinct, all_stored_keys(db, reduction.encoder))
    if missing.any():
        add_vectors(db, reduction.encoder, distinct[missing].tolist(), read.vectors[rows[missing]])


def _drop_unused_vectors(db: Transaction) -> None:
    """Earlier rules may have encoded the same text otherwise, so all that no family uses go."""
    packed = db.value(
        "SELECT string_agg(int8send(vector_key), '') FROM families WHERE project_id = %(project)s"
    )
    used = np.sort(np.frombuffer(packed or b"", ">i8").astype(np.int64))
    chunk = "project_id = %(project)s AND id = %(id)s"
    for chunk_id, data in db.execute(
        "SELECT id, keys FROM vector_chunks WHERE project_id = %(project)s"
    ).fetchall():
        keys = np.frombuffer(data, KEY_TYPE)
        kept = used.searchsorted(keys, "right") > used.searchsorted(keys)
        if not kept.any():
            db.execute(f"DELETE FROM vector_chunks WHERE {chunk}", id=chunk_id)
        elif not kept.all():
            vectors = db.value(f"SELECT vectors FROM vector_chunks WHERE {chunk}", id=chunk_id)
            db.execute(
                f"UPDATE vector_chunks SET keys = %(keys)b, vectors = %(vectors)b WHERE {chunk}",
                id=chunk_id,
                keys=keys[kept].tobytes(),
                vectors=np.frombuffer(vectors, STORED_TYPE).reshape(len(keys), -1)[kept].tobytes(),
            )
