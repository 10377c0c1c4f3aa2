"""Sayso's own export, read back: the labels are the types that people gave."""

from dataclasses import replace

from sayso_gateway.exports.spreadsheet import from_text
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.table import Table

HEADER = ["text", "types", "given_by", "probability", "outcome", "each_type", "file", "row"]
NO_TYPE = "none of the types"

_TYPES, _OUTCOME, _EACH_TYPE = map(HEADER.index, ["types", "outcome", "each_type"])


def is_own_export(header: list[str]) -> bool:
    return header[: len(HEADER)] == HEADER


def as_exported(table: Table, options: ImportOptions) -> Table:
    """CSV loses the apostrophes that kept its cells from being formulas."""
    if table.format in ("csv", "tsv"):
        rows = ((number, list(map(from_text, cells))) for number, cells in table.rows)
        table = replace(table, rows=rows)
    return replace(table, labels=_labels) if options.label_column is None else table


def _labels(cells: list[str]) -> tuple[str, ...] | None:
    """`types` is what one would edit. `each_type` tells a model's guesses, and a name's own |."""
    account = f"; {cells[_EACH_TYPE]}"
    parts = cells[_TYPES].split("|")
    names: list[str] = []
    while parts:
        wholes = ("|".join(parts[:count]) for count in range(1, min(len(parts), 100) + 1))
        name = next((whole for whole in wholes if account.startswith(f"; {whole} (")), parts[0])
        del parts[: name.count("|") + 1]
        if name.strip() and not account.startswith(f"; {name} (model, "):
            names.append(name.strip())
        if account.startswith(f"; {name} ("):
            account = account[account.find(")", len(name) + 2) + 1 :]
    return tuple(dict.fromkeys(names)) or (() if cells[_OUTCOME] == NO_TYPE else None)
