from pydantic import Field, field_validator

from sayso_gateway.imports.schemas import MAX_FILES
from sayso_gateway.wire import Id, Reply, Request

SUFFIX = ".sayso"
PART_BYTES = 64 << 20
"""The size of the uploads in which the client and the workbench send an archive."""


class ArchivedFile(Reply):
    # Not `download`, which would let every viewer fetch it from `.../downloads`.
    id: int = Field(description="For `GET .../archives/{archive}`, for a day.")
    size: int = Field(description="In bytes.")
    utterances: int = Field(description="With the turns of agents and bots.")
    changes: int
    model_versions: int


class Restoration(Request):
    uploads: list[Id] = Field(
        min_length=1,
        max_length=MAX_FILES,
        description="The archive, whole or cut anywhere into parts, in order.",
    )

    @field_validator("uploads")
    @classmethod
    def _each_once(cls, uploads: list[int]) -> list[int]:
        if len(set(uploads)) < len(uploads):
            raise ValueError("an upload is named twice")
        return uploads
