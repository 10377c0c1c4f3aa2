"""Every turn of a project with its types, as a person or else the production model gave them."""

from collections.abc import Generator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from psycopg.rows import args_row

from sayso_core.database import Transaction
from sayso_core.records.labels import heirs_of_merged, live_types
from sayso_core.taxonomy import EVERY_OTHER_TYPE
from sayso_gateway.imports.reading.own_export import NO_TYPE
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.predictions.schemas import Prediction

TURNS_A_BATCH = 5000
MOST_ANSWERS_HELD = 20_000  # so that the texts that customers repeat are predicted once


class Outcome(StrEnum):
    """What became of an utterance. A call takes the first of these that any of its turns has."""

    LABELLED = "labelled"
    PREDICTED = "predicted"
    NONE = NO_TYPE
    OUT_OF_SCOPE = "out of scope"
    UNASSIGNED = "unassigned"


class Turn(NamedTuple):
    import_id: int
    source_row: int
    conversation: int | None
    position: int | None
    is_customer: bool
    text: str
    columns: dict[str, str]
    accepted: list[int] | None
    rejected: list[int] | None

    @property
    def is_open(self) -> bool:
        """Whether it is left to the model."""
        complete = EVERY_OTHER_TYPE in (self.rejected or ())
        return self.is_customer and not self.accepted and not complete


@dataclass(frozen=True, slots=True)
class Verdict:
    """`types` maps each type to the model's probability, or to None if a person gave it."""

    outcome: Outcome
    types: dict[int, float | None]


def judged_turns(
    db: Transaction, predictor: Predictor | None, *, by_call: bool
) -> Generator[tuple[Turn, Verdict], None, None]:
    """In the order of import or, `by_call`, with each call's turns together. It holds one batch."""
    types = live_types(db)
    successors = {gone: heir for gone, heir in heirs_of_merged(db).items() if heir in types}
    successors |= {type_id: type_id for type_id in types}
    order = "import_id, conversation_id, id" if by_call else "id"
    query = f"""
        SELECT import_id, source_row, conversation_id, position, is_customer, text, columns,
            accepted, rejected
        FROM utterances, LATERAL (
            SELECT array_agg(type_id ORDER BY type_id) FILTER (WHERE verdict) AS accepted,
                array_agg(type_id) FILTER (WHERE NOT verdict) AS rejected
            FROM labels
            WHERE project_id = %(project)s AND utterance_id = utterances.id AND removed_in IS NULL
        ) judged
        WHERE project_id = %(project)s ORDER BY {order}
    """
    answers: dict[str, Prediction] = {}
    with db.connection.cursor("turns", row_factory=args_row(Turn), binary=True) as cursor:
        cursor.execute(query, db.scope._asdict())
        while turns := cursor.fetchmany(TURNS_A_BATCH):
            if len(answers) > MOST_ANSWERS_HELD:
                answers.clear()
            texts = sorted({turn.text for turn in turns if turn.is_open} - answers.keys())
            if predictor and texts:
                answers.update(zip(texts, predictor.predict(texts, brief=True), strict=True))
            for turn in turns:
                yield turn, _verdict(turn, answers.get(turn.text), successors)


def _verdict(turn: Turn, answer: Prediction | None, successors: dict[int, int]) -> Verdict:
    """The model's types follow later merges. One that was deleted, or rejected here, is dropped."""
    if turn.accepted:
        return Verdict(Outcome.LABELLED, dict.fromkeys(turn.accepted))
    if turn.is_customer and not turn.is_open:
        return Verdict(Outcome.NONE, {})
    if answer is None or not turn.is_customer:
        return Verdict(Outcome.UNASSIGNED, {})
    if answer.out_of_scope or not answer.labels:
        return Verdict(Outcome.OUT_OF_SCOPE, {})
    types: dict[int, float | None] = {}
    for choice in answer.labels:
        type_id = successors.get(choice.type)
        if type_id and type_id not in (turn.rejected or ()):
            types.setdefault(type_id, choice.probability)
    return Verdict(Outcome.PREDICTED if types else Outcome.UNASSIGNED, types)
