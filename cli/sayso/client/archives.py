"""The client's calls for moving a whole project between deployments."""

from os import PathLike
from pathlib import Path

from sayso.client.calls import ProjectCalls
from sayso_gateway.archives.schemas import PART_BYTES, SUFFIX, ArchivedFile
from sayso_gateway.imports.schemas import Upload


class ArchiveCalls(ProjectCalls):
    """Part of `ProjectClient`."""

    def archive(self, out: str | PathLike[str]) -> ArchivedFile:
        """Write the whole project, unmasked, as one file."""
        made = self._transport.run("POST", f"{self._path}/archives").archive
        assert made
        self._transport.download(f"{self._path}/archives/{made.id}", Path(out))
        return made

    def restore(self, archive: str | PathLike[str]) -> None:
        """Fill this project, which must be empty, from an archive: all of it or nothing."""
        uploads: list[int] = []
        with Path(archive).open("rb") as file:
            while (part := file.read(PART_BYTES)) or not uploads:
                options = {"params": {"name": f"part{SUFFIX}"}, "content": part}
                uploads.append(
                    self._transport.call(Upload, "POST", f"{self._path}/uploads", **options).id
                )
        self._transport.run("POST", f"{self._path}/restore", {"uploads": uploads})
