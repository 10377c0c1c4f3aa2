"""The client's calls for a project's findings: the overview, the report and exports."""

from os import PathLike
from pathlib import Path

from sayso.client.calls import ProjectCalls
from sayso_gateway.exports.schemas import ExportedFile, Format, Unit
from sayso_gateway.overview.schemas import Basis, DateOrder, NextStep, Timeline, Traffic


class ResultCalls(ProjectCalls):
    """Part of `ProjectClient`."""

    def traffic(self, by: Basis | None = None) -> Traffic:
        """What people ask for: by types if there are any, and else by clusters."""
        return self._transport.get(Traffic, f"{self._path}/traffic", by=by)

    def timeline(
        self, by: Basis | None = None, *, column: str | None = None, order: DateOrder | None = None
    ) -> Timeline:
        path = f"{self._path}/timeline"
        return self._transport.get(Timeline, path, by=by, column=column, order=order)

    def next_step(self) -> NextStep:
        return self._transport.get(NextStep, f"{self._path}/next-step")

    def save_report(self, out: str | PathLike[str], *, mask: bool = True) -> None:
        """Write the report on the current taxonomy, as one HTML file."""
        self._transport.download(f"{self._path}/report.html", Path(out), mask=mask)

    def export(
        self,
        out: str | PathLike[str],
        *,
        format: Format = "xlsx",
        per: Unit | None = None,
        mask: bool | None = None,
    ) -> ExportedFile:
        """Write a table of the utterances or calls with their types, or a bot platform's file.

        A bot's examples are masked unless `mask` is false. The result says what was renamed,
        changed or left out to fit the platform.
        """
        body = {"format": format, "per": per, "mask": mask}
        made = self._transport.run("POST", f"{self._path}/exports", body).export
        assert made
        self._transport.download(f"{self._path}/downloads/{made.download}", Path(out))
        return made
