"""Stream the utterances of an uploaded file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.imports.reading import limits
from sayso_gateway.imports.reading.columns import (
    declared_column,
    find_label_column,
    find_text_column,
)
from sayso_gateway.imports.reading.conversations import Conversations, find_conversations
from sayso_gateway.imports.reading.formats import read_table
from sayso_gateway.imports.reading.options import BOT_TITLES, ImportOptions
from sayso_gateway.imports.reading.table import (
    BLANK,
    LabelsOf,
    Row,
    Skipped,
    Table,
    check_expansion,
    check_size,
    is_blank,
    peek,
)
from sayso_gateway.imports.reading.transcripts import Turn
from sayso_gateway.imports.reading.unpacking import unpacked

NO_TEXT = "no text"
NO_SPEAKER = "no speaker"
EMPTY_TURN = "empty turn"


@dataclass(slots=True)
class Utterance:
    """One utterance, or one turn of a conversation.

    `labels` is None when unlabelled and () when no type applies. `conversation` is unique only
    within its file, and `position` counts its turns from 1. Turns from one cell share `columns`.
    """

    row: int
    text: str
    columns: dict[str, str]
    labels: tuple[str, ...] | None = None
    external_id: str | None = None
    conversation: str | None = None
    speaker: str | None = None
    position: int | None = None
    is_customer: bool = True


@dataclass(frozen=True)
class Layout:
    """What a file turned out to be. `columns` names every column but the text, in order."""

    format: str
    text_column: str
    label_column: str | None = None
    speaker_column: str | None = None
    conversation_column: str | None = None
    columns: tuple[str, ...] = ()
    sheet: str | None = None
    has_spans: bool = False  # in the column `bio.SPANS`


Mask = Callable[[Utterance, Layout], Utterance]


class Reading:
    """A seekable file of any supported format, read in memory that does not grow with its rows.

    Iterate for the utterances; `layout` and `skipped` (rows by reason) are then complete. That may
    raise `InvalidInputError` or `TooLargeError` after yielding some, which the caller discards.
    With `keep_every_row`, a row is yielded even if its text is too long, or is all that it lacks.
    """

    layout: Layout

    def __init__(
        self,
        file: BinaryIO,
        name: str,
        options: ImportOptions,
        *,
        keep_every_row: bool = False,
        mask: Mask | None = None,
    ) -> None:
        self._file = file
        self._mask = mask
        self.types: dict[str, str] = {}  # those that a bot declares, with their descriptions
        self._keep_every_row = keep_every_row
        self._name = name
        self._options = options
        self._skipped = Skipped()

    @property
    def skipped(self) -> dict[str, int]:
        return dict(self._skipped)

    def __iter__(self) -> Iterator[Utterance]:
        self._skipped.clear()
        with unpacked(self._file) as content:
            rows = self._read(read_table(content, self._name, self._options, self._skipped))
            yield from (self._mask(row, self.layout) for row in rows) if self._mask else rows

    def _read(self, table: Table) -> Iterator[Utterance]:
        options, columns = self._options, table.names
        sample, rows = peek(table.rows, self._skipped)
        if not columns:
            self.layout = Layout(table.format, "text")
            return iter(())

        given = table.labels if options.label_column is None else None
        label = 1 if given else find_label_column(columns, options)
        key = declared_column(columns, options.id_column, "--id-column")
        speaker = declared_column(columns, options.speaker_column, "--speaker-column")
        text = find_text_column(columns, sample, options, {label, key, speaker})
        has_spans = table.has_spans and text == 0  # they would not fit a text cut into turns
        is_plain = table.format in BOT_TITLES or (table.labels and not options.describes_table)
        talks = (
            None
            if has_spans or is_plain
            else find_conversations(table, sample, text, label, options)
        )
        self.types = table.types if given else {}
        if label == text or (talks and talks.whole_cells and not options.label_column):
            label = None  # A call's label is not that of its "hello" and "thanks".

        def name(index: int | None) -> str | None:
            return None if index is None else columns[index]

        self.layout = Layout(
            table.format,
            columns[text],
            name(label),
            name(talks.speaker_column if talks else None),
            name(talks.column if talks else None),
            tuple(column for column in columns if column != columns[text]),
            table.sheet,
            has_spans,
        )
        labels_of = None if label is None else given or self._cell_labels(label)
        found = self._rows(rows, columns, text, labels_of, key, whole=talks is not None)
        return self._turns(found, talks, columns) if talks else found

    def _cell_labels(self, column: int) -> LabelsOf:
        unlabelled = () if self._options.blank_label_means_none else None
        return lambda cells: _split_labels(cells[column]) or unlabelled

    def _rows(
        self,
        rows: Iterator[Row],
        columns: list[str],
        text_at: int,
        labels_of: LabelsOf | None,
        key_at: int | None,
        *,
        whole: bool,
    ) -> Iterator[Utterance]:
        """An utterance for each row with text. This is the loop that sets the import's speed."""
        text_name = columns[text_at]
        longest = limits.MAX_RECORD_LENGTH if whole else limits.MAX_TEXT_LENGTH
        last_row = min(limits.MAX_ROWS, limits.MAX_CELLS // len(columns))
        skips_empty = whole or not self._keep_every_row
        labels = key = None
        for number, cells in rows:
            if number > last_row:
                raise TooLargeError(
                    f"The file has more than {last_row:,} rows, the limit for a table of its "
                    "width. Split it into several."
                )
            text = cells[text_at]
            if (not text or text.isspace()) and (skips_empty or is_blank(cells)):
                self._skipped[BLANK if is_blank(cells) else NO_TEXT] += 1
                continue
            if len(text) > longest and not self._keep_every_row:
                raise _too_long(number, text)
            if labels_of:
                labels = labels_of(cells)
            if key_at is not None and not (key := cells[key_at].strip()):
                raise InvalidInputError(
                    f"Row {number:,} has no id in column {columns[key_at]!r}. "
                    "Give every row one, or leave out --id-column."
                )
            others = dict(zip(columns, cells, strict=False))
            del others[text_name]
            yield Utterance(number, text, others, labels, key)

    def _turns(
        self, rows: Iterator[Utterance], talks: Conversations, columns: list[str]
    ) -> Iterator[Utterance]:
        """Each row as the turns that it holds."""
        needs_speaker = talks.speaker_column is not None or (
            talks.splitter is not None and not talks.whole_cells
        )
        count = characters = 0
        for row in rows:
            cells = [row.columns.get(column, "") for column in columns]
            conversation = talks.conversation(row.row, cells, row.external_id)
            turns = talks.turns(row.text, cells)
            if not turns and needs_speaker:
                self._skipped[NO_SPEAKER] += 1
                continue
            count += len(turns)
            characters += len(turns) * sum(map(len, cells))
            check_size(count)
            check_expansion(row.row, characters)
            for place, (speaker, text) in enumerate(turns or [Turn(None, row.text)], 1):
                is_customer = talks.cast.is_customer(speaker) if speaker else not turns
                if not text:
                    self._skipped[EMPTY_TURN] += 1
                    continue
                if len(text) > limits.MAX_TEXT_LENGTH and not self._keep_every_row:
                    raise _too_long(row.row, text)
                key = row.external_id
                yield Utterance(
                    row.row,
                    text,
                    row.columns,
                    row.labels if is_customer else None,
                    f"{key}#{place}" if key and (talks.whole_cells or place > 1) else key,
                    conversation,
                    speaker,
                    talks.next_position(conversation),
                    is_customer,
                )
        talks.cast.check_customer_spoke()


def _split_labels(cell: str) -> tuple[str, ...]:
    if "|" not in cell:
        label = cell.strip()
        return (label,) if label else ()
    return tuple(dict.fromkeys(filter(None, map(str.strip, cell.split("|")))))


def _too_long(row: int, text: str) -> TooLargeError:
    return TooLargeError(
        f"Row {row:,} has an utterance of {len(text):,} characters, and the limit is "
        f"{limits.MAX_TEXT_LENGTH:,}. Shorten or remove it, or look there for an unclosed quote."
    )
