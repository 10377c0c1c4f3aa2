"""The Python client: the REST API as typed calls."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from typing import Self

from sayso.client.project import ProjectClient
from sayso.client.team import TeamClient
from sayso.client.transport import OnProgress, Transport
from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError, SaysoError
from sayso_core.settings import settings
from sayso_gateway.projects.schemas import Project
from sayso_gateway.teams.schemas import Me

__all__ = ["Client", "ProjectClient", "connect"]


class Client:
    """One team's view of a deployment. Calls that start a job return when it has ended."""

    def __init__(self, url: str, token: str, *, on_progress: OnProgress | None = None) -> None:
        self._transport = Transport(url, token, on_progress)
        self.team = TeamClient(self._transport)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def me(self) -> Me:
        """The token's name, role and team."""
        return self._transport.get(Me, "/me")

    def projects(self) -> Iterator[Project]:
        return self._transport.items(Project, "/projects")

    def create_project(
        self, name: str, *, language: str = "en", mask_imports: bool = False
    ) -> ProjectClient:
        body = {"name": name, "language": language, "mask_imports": mask_imports}
        return ProjectClient(self._transport, self._transport.post(Project, "/projects", body))

    def restore_project(self, name: str, archive: str | PathLike[str]) -> ProjectClient:
        """A new project from an archive. If the archive is refused, no project is left."""
        project = self.create_project(name)
        try:
            project.restore(archive)
        except BaseException:
            with suppress(SaysoError):
                project.delete()
            raise
        return project

    def project(
        self, name: str, *, create: bool = False, language: str | None = None
    ) -> ProjectClient:
        """The project with this name. `language` is for one that has to be created."""
        if create:
            with suppress(ConflictError):
                return self.create_project(name, language=language or "en")
        found = next(self._transport.items(Project, "/projects", name=name), None)
        if found is None:
            raise NotFoundError(f"There is no project named {name!r}; `sayso projects` lists them.")
        return ProjectClient(self._transport, found)


@contextmanager
def connect(*, on_progress: OnProgress | None = None) -> Iterator[Client]:
    """A client for `SAYSO_URL` or, without that, for the local stack, started if need be."""
    chosen = settings()
    if chosen.url:
        if not chosen.token:
            raise InvalidInputError(
                "SAYSO_URL is set but SAYSO_TOKEN is not. `sayso token create` makes a token."
            )
        with Client(chosen.url, chosen.token, on_progress=on_progress) as client:
            yield client
        return

    from sayso.local.stack import local_stack

    with (
        local_stack() as stack,
        Client(stack.url, chosen.token or stack.token, on_progress=on_progress) as client,
    ):
        yield client
