"""Recognise conversations, and give each row's turns a speaker, a conversation and a place."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading import names
from sayso_gateway.imports.reading.columns import declared_column, values
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.speakers import INWARD_WORDS, Cast, Side, find_cast, side_of
from sayso_gateway.imports.reading.table import Row, Table
from sayso_gateway.imports.reading.transcripts import Turn, TurnSplitter

# One utterance in a file may quote an exchange; a fifth of them do not.
_TRANSCRIPT_SHARE = 0.2
_SNIFFED_CELLS = 100
# One side of a conversation has about half of its turns; an author called Guest has far fewer.
_SIDED_SHARE = 0.25
_MAX_SIDE_NAMES = 4


@dataclass
class Conversations:
    """How a table's rows make conversations. Holds a count for each conversation that it meets.

    Speakers come from `speaker_column`, from the prefixes that `splitter` finds, or from nowhere.
    `whole_cells` says that a row is a whole conversation, and `paragraphs` that blank lines part
    conversations.
    """

    cast: Cast
    column: int | None
    speaker_column: int | None = None
    splitter: TurnSplitter | None = None
    whole_cells: bool = False
    paragraphs: bool = False
    _current: str | None = None
    _last_row: int = -1
    _lengths: Counter[str] = field(default_factory=Counter)

    def turns(self, text: str, cells: list[str]) -> list[Turn]:
        """The turns in a row, or none if it has no speaker."""
        if self.splitter:
            return self.splitter.split(text)
        speaker = "" if self.speaker_column is None else cells[self.speaker_column].strip()
        return [Turn(speaker, text)] if speaker else []

    def conversation(self, number: int, cells: list[str], key: str | None) -> str | None:
        """The conversation of the next row. A blank cell continues the last, as merged cells do."""
        named = "" if self.column is None else cells[self.column].strip()
        if named:
            self._current = named
        elif self.whole_cells or (self.paragraphs and number > self._last_row + 1):
            self._current = key or f"row {number}"
        self._last_row = number
        return self._current

    def next_position(self, conversation: str | None) -> int | None:
        """The place, from 1, of a conversation's next turn."""
        if conversation is None:
            return None
        self._lengths[conversation] += 1
        return self._lengths[conversation]


def find_conversations(
    table: Table, sample: list[Row], text: int, label: int | None, options: ImportOptions
) -> Conversations | None:
    """How the rows make conversations, or None if they are separate utterances."""
    free = [index for index in range(len(table.names)) if index not in (text, label)]
    declared = declared_column(table.names, options.conversation_column, "--conversation-column")
    column = declared
    if column is None and options.conversation_column is None:
        column = _named_conversation_column(table, free)

    speaker = declared_column(table.names, options.speaker_column, "--speaker-column")
    if options.speaker_column is None:
        speaker = _find_speaker_column(table.names, sample, free, column, options)
        if speaker is None and (found := _find_transcripts(table, sample, text, column, options)):
            return found
    if speaker is not None:
        if column is None and options.conversation_column is None:
            column = _grouping_column(table.names, sample, free, speaker)
        cast = find_cast(_speakers_by_conversation(sample, speaker, column), options.customer)
        return Conversations(cast, column, speaker_column=speaker)
    if options.customer:
        raise InvalidInputError(
            f"--customer names {names.listing(options.customer)}, but no such speaker is in the "
            f"first rows. Give --speaker-column one of {names.listing(table.names)}."
        )
    return None if declared is None else Conversations(find_cast([], None), declared)


def _named_conversation_column(table: Table, free: list[int]) -> int | None:
    columns = table.names
    if table.conversation is not None:
        return columns.index(table.conversation)
    found = [index for index in free if names.names_conversation(columns[index])]

    def sureness(index: int) -> tuple[bool, bool]:
        return "conv" in columns[index].lower(), names.names_key(columns[index])

    return max(found, key=sureness, default=None)


def _grouping_column(
    columns: list[str], sample: list[Row], free: list[int], speaker: int
) -> int | None:
    """A column of ids that come in unbroken runs, each of which is an exchange."""
    for index in free:
        if index != speaker and (names.names_key(columns[index]) or "column_" in columns[index]):
            runs = [value for value, _ in groupby(values(sample, index))]
            if runs and len(runs) == len(set(runs)) and _exchanges(sample, speaker, index):
                return index
    return None


def _find_speaker_column(
    columns: list[str], sample: list[Row], free: list[int], column: int | None, opts: ImportOptions
) -> int | None:
    """The column with a declared customer, else with sides, else with speakers who take turns."""
    declared = set(map(names.fold, opts.customer or ()))
    named = [index for index in free if names.names_speaker(columns[index])]
    ordered = named + [index for index in free if index not in named]
    found = chain(
        (i for i in ordered if declared and declared & set(map(names.fold, values(sample, i)))),
        (i for i in named if _holds_sides(sample, i, column)),
        (i for i in ordered if _holds_only_sides(sample, i, column)),
        (i for i in named if declared or _take_turns(sample, i, column)),
    )
    return next(found, None)


def _holds_sides(sample: list[Row], speaker: int, column: int | None) -> bool:
    """Whether a speaker column names a side, rather than holding ids such as caller_0412."""
    cells = values(sample, speaker)
    sided = [cell for cell in cells if side_of(cell)]
    if not sided or len(sided) < _SIDED_SHARE * len(cells):
        return False
    if len(set(map(side_of, sided))) == 2:
        return True
    is_ids = all(any(map(str.isdigit, cell)) for cell in sided)
    return not is_ids and (len(sided) == len(cells) or _alternate(sample, speaker, column))


def _holds_only_sides(sample: list[Row], speaker: int, column: int | None) -> bool:
    """Whether a column of any name holds the two sides, in turn, and nothing else."""
    speakers = set(values(sample, speaker))
    if len(speakers) > _MAX_SIDE_NAMES or set(map(side_of, speakers)) != set(Side):
        return False
    is_direction = not INWARD_WORDS.isdisjoint(map(names.fold, speakers))
    return (column is not None or not is_direction) and _alternate(sample, speaker, column)


def _take_turns(sample: list[Row], speaker: int, column: int | None) -> bool:
    """Whether speakers talk with each other, which callers' ids beside utterances do not."""
    if column is not None:
        return _exchanges(sample, speaker, column)
    cells = values(sample, speaker)
    return len(set(cells)) == 2 and len(cells) >= 4 and _alternate(sample, speaker, None)


def _alternate(sample: list[Row], speaker: int, column: int | None) -> bool:
    if column is not None:
        return _exchanges(sample, speaker, column)
    cells = values(sample, speaker)
    return 2 * sum(a != b for a, b in pairwise(cells)) >= len(cells)


def _exchanges(sample: list[Row], speaker: int, column: int) -> bool:
    """Whether most conversations have more than one speaker."""
    conversations = _speakers_by_conversation(sample, speaker, column)
    return 2 * sum(len(set(turns)) > 1 for turns in conversations) > len(conversations)


def _speakers_by_conversation(
    sample: list[Row], speaker: int, column: int | None
) -> list[list[str]]:
    conversations = defaultdict(list)
    current = ""
    for _, cells in sample:
        current = "" if column is None else cells[column].strip() or current
        if name := cells[speaker].strip():
            conversations[current].append(name)
    return list(conversations.values())


def _find_transcripts(
    table: Table, sample: list[Row], text: int, column: int | None, options: ImportOptions
) -> Conversations | None:
    """Recognise a conversation in each cell, or a prefixed turn in each row."""
    cells = values(sample, text)[:_SNIFFED_CELLS]
    if not any(":" in cell or "：" in cell for cell in cells):
        return None
    splitter = TurnSplitter(options.customer)
    speakers = [[turn.speaker for turn in splitter.split(cell) if turn.speaker] for cell in cells]
    if sum(len(set(turns)) > 1 for turns in speakers) >= _TRANSCRIPT_SHARE * len(cells):
        cast = find_cast(speakers, options.customer)
        return Conversations(cast, column, splitter=splitter, whole_cells=True)

    prefixed = [turns[0] for turns in speakers if turns]
    sides = {side_of(name) or name for name in prefixed}
    if 2 * len(prefixed) <= len(cells) or (len(sides) < 2 and not options.customer):
        return None
    gaps = sum(after > before + 1 for (before, _), (after, _) in pairwise(sample))
    paragraphs = len(table.names) == 1 and 0 < 2 * gaps < len(sample)
    cast = find_cast([prefixed], options.customer)
    return Conversations(cast, column, splitter=splitter, paragraphs=paragraphs)
