"""Reading evaluations. Utterances are stored by id, so their text is looked up here."""

from typing import Any

from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.utterances import texts_of
from sayso_gateway.evaluations.schemas import Evaluation

Row = dict[str, Any]


def stored_evaluation(db: Transaction, evaluation: int) -> Row:
    row = db.first(
        dict,
        """
        SELECT id, version, file_name, file_digest, created_at, report FROM evaluations
        WHERE project_id = %(project)s AND id = %(id)s
        """,
        id=evaluation,
    )
    if row is None:
        raise NotFoundError(f"The project has no evaluation {evaluation}.")
    return row


def evaluation_view(db: Transaction, evaluation: int) -> Evaluation:
    stored = stored_evaluation(db, evaluation)
    report = stored["report"]
    examples = [example for pair in report["confusions"] for example in pair["examples"]]
    examples += [e for each in report["divided_types"] for e in each["first"] + each["second"]]
    with_texts(db, examples)
    return Evaluation(**stored, **report)


def with_texts(db: Transaction, rows: list[Row]) -> list[Row]:
    """Fill in the text of each row that has only a key."""
    texts = texts_of(db, [row["key"] for row in rows if row["text"] is None])
    for row in rows:
        row["text"] = texts[row["key"]] if row["text"] is None else row["text"]
    return rows
