"""The job that exports a project's utterances with their types."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

from sayso_core import files
from sayso_core.database import Transaction, transaction
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.records.labels import live_types
from sayso_gateway.exports.bots import PLATFORMS, write_bot
from sayso_gateway.exports.rows import Rows
from sayso_gateway.exports.schemas import FILE_NAMES, ExportedFile, ExportRequest
from sayso_gateway.exports.spreadsheet import write_csv, write_json_lines
from sayso_gateway.exports.summary import summary
from sayso_gateway.exports.verdicts import Outcome, judged_turns
from sayso_gateway.exports.workbook import write_workbook
from sayso_gateway.imports.records import all_imports
from sayso_gateway.models.records import production_model
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.projects.records import project_view

BATCH = 1000

Item = TypeVar("Item")


def export(job: Attempt) -> None:
    """Everything is read at one moment, so labelling meanwhile cannot upset the totals."""
    request = ExportRequest(**job.claim.arguments)
    with TemporaryFile() as output:
        with transaction(job.scope, snapshot=True) as db:
            facts = write_export(db, request, output, partial(_reported, job))
        with job.finishing() as db:
            saved = files.save(db, FILE_NAMES[request.format], output, lifetime=files.LIFETIME)
            made = ExportedFile(download=saved.id, format=request.format, **facts)
            job.result["export"] = made.model_dump()


def write_export(
    db: Transaction,
    request: ExportRequest,
    output: IO[bytes],
    reported: Callable[[Iterable[Any], int], Iterable[Any]],
) -> dict[str, Any]:
    """The rows pass through `reported`, with their number. Returns fields of `ExportedFile`."""
    if request.format in PLATFORMS:
        return write_bot(db, request, output, reported)
    project, imports, model = project_view(db), all_imports(db), production_model(db)
    version = model.version if model else None
    per = request.per or ("call" if any(f.conversations for f in imports) else "utterance")
    rows = Rows(imports, live_types(db), per)
    predictor = Predictor(db.scope, model.version, model.settings) if model else None
    turns = judged_turns(db, predictor, by_call=per == "call")
    shortened = 0
    with closing(turns):  # its cursor must not outlive the transaction
        cells = rows.of(reported(turns, sum(f.rows + f.other_turns for f in imports)))
        if request.format == "xlsx":
            blocks = summary(project.name, version, rows)
            shortened = write_workbook(output, rows.header(), cells, blocks)
        else:
            write = write_csv if request.format == "csv" else write_json_lines
            write(output, rows.header(), cells)
    return {
        "per": per,
        "rows": rows.totals.rows,
        "version": version,
        "utterances": {each.value: rows.totals.outcomes[each] for each in Outcome},
        "shortened_cells": shortened,
        "masked": project.mask_imports,
    }


def _reported(job: Attempt, items: Iterable[Item], total: int) -> Iterator[Item]:
    job.report("Writing the rows", 0, total)
    for done, item in enumerate(items):
        if done % BATCH == 0:
            job.report("Writing the rows", done, total)
        yield item
    job.report("Packing the file")


TASKS: dict[str, Task] = {"export": export}
