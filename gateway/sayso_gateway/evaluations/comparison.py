"""Two evaluations side by side."""

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction
from sayso_core.errors import InvalidInputError
from sayso_core.models.schemas import Report
from sayso_core.models.versions import find_version
from sayso_core.records.columns import integer_columns
from sayso_gateway.evaluations.records import Row, stored_evaluation, with_texts
from sayso_gateway.evaluations.schemas import ChangedAnswer, Comparison, TypeComparison
from sayso_gateway.models.schemas import TypeChanges


def compare(db: Transaction, first_id: int, second_id: int, limit: int) -> Comparison:
    first, second = stored_evaluation(db, first_id), stored_evaluation(db, second_id)
    if first["file_digest"] != second["file_digest"]:
        raise InvalidInputError("Compare two tests on held-out labels, or two on the same file.")
    keys, counts, differs, gains = _shared_rows(db, first_id, second_id)
    changed = np.flatnonzero(differs)
    shown = changed[np.lexsort((keys[changed], -counts[changed], gains[changed]))[:limit]]
    before, after = (_answers(db, each, keys[shown].tolist()) for each in (first_id, second_id))
    rows = [
        after[key]
        | {"first": before[key]["predicted"], "second": after[key]["predicted"], "gain": gain}
        for key, gain in zip(keys[shown].tolist(), gains[shown].tolist(), strict=True)
    ]
    versions = find_version(db, first["version"]), find_version(db, second["version"])
    return Comparison(
        first=first["version"],
        second=second["version"],
        type_changes=TypeChanges.between(*versions),
        types=_by_type(Report(**first["report"]), Report(**second["report"])),
        shared=counts.sum(),
        changed=counts[changed].sum(),
        fixed=counts[changed] @ (gains[changed] > 0),
        broken=counts[changed] @ (gains[changed] < 0),
        utterances=[ChangedAnswer(**row) for row in with_texts(db, rows)],
    )


def _shared_rows(db: Transaction, first_id: int, second_id: int) -> NDArray[np.int32]:
    """Columns of key, count, whether the answers differ, and the second's gain."""
    of_evaluation = "SELECT * FROM test_rows WHERE project_id = %(project)s AND evaluation_id ="
    # A full join is never run as nested loops, whatever the planner believes of new rows.
    return integer_columns(
        db,
        ["key", "count", "differs::int", "gain"],
        f"""
        (
            SELECT key, b.count, a.predicted <> b.predicted AS differs,
                b.correct::int - a.correct::int AS gain
            FROM ({of_evaluation} %(a)s) a FULL JOIN ({of_evaluation} %(b)s) b USING (key) OFFSET 0
        ) pairs WHERE gain IS NOT NULL
        """,
        a=first_id,
        b=second_id,
    )


def _answers(db: Transaction, evaluation: int, keys: list[int]) -> dict[int, Row]:
    rows = db.all(
        dict,
        """
        SELECT key, text, count, truth, predicted FROM test_rows
        WHERE project_id = %(project)s AND evaluation_id = %(id)s AND key = ANY(%(keys)b::int[])
        """,
        id=evaluation,
        keys=keys,
    )
    return {row["key"]: row for row in rows}


def _by_type(first: Report, second: Report) -> list[TypeComparison]:
    """Types match by id. A file's labels that a version does not know have none, so by name."""
    old, new = (
        {line.type if line.type > 0 else line.name: line for line in report.types}
        for report in (first, second)
    )
    lines = [
        TypeComparison(type=line.type, name=line.name, first=old.get(key), second=new.get(key))
        for key, line in (old | new).items()
    ]
    return sorted(lines, key=_gain)


def _gain(line: TypeComparison) -> float:
    if (
        line.first
        and line.second
        and line.first.metric is not None
        and line.second.metric is not None
    ):
        return line.second.metric - line.first.metric
    return float("inf")
