"""The labelled utterances as a bot's examples: one type each, streamed a type at a time."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass

from sayso_core.database import Transaction
from sayso_core.taxonomy import EVERY_OTHER_TYPE

NO_TYPE = EVERY_OTHER_TYPE  # in the place of a type, for utterances to which none applies
ROWS_A_BATCH = 5000
_SEVERAL = -1

# The type, the text, its spans, how many utterances it stands for, and whether the same text has
# another type more often.
Wording = tuple[int, str, list[tuple[int, int, str]] | None, int, bool]

_JUDGED = f"""
    judged AS (
        SELECT utterance_id AS id, max(type_id) AS type_id,
            count(*) FILTER (WHERE verdict) > 1 AS has_several
        FROM labels
        WHERE project_id = %(project)s AND removed_in IS NULL AND (verdict OR type_id = {NO_TYPE})
        GROUP BY utterance_id
    )
"""
_TEXT = "(SELECT text FROM utterances WHERE project_id = %(project)s AND id = chosen.id)"
_EVERY_UTTERANCE = """
    SELECT id, type_id, 1 AS count, false AS is_outvoted FROM judged WHERE NOT has_several
"""
_DISTINCT_TEXTS = f"""
    SELECT min(id) AS id, type_id, count(*) AS count,
        row_number() OVER (PARTITION BY key ORDER BY count(*) DESC, min(id)) > 1 AS is_outvoted
    FROM (
        SELECT id, type_id, lower(btrim({_TEXT})) COLLATE "C" AS key
        FROM judged chosen WHERE NOT has_several
    ) said
    GROUP BY key, type_id
"""
_SPANS = """(
    SELECT spans FROM annotations
    WHERE project_id = %(project)s AND utterance_id = chosen.id AND removed_in IS NULL
)"""


@dataclass(frozen=True)
class Census:
    """The customers' utterances, counted."""

    by_type: Counter[int]  # of those with one type, or with `NO_TYPE`
    with_several: int
    unlabelled: int


def take_census(db: Transaction) -> Census:
    rows = db.execute(
        f"""
        WITH {_JUDGED}
        SELECT CASE WHEN has_several THEN {_SEVERAL} ELSE type_id END, count(*)
        FROM judged GROUP BY 1
        """
    )
    counts: Counter[int] = Counter(dict(rows.fetchall()))
    total = db.value(
        "SELECT count(*) FROM utterances WHERE project_id = %(project)s AND is_customer"
    )
    several = counts.pop(_SEVERAL, 0)
    return Census(counts, several, total - several - counts.total())


def wordings(
    db: Transaction, *, distinct: bool, small_types_first: bool
) -> Generator[Wording, None, None]:
    """Each type's together, the most frequent first and then in the order of import."""
    has_spans = db.value("SELECT EXISTS (SELECT FROM annotations WHERE project_id = %(project)s)")
    size = "count(*) OVER (PARTITION BY type_id), " if small_types_first else ""
    query = f"""
        WITH {_JUDGED}, chosen AS ({_DISTINCT_TEXTS if distinct else _EVERY_UTTERANCE})
        SELECT type_id, {_TEXT}, {_SPANS if has_spans else "NULL"}, count, is_outvoted
        FROM chosen ORDER BY {size}type_id, count DESC, id
    """
    with db.connection.cursor("wordings", binary=True) as cursor:
        cursor.execute(query, db.scope._asdict())
        while rows := cursor.fetchmany(ROWS_A_BATCH):
            yield from rows
