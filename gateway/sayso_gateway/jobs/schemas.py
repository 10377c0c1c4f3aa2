from datetime import datetime
from typing import Literal

from pydantic import Field

from sayso_gateway.archives.schemas import ArchivedFile
from sayso_gateway.exports.schemas import ExportedFile
from sayso_gateway.imports.schemas import ImportOutcome
from sayso_gateway.rules.schemas import RulePreview
from sayso_gateway.wire import Reply


class Progress(Reply):
    stage: str
    done: int
    total: int | None


class PredictedFile(Reply):
    download: int = Field(description="For `GET .../downloads/{download}`, for a day.")
    rows: int
    out_of_scope: int
    skipped: dict[str, int]


class JobResult(Reply):
    """What a job made, together with what the jobs before it made."""

    imports: list[ImportOutcome] = Field(default_factory=list)
    reduction: int | None = None
    clustering: int | None = None
    version: int | None = None
    evaluation: int | None = None
    discovery: int | None = None
    guide: int | None = None
    preview: RulePreview | None = None
    predictions: PredictedFile | None = None
    export: ExportedFile | None = None
    archive: ArchivedFile | None = None
    tree_reused: bool | None = Field(None, description="The clustering is a cut of a kept tree.")


class Job(Reply):
    id: int
    project: int
    kind: str
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: Progress | None = Field(
        description="For a queued job, the progress of the project's running one."
    )
    result: JobResult
    error: str | None
    error_status: int | None = Field(description="The HTTP status that the error would have had.")
    created_at: datetime
    ended_at: datetime | None
