"""One file's rows on their way in: staged in a temporary table, matched, and then added."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic_core import to_json

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, InvalidInputError
from sayso_gateway.imports.reading.utterances import Utterance

COLUMNS = {
    "number": "int4",  # from 0, in the file's order
    "source_row": "int4",
    "conversation": "int4",  # from 0, within the file
    "position": "int4",
    "is_customer": "bool",
    "speaker": "text",
    "external_id": "text",
    "text": "text",
    "columns": "text",
    "label_cell": "text",  # labels joined by |; null if unlabelled, or if held with the same cell
    "held_as": "int4",  # the id of the project's utterance that this row repeats
}

# Stands for a | within a name. Unicode sets it aside for such uses.
_BAR = "\ufdd0"


def label_cell_of(names: Iterable[str]) -> str:
    return "|".join([name.replace("|", _BAR) for name in names])


def names_in(label_cell: str) -> list[str]:
    return [name.replace(_BAR, "|") for name in label_cell.split("|") if name]


@dataclass
class Incoming:
    """The temporary table `incoming`, and what was learned while filling it."""

    db: Transaction
    size: int = 0
    conversations: dict[str, int] = field(default_factory=dict)

    def stage(self, utterances: Iterable[Utterance]) -> None:
        self.db.stage("incoming", COLUMNS, map(self._row, utterances))

    def drop_repeated_ids(self) -> int:
        """Keep the first of the file's rows that share an id, and count the others."""
        clash = self.db.execute(
            """
            SELECT min(source_row), max(source_row) FROM incoming
            GROUP BY external_id HAVING count(DISTINCT text) > 1 ORDER BY 1 LIMIT 1
            """
        ).fetchone()
        if clash:
            raise InvalidInputError(
                f"Rows {clash[0]} and {clash[1]} have the same id but different texts. "
                "--id-column must name a column that tells every row apart."
            )
        return self.db.execute(
            """
            DELETE FROM incoming USING (
                SELECT external_id, min(number) AS number FROM incoming GROUP BY external_id
            ) first
            WHERE incoming.external_id = first.external_id AND incoming.number > first.number
            """
        ).rowcount

    def match_held_ids(self) -> int:
        """Mark the rows whose id the project already holds, and count them."""
        self.db.execute("SET LOCAL enable_nestloop = off")
        matched, edited = self.db.execute(
            """
            WITH matched AS (
                UPDATE incoming
                SET held_as = held.id, label_cell = nullif(incoming.label_cell, held.label_cell)
                FROM utterances held
                WHERE held.project_id = %(project)s AND held.external_id = incoming.external_id
                RETURNING incoming.source_row, incoming.text = held.text AS unchanged
            )
            SELECT count(*), min(source_row) FILTER (WHERE NOT unchanged) FROM matched
            """
        ).fetchall()[0]
        self.db.execute(
            """
            UPDATE utterances SET label_cell = incoming.label_cell FROM incoming
            WHERE project_id = %(project)s AND id = held_as AND incoming.label_cell IS NOT NULL
            """
        )
        self.db.execute("RESET enable_nestloop")
        if edited:
            raise ConflictError(
                f"Row {edited} has the id of an utterance in the project, but another text. "
                "Utterances are kept as uploaded: give the row a new id, or leave it out."
            )
        return int(matched)

    def add(self, import_id: int) -> tuple[int, tuple[int, int, int]]:
        """Add the unmatched rows to the project.

        Returns the id of row number 0, and the numbers of customers' turns, of other turns and
        of conversations that were added.
        """
        first_id = self.db.allocate_ids("utterance", self.size).start
        self.db.execute(
            """
            INSERT INTO utterances (
                project_id, id, import_id, source_row, conversation_id, position, is_customer,
                speaker, external_id, label_cell, text, columns
            )
            SELECT %(project)s, %(first_id)s + number, %(import_id)s, source_row,
                %(first_conversation)s + conversation, position, is_customer, speaker,
                external_id, label_cell, text, columns::jsonb
            FROM incoming WHERE held_as IS NULL
            """,
            first_id=first_id,
            import_id=import_id,
            first_conversation=self.db.allocate_ids("conversation", len(self.conversations)).start,
        )
        counts = self.db.execute(
            """
            SELECT count(*) FILTER (WHERE is_customer), count(*) FILTER (WHERE NOT is_customer),
                count(DISTINCT conversation)
            FROM incoming WHERE held_as IS NULL
            """
        )
        return first_id, counts.fetchall()[0]

    def label_cells(self) -> list[str]:
        """The different label cells that are news to the project, in order of first use."""
        rows = self.db.execute(
            """
            SELECT label_cell FROM incoming WHERE label_cell IS NOT NULL
            GROUP BY label_cell ORDER BY min(number)
            """
        )
        return [cell for (cell,) in rows]

    def _row(self, utterance: Utterance) -> tuple[object, ...]:
        conversation = label_cell = None
        if utterance.conversation is not None:
            numbers = self.conversations
            conversation = numbers.setdefault(utterance.conversation, len(numbers))
        if utterance.labels is not None and utterance.is_customer:
            label_cell = label_cell_of(utterance.labels)
        self.size += 1
        return (
            self.size - 1,
            utterance.row,
            conversation,
            utterance.position,
            utterance.is_customer,
            utterance.speaker,
            utterance.external_id,
            utterance.text,
            to_json(utterance.columns).decode(),
            label_cell,
            None,
        )
