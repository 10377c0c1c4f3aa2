"""The jobs that make an archive and restore one."""

from tempfile import TemporaryFile

from sayso_core import files
from sayso_core.database import transaction
from sayso_core.jobs.attempt import Attempt, Task
from sayso_gateway.archives.format import Reader
from sayso_gateway.archives.packing import pack
from sayso_gateway.archives.records import FILE_NAME
from sayso_gateway.archives.restoring import restore
from sayso_gateway.archives.schemas import ArchivedFile, Restoration


def archive_project(job: Attempt) -> None:
    """Everything is read at one moment, so work on the project can go on meanwhile."""
    with TemporaryFile() as content:
        with transaction(job.scope, snapshot=True) as db:
            rows = pack(db, content, job.report)
        job.report("Saving the archive")
        with job.finishing() as db:
            saved = files.save(db, FILE_NAME, content, lifetime=files.LIFETIME)
            job.result["archive"] = ArchivedFile(
                id=saved.id,
                size=saved.size,
                **{table: rows[table] for table in ("utterances", "changes", "model_versions")},
            ).model_dump()


def restore_project(job: Attempt) -> None:
    """In one transaction, so a fault anywhere in the archive leaves the project empty."""
    with TemporaryFile() as content:
        for upload in Restoration(**job.claim.arguments).uploads:
            job.report("Reading the archive")
            with transaction(job.scope) as db:
                file = files.find(db, upload)
            content.writelines(files.chunks_of(job.scope, file))
        reader = Reader(content)
        with job.finishing() as db:
            restore(db, reader, job.report)


TASKS: dict[str, Task] = {"archive": archive_project, "restore": restore_project}
