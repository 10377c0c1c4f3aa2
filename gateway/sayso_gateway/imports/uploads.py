"""Reading an uploaded file inside a job."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

from sayso_core import files
from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError, InvalidInputError, TooLargeError
from sayso_gateway.imports.masking import project_masker
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.utterances import Reading


@contextmanager
def reading_upload(
    scope: Scope, upload: int, options: ImportOptions, *, keep_every_row: bool = False
) -> Iterator[tuple[files.StoredFile, Reading]]:
    """The file and its utterances, masked if the project keeps no personal details.

    Whatever is wrong with the file is reported under its name.
    """
    with TemporaryFile() as content:
        with transaction(scope) as db:
            file = files.find(db, upload)
            files.load(db, file, content)
            masker = project_masker(db)
        mask = masker.utterance if masker else None
        try:
            yield (
                file,
                Reading(content, file.name, options, keep_every_row=keep_every_row, mask=mask),
            )
        except (ConflictError, InvalidInputError, TooLargeError) as error:
            message = masker.message(str(error)) if masker else error
            raise type(error)(f"{file.name}: {message}") from error
