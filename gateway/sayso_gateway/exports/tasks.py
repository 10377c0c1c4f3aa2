"""The job that exports a project's utterances with their types."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from pydantic_core import to_json

from sayso_core import files
from sayso_core.database import transaction
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.records.labels import live_types
from sayso_gateway.exports.rows import Cell, Judged, Rows
from sayso_gateway.exports.schemas import ExportedFile, ExportRequest
from sayso_gateway.exports.spreadsheet import as_text, csv_bytes
from sayso_gateway.exports.summary import summary
from sayso_gateway.exports.verdicts import Outcome, judged_turns
from sayso_gateway.exports.workbook import write_workbook
from sayso_gateway.imports.records import all_imports
from sayso_gateway.imports.uploads import LIFETIME
from sayso_gateway.models.records import production_model
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.projects.records import project_view

BATCH = 1000


def export(job: Attempt) -> None:
    """Everything is read at one moment, so labelling meanwhile cannot upset the totals."""
    request = ExportRequest(**job.claim.arguments)
    shortened = 0
    with TemporaryFile() as output:
        with transaction(job.scope, snapshot=True) as db:
            imports, model = all_imports(db), production_model(db)
            version = model.version if model else None
            per = request.per or ("call" if any(f.conversations for f in imports) else "utterance")
            rows = Rows(imports, live_types(db), per)
            predictor = Predictor(job.scope, model.version, model.settings) if model else None
            turns = judged_turns(db, predictor, by_call=per == "call")
            with closing(turns):  # its cursor must not outlive the transaction
                cells = rows.of(_reported(job, turns, sum(f.rows + f.other_turns for f in imports)))
                if request.format == "xlsx":
                    blocks = summary(project_view(db).name, version, rows)
                    shortened = write_workbook(output, rows.header(), cells, blocks)
                else:
                    write = _write_csv if request.format == "csv" else _write_json_lines
                    write(output, rows.header(), cells)
        with job.finishing() as db:
            saved = files.save(db, f"types.{request.format}", output, lifetime=LIFETIME)
            job.result["export"] = ExportedFile(
                download=saved.id,
                format=request.format,
                per=per,
                rows=rows.totals.rows,
                version=version,
                utterances={each.value: rows.totals.outcomes[each] for each in Outcome},
                shortened_cells=shortened,
            ).model_dump()


def _reported(job: Attempt, turns: Iterable[Judged], total: int) -> Iterator[Judged]:
    job.report("Writing the rows", 0, total)
    for done, turn in enumerate(turns):
        if done % BATCH == 0:
            job.report("Writing the rows", done, total)
        yield turn
    job.report("Packing the file")


def _write_csv(output: IO[bytes], header: list[str], rows: Iterator[list[Cell]]) -> None:
    output.write(csv_bytes([list(map(as_text, header))]))
    while batch := list(islice(rows, BATCH)):
        output.write(
            csv_bytes([as_text(c) if isinstance(c, str) else c for c in row] for row in batch)
        )


def _write_json_lines(output: IO[bytes], header: list[str], rows: Iterator[list[Cell]]) -> None:
    output.writelines(to_json(dict(zip(header, row, strict=True))) + b"\n" for row in rows)


TASKS: dict[str, Task] = {"export": export}
