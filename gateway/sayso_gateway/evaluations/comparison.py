"""Two evaluations side by side."""

from collections import Counter

from sayso_core.database import Transaction
from sayso_core.errors import InvalidInputError
from sayso_core.models.schemas import Report
from sayso_core.models.versions import find_version
from sayso_gateway.evaluations.records import Row, stored_evaluation, with_texts
from sayso_gateway.evaluations.schemas import ChangedAnswer, Comparison, TypeComparison
from sayso_gateway.models.schemas import TypeChanges


def compare(db: Transaction, first_id: int, second_id: int, limit: int) -> Comparison:
    first, second = stored_evaluation(db, first_id), stored_evaluation(db, second_id)
    if first["file_digest"] != second["file_digest"]:
        raise InvalidInputError("Compare two tests on held-out labels, or two on the same file.")
    before, after = _answers(db, first_id), _answers(db, second_id)
    shared = [row for key, row in after.items() if key in before]
    changed = [
        row
        | {
            "first": old["predicted"],
            "second": row["predicted"],
            "gain": row["correct"] - old["correct"],
        }
        for row in shared
        if (old := before[row["key"]])["predicted"] != row["predicted"]
    ]
    changed.sort(key=lambda row: (row["gain"], -row["count"], row["key"]))
    gains: Counter[int] = Counter()
    for row in changed:
        gains[row["gain"]] += row["count"]
    versions = find_version(db, first["version"]), find_version(db, second["version"])
    return Comparison(
        first=first["version"],
        second=second["version"],
        type_changes=TypeChanges.between(*versions),
        types=_by_type(Report(**first["report"]), Report(**second["report"])),
        shared=sum(row["count"] for row in shared),
        changed=gains.total(),
        fixed=gains[1],
        broken=gains[-1],
        utterances=[ChangedAnswer(**row) for row in with_texts(db, changed[:limit])],
    )


def _answers(db: Transaction, evaluation: int) -> dict[int, Row]:
    rows = db.all(
        dict,
        """
        SELECT key, text, count, truth, predicted, correct FROM test_rows
        WHERE project_id = %(project)s AND evaluation_id = %(id)s
        """,
        id=evaluation,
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
