"""The summary sheet of an export: where every uploaded row went."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sayso_gateway.exports.rows import Rows
from sayso_gateway.exports.spreadsheet import Cell
from sayso_gateway.exports.verdicts import Outcome

MEANINGS = {
    Outcome.LABELLED: "A person gave its types, in Sayso or in the imported file",
    Outcome.PREDICTED: "The model gave its types",
    Outcome.NONE: "A person said that no type applies",
    Outcome.OUT_OF_SCOPE: "The model was too unsure to give a type",
    Outcome.UNASSIGNED: "There is no model, or its answer was a rejected or deleted type",
}

Block = list[Sequence[Cell]]
"""A table, whose first row is its heading."""


def summary(project: str, version: int | None, rows: Rows) -> Iterator[Block]:
    """To be called once all the rows have been made."""
    totals = rows.totals
    yield [
        ["Project", project],
        ["Made", f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"],
        ["Model", f"Version {version}" if version else "None: only people's labels are given"],
        ["A row is", f"One {rows.per}"],
        ["Rows", totals.rows],
    ]
    yield _files(rows)
    if skipped := sum((Counter(file.skipped) for file in rows.imports), Counter[str]()):
        yield [["Why rows were skipped", "Rows"], *skipped.items()]
    yield [
        ["Outcome", "Utterances", "Meaning"],
        *((each.value, totals.outcomes[each], MEANINGS[each]) for each in Outcome),
        ["All utterances", totals.outcomes.total()],
    ]
    yield _types(rows)


def _files(rows: Rows) -> Block:
    block: Block = [["File", "Utterances mined", "Agents' turns", "Skipped", "In all", "Calls"]]
    sums = [0] * 5
    for file in rows.imports:
        parts = [file.rows, file.other_turns, sum(file.skipped.values())]
        figures = [*parts, sum(parts), file.conversations]
        sums = [a + b for a, b in zip(sums, figures, strict=True)]
        block.append([file.name, *figures])
    return [*block, ["All files", *sums]]


def _types(rows: Rows) -> Block:
    totals = rows.totals
    both = totals.by_person + totals.by_model
    block: Block = [["Type", "Utterances", "By a person", "By the model", "Rows"]]
    for id_ in sorted(rows.types, key=lambda id_: -both[id_]):
        counts = [each[id_] for each in (both, totals.by_person, totals.by_model, totals.rows_with)]
        block.append([rows.types[id_].name, *counts])
    return block
