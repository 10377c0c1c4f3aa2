"""The job that reads a labelled file, for the metric service to test a version on."""

import io
from itertools import islice

from pydantic_core import to_json

from sayso_core import files
from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_core.jobs.attempt import Attempt, Task
from sayso_gateway.imports.uploads import reading_upload
from sayso_gateway.predictions.schemas import FileRequest
from sayso_gateway.taxonomy.invariants import MAX_TYPES

MAX_ROWS = 500_000


def read_labelled_file(job: Attempt) -> None:
    request = FileRequest(**job.claim.arguments)
    with reading_upload(job.scope, request.upload, request.options) as (file, reading):
        job.report(f"Reading {file.name}")
        labelled = ((row.text, row.labels) for row in reading if row.labels is not None)
        rows = list(islice(labelled, MAX_ROWS + 1))
        if not rows:
            raise InvalidInputError("No row has a label. Name their column with --label-column.")
        if len(rows) > MAX_ROWS or len({name for _, names in rows for name in names}) > MAX_TYPES:
            raise TooLargeError(
                f"A test takes {MAX_ROWS:,} rows with {MAX_TYPES:,} different labels."
            )
    with job.finishing() as db:
        stored = files.save(db, file.name, io.BytesIO(to_json(rows)), lifetime=files.LIFETIME)
        job.result["labelled_file"] = stored.id


TASKS: dict[str, Task] = {"read-labelled-file": read_labelled_file}
