"""Drawing an audit's sample, and recording its answers."""

import numpy as np

from sayso_core.database import Transaction
from sayso_core.errors import InvalidInputError
from sayso_core.figures import counted
from sayso_core.records.audits import audit_sample, counted_answers
from sayso_core.records.columns import integer_columns
from sayso_core.records.labels import require_type
from sayso_core.taxonomy import EVERY_OTHER_TYPE, Label, LabelKey
from sayso_gateway.audits.schemas import Answer, Audit
from sayso_gateway.history.edit import Edit

MAX_SHARE = 0.5


def draw(db: Transaction, size: int, author: str) -> int:
    """Every customer's utterance is as likely as any other, so the sample stands for traffic."""
    [population] = integer_columns(
        db, ["id"], "utterances WHERE project_id = %(project)s AND is_customer"
    )
    sampled = db.value(
        """
        SELECT count(DISTINCT sampled) FROM audits, unnest(utterance_ids) sampled
        WHERE project_id = %(project)s
        """
    )
    if sampled + size > MAX_SHARE * len(population):
        raise InvalidInputError(
            f"A sample of {size:,}, with any earlier ones, could keep over half of the project's "
            f"{counted(len(population), 'utterance')} out of training. Ask for a smaller one."
        )
    audit = db.allocate_ids("audit")[0]
    # Seeded, so that the same project gives the same sample and so the same models.
    sample = np.random.default_rng(audit).choice(np.sort(population), size, replace=False)
    db.execute(
        """
        INSERT INTO audits (project_id, id, utterance_ids, population, author)
        VALUES (%(project)s, %(id)s, %(sample)b::int[], %(population)s, %(author)s)
        """,
        id=audit,
        sample=sample.tolist(),
        population=len(population),
        author=author,
    )
    return audit


def audit_views(db: Transaction, after: int, limit: int) -> list[Audit]:
    rows = db.all(
        dict,
        """
        SELECT id, utterance_ids AS sample, population, author, created_at FROM audits
        WHERE project_id = %(project)s AND id > %(after)s ORDER BY id LIMIT %(limit)s
        """,
        after=after,
        limit=limit,
    )
    return [
        Audit(**row, size=len(row["sample"]), answered=len(counted_answers(db, row["sample"])))
        for row in rows
    ]


def record_answers(edit: Edit, audit: int, answers: list[Answer]) -> None:
    """An answer is complete, and replaces whatever labels the utterance had."""
    given = {answer.utterance: answer.types for answer in answers}
    if strays := given.keys() - set(audit_sample(edit.db, audit)):
        raise InvalidInputError(f"Utterance {min(strays)} is not in the sample of audit {audit}.")
    before, after = edit.labels(utterances=given), {}
    for utterance, types in given.items():
        for type_id in types:
            require_type(edit.types, type_id)
            after[LabelKey(utterance, type_id)] = Label(True, "audit", edit.revision)
        after[LabelKey(utterance, EVERY_OTHER_TYPE)] = Label(False, "audit", edit.revision)
    edit.save_labels(before, after)
    edit.summary = f"Audit {audit}: answered {counted(len(given), 'utterance')}"


def latest_audit(db: Transaction) -> Audit | None:
    last = db.value("SELECT max(id) FROM audits WHERE project_id = %(project)s")
    return audit_views(db, last - 1, 1)[0] if last else None
