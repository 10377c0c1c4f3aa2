"""What the screens about model versions share."""

from collections.abc import Sequence
from typing import TypeVar

from sayso_core.database import Scope, transaction
from sayso_gateway.jobs.records import latest_job
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.models.records import model_view, version_kinds
from sayso_gateway.models.schemas import Model
from sayso_gateway.wire import Page

Item = TypeVar("Item")


def chosen_model(
    scope: Scope, version: int | None, *, trees: bool = False
) -> tuple[dict[int, str], Model | None]:
    """The versions to choose from, with their kinds, and the one asked for or else the newest."""
    with transaction(scope, snapshot=True) as db:
        kinds = {n: kind for n, kind in version_kinds(db).items() if "sct" in kind or not trees}
        version = version or next(iter(kinds), None)
        return kinds, model_view(db, version) if version else None


def training(scope: Scope) -> Job | None:
    """The last step of a training that is under way."""
    job = latest_job(scope, "evaluate")
    return job if job and not job.ended_at else None


def page_of(items: Sequence[Item], after: int, size: int) -> Page[Item]:
    """A page of a list that a stored report holds whole."""
    return Page.of(list(items[after : after + size + 1]), size, lambda _: after + size)
