"""The job that predicts a file."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from sayso_core import files
from sayso_core.jobs.attempt import Attempt, Task
from sayso_gateway.exports.spreadsheet import as_text, csv_bytes, header_with
from sayso_gateway.imports.reading.limits import MAX_TEXT_LENGTH
from sayso_gateway.imports.reading.table import BLANK
from sayso_gateway.imports.reading.utterances import Reading, Utterance
from sayso_gateway.imports.uploads import reading_upload
from sayso_gateway.jobs.schemas import PredictedFile
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.predictions.schemas import FilePredictionRequest, Prediction

FILE_NAME = "predictions.csv"
HEADER = ["text", "label", "probability", "out_of_scope", "version", "type", "alternatives"]
TREE_HEADER = ["matched", "path"]
TOO_LONG = f"longer than {MAX_TEXT_LENGTH:,} characters, so written without an answer"
ROWS_A_BATCH = 20_000  # within which a repeated text is predicted once


def predict_file(job: Attempt) -> None:
    request = FilePredictionRequest(**job.claim.arguments)
    predictor = Predictor.of(job.scope, request.version)
    with TemporaryFile() as output:
        with reading_upload(job.scope, request.upload, request.options, keep_every_row=True) as (
            _,
            reading,
        ):
            counts = _write(job, predictor, reading, output)
        skipped = Counter(reading.skipped) - Counter({BLANK: counts["blank"]})
        skipped += Counter({TOO_LONG: counts["too_long"]})
        with job.finishing() as db:
            job.result["version"] = predictor.version
            job.result["predictions"] = PredictedFile(
                download=files.save(db, FILE_NAME, output, lifetime=files.LIFETIME).id,
                rows=counts["rows"],
                out_of_scope=counts["out_of_scope"],
                skipped=skipped,
            ).model_dump()


def _write(job: Attempt, predictor: Predictor, reading: Reading, output: IO[bytes]) -> Counter[str]:
    counts: Counter[str] = Counter()
    rows = _rows(reading, counts)
    batch = list(islice(rows, ROWS_A_BATCH))
    columns, has_trees = list(reading.layout.columns), predictor.settings.service == "sct"
    header = HEADER + (TREE_HEADER if has_trees else [])
    unanswered = [""] * (len(header) - 1)
    output.write(csv_bytes([header_with(header, columns)]))
    while batch:
        job.report("Predicting", counts["rows"])
        usable = [row.text for row in batch if len(row.text) <= MAX_TEXT_LENGTH]
        texts = list(dict.fromkeys(usable))
        answers = dict(zip(texts, predictor.predict(texts, brief=True), strict=True))
        cells = {
            text: _cells(answer, predictor.version) + (_reasons(answer) if has_trees else [])
            for text, answer in answers.items()
        }
        output.write(
            csv_bytes(
                [
                    as_text(row.text),
                    *cells.get(row.text, unanswered),
                    *[as_text(row.columns.get(c, "")) for c in columns],
                ]
                for row in batch
            )
        )
        counts.update(
            rows=len(batch),
            out_of_scope=sum(answers[text].out_of_scope for text in usable),
            too_long=len(batch) - len(usable),
        )
        batch = list(islice(rows, ROWS_A_BATCH))
    return counts


def _rows(reading: Reading, counts: Counter[str]) -> Iterator[Utterance]:
    """The customers' rows. In a file of one column, a blank row between two others is an empty
    text, and keeps its place so that the result lines up with the input."""
    previous = None
    for row in reading:
        if previous and not row.columns and row.speaker is None:
            counts["blank"] += row.row - previous - 1
            yield from (Utterance(number, "", {}) for number in range(previous + 1, row.row))
        previous = row.row
        if row.is_customer:
            yield row


def _cells(answer: Prediction, version: int) -> list[object]:
    return [
        as_text("|".join(each.label for each in answer.labels)),
        f"{answer.probability:.6f}",
        str(answer.out_of_scope).lower(),
        version,
        "|".join(str(each.type) for each in answer.labels),
        as_text("|".join(each.label for each in answer.alternatives)),
    ]


def _reasons(answer: Prediction) -> list[object]:
    return [
        as_text(" ".join(words.text for words in answer.matched)),
        as_text("; ".join(step.question for step in answer.path)),
    ]


TASKS: dict[str, Task] = {"predict": predict_file}
