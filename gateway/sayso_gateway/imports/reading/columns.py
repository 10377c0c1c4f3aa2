"""Find the columns of text and labels."""

from statistics import fmean

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading import names
from sayso_gateway.imports.reading.header import is_figure
from sayso_gateway.imports.reading.options import AmbiguousError, ImportOptions
from sayso_gateway.imports.reading.table import Row

# Utterances average five words or more, and people's names and topics two or fewer.
_PROSE_WORDS = 3
# Scripts from here up are mostly written without spaces, at about two characters a word.
_UNSPACED = "\u2e80"


def declared_column(columns: list[str], name: str | None, option: str) -> int | None:
    """The index of the column that an option names, or None if the option is not set."""
    if not name:
        return None
    for index, column in enumerate(columns):
        if names.fold(column) == names.fold(name):
            return index
    raise InvalidInputError(
        f"There is no column {name!r}. Give {option} one of {names.listing(columns)}."
    )


def find_label_column(columns: list[str], options: ImportOptions) -> int | None:
    """The declared column, or the one named label. Other names may hold a bot's guesses."""
    if options.label_column is not None:
        return declared_column(columns, options.label_column, "--label-column")
    found = _named(columns, "label") or _named(columns, "labels")
    if len(found) > 1:
        raise _ambiguous(columns, found, "labels", "--label-column")
    return found[0] if found else None


def find_text_column(
    columns: list[str], sample: list[Row], options: ImportOptions, taken: set[int | None]
) -> int:
    """The declared column, else the one with the surest name, else the only one of prose."""
    if (declared := declared_column(columns, options.text_column, "--text-column")) is not None:
        return declared
    free = [index for index in range(len(columns)) if index not in taken]
    found = _named(columns, "text")
    if not found:
        wordy = {index: _mean_words(values(sample, index)) for index in free}
        found = _best_named(columns, wordy) or _prose(columns, wordy)
    if len(found) != 1:
        raise _ambiguous(columns, found, "utterances", "--text-column")
    return found[0]


def values(sample: list[Row], index: int) -> list[str]:
    """A column's cells that are not blank, without outer space."""
    return [value for _, cells in sample if (value := cells[index].strip())]


def _named(columns: list[str], name: str) -> list[int]:
    return [i for i, column in enumerate(columns) if names.fold(column) in (name, f"{name} (2)")]


def _best_named(columns: list[str], wordy: dict[int, float]) -> list[int]:
    ranks = {index: names.text_rank(columns[index].removesuffix(" (2)")) for index in wordy}
    # A column that is blank in the first rows gives way to one that is not.
    ranks = {i: rank for i, rank in ranks.items() if rank is not None and wordy[i]} or ranks
    best = min((rank for rank in ranks.values() if rank is not None), default=None)
    found = [index for index, rank in ranks.items() if rank is not None and rank == best]
    if best and all(wordy[index] < 2 for index in found):
        # A loose name over single words, such as `input` over "voice", is no surer than prose.
        found += [i for i in wordy if wordy[i] >= _PROSE_WORDS]
    return found


def _prose(columns: list[str], wordy: dict[int, float]) -> list[int]:
    """The wordiest kind of column there is, among those not named as something else."""
    open_to = {i: mean for i, mean in wordy.items() if not names.is_usual(columns[i])}
    if len(columns) == 1:
        return list(wordy)
    return (
        [index for index, mean in wordy.items() if mean >= _PROSE_WORDS]
        or [index for index, mean in open_to.items() if mean > 1]
        or [index for index, mean in open_to.items() if mean]
    )


def _mean_words(cells: list[str]) -> float:
    """The mean number of words in a cell, figures not counted."""
    counts = [
        sum(not is_figure(word) for word in cell[:200].split())
        + sum(character >= _UNSPACED for character in cell[:200]) / 2
        for cell in cells[:100]
    ]
    return fmean(counts) if counts else 0


def _ambiguous(columns: list[str], found: list[int], what: str, option: str) -> InvalidInputError:
    candidates = names.listing(columns[index] for index in found)
    lead = f"could be in any of {candidates}" if found else "seem to be in no column"
    return AmbiguousError(
        f"The {what} {lead}. Choose with {option}; the columns are {names.listing(columns)}.",
        option.removeprefix("--").replace("-", "_"),
        [columns[index] for index in found] or columns,
    )
