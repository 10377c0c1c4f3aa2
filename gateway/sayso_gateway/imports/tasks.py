"""The import job."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from sayso_core.database import Transaction
from sayso_core.files import StoredFile
from sayso_core.jobs.attempt import Attempt, Task
from sayso_gateway.history.edit import Edit
from sayso_gateway.imports.annotations import import_annotations
from sayso_gateway.imports.incoming import Incoming
from sayso_gateway.imports.labels import import_labels
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.utterances import Reading, Utterance
from sayso_gateway.imports.records import add_import, earlier_import
from sayso_gateway.imports.schemas import Import, ImportOutcome, Layout, NewImport
from sayso_gateway.imports.uploads import reading_upload
from sayso_gateway.teams.limits import check_stored_utterances

ROWS_A_REPORT = 5000


def import_files(job: Attempt) -> None:
    """Add every file of the request in one transaction, so a bad row leaves nothing behind."""
    request = NewImport(**job.claim.arguments["request"])
    with job.finishing() as db:
        job.result["imports"] = []
        for upload in request.uploads:
            with reading_upload(job.scope, upload, request.options) as (file, reading):
                outcome = _import_file(job, db, file, reading, request.options)
            job.result["imports"].append(outcome.model_dump(mode="json"))
            db.execute("DROP TABLE incoming")
        check_stored_utterances(db)


def _import_file(
    job: Attempt, db: Transaction, file: StoredFile, reading: Reading, options: ImportOptions
) -> ImportOutcome:
    incoming = Incoming(db)
    incoming.stage(_reported(job, f"Reading {file.name}", reading))
    layout = Layout.model_validate(reading.layout)
    if earlier := earlier_import(db, file, options, layout.sheet):
        return ImportOutcome(**dict(earlier), repeated=True)

    job.report(f"Saving {file.name}")
    skipped = dict(reading.skipped)
    if options.id_column:
        skipped["id repeated in the file"] = incoming.drop_repeated_ids()
        skipped["id already in the project"] = incoming.match_held_ids()
    import_id = db.allocate_ids("import")[0]
    first_id, (rows, other_turns, conversations) = incoming.add(import_id)
    has_spans = reading.layout.has_spans
    if (cells := incoming.label_cells()) or reading.types or has_spans:
        edit = Edit.begin(db, job.claim.arguments["author"])
        edit.summary = f"Imported the labels of {file.name}"
        import_labels(edit, cells, first_id, reading.types)
        if has_spans:
            import_annotations(edit, first_id)
        edit.record("import")
    record = Import(
        id=import_id,
        name=file.name,
        layout=layout,
        rows=rows,
        other_turns=other_turns,
        conversations=conversations,
        skipped={reason: count for reason, count in skipped.items() if count},
        created_at=datetime.now(UTC),
    )
    add_import(db, record, file, options)
    return ImportOutcome(**dict(record), repeated=False)


def _reported(job: Attempt, stage: str, utterances: Iterable[Utterance]) -> Iterator[Utterance]:
    for done, utterance in enumerate(utterances):
        if done % ROWS_A_REPORT == 0:
            job.report(stage, done)
        yield utterance


TASKS: dict[str, Task] = {"import": import_files}
