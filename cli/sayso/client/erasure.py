"""The client's calls for erasing people and model versions."""

from collections.abc import Iterator
from contextlib import suppress

from sayso.client.calls import ProjectCalls
from sayso_core.errors import SaysoError
from sayso_gateway.erasure.schemas import Erasure, ErasureOutcome


class ErasureCalls(ProjectCalls):
    """Part of `ProjectClient`."""

    def erase(
        self, *ids: str | int, column: str | None = None, dry_run: bool = False
    ) -> ErasureOutcome:
        """Erase for good the conversations with these ids, in `column` or the declared one."""
        options = {"json": {"ids": ids, "column": column}, "params": {"dry_run": dry_run}}
        outcome = self._transport.call(ErasureOutcome, "POST", f"{self._path}/erasures", **options)
        if outcome.job:
            # The erasure is done, and the caller needs its outcome whatever becomes of this.
            with suppress(SaysoError):
                self._transport.run("GET", f"/jobs/{outcome.job}")
        return outcome

    def erasures(self) -> Iterator[Erasure]:
        """Newest first, each with the model versions that still hold some of it."""
        return self._transport.items(Erasure, f"{self._path}/erasures")

    def delete_model(self, version: int) -> None:
        """Erase a version, with its tests."""
        self._transport.send("DELETE", f"{self._path}/models/{version}")
