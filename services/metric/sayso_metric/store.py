"""Writing evaluations."""

from psycopg.types.json import Jsonb

from sayso_core.database import Transaction
from sayso_core.files import StoredFile
from sayso_core.models.schemas import Report
from sayso_metric.report import TestRow

TEST_ROW_COLUMNS = {
    "position": "int4",
    "key": "int4",
    "text": "text",
    "count": "int4",
    "truth": "jsonb",
    "predicted": "jsonb",
    "correct": "bool",
    "truth_probability": "float4",
    "rival": "int4",
    "rival_probability": "float4",
    "suspect_rank": "int4",
    "suspect": "jsonb",
}


def own_evaluation(db: Transaction, version: int) -> int | None:
    """The id of the version's test on its own held-out labels."""
    evaluation: int | None = db.value(
        """
        SELECT id FROM evaluations
        WHERE project_id = %(project)s AND version = %(version)s AND file_name IS NULL
        """,
        version=version,
    )
    return evaluation


def add_evaluation(
    db: Transaction, version: int, report: Report, log: list[TestRow], file: StoredFile | None
) -> int:
    evaluation = db.allocate_ids("evaluation")[0]
    db.execute(
        """
        INSERT INTO evaluations (project_id, id, version, file_name, file_digest, report)
        VALUES (%(project)s, %(id)s, %(version)s, %(name)s, %(digest)s, %(report)s)
        """,
        id=evaluation,
        version=version,
        name=file and file.name,
        digest=file and file.digest,
        report=Jsonb(report.model_dump()),
    )
    rows = ((position, *row) for position, row in enumerate(log, 1))
    db.insert_many("test_rows", {"evaluation_id": evaluation}, TEST_ROW_COLUMNS, rows)
    return evaluation
