"""What every group of a project's calls needs."""

from os import PathLike
from pathlib import Path

from sayso.client.folders import zipped
from sayso.client.transport import Transport
from sayso_gateway.imports.schemas import Upload
from sayso_gateway.projects.schemas import Project


class ProjectCalls:
    def __init__(self, transport: Transport, project: Project) -> None:
        self.id = project.id
        self.name = project.name
        self._transport = transport
        self._path = f"/projects/{project.id}"

    def _upload(self, source: str | PathLike[str]) -> int:
        path = Path(source)
        if path.is_dir():
            with zipped(path) as packed:
                return self._upload(packed)
        # A name that is not valid Unicode only labels the import, so it may lose a character.
        name = path.name.encode(errors="replace").decode()
        with path.open("rb") as file:
            # A declared size lets the gateway refuse a huge file at once; a pipe has none.
            chunks = iter(lambda: file.read(1 << 20), b"")
            size = {"Content-Length": str(path.stat().st_size)} if path.is_file() else {}
            return self._transport.call(
                Upload,
                "POST",
                f"{self._path}/uploads",
                params={"name": name},
                content=chunks,
                headers=size,
            ).id
