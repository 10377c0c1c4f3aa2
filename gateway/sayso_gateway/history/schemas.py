from datetime import datetime

from pydantic import Field

from sayso_gateway.wire import Reply, Request


class Effect(Reply):
    """What a change did or, in a dry run, would do."""

    types: int = Field(0, description="Types created, edited or removed.")
    utterances: int = Field(0, description="Utterances whose labels changed.")
    labels_added: int = 0
    labels_removed: int = 0
    annotations: int = Field(0, description="Utterances whose spans or mark of context changed.")
    kept: int = Field(0, description="Labels left alone, being a closer or a later judgement.")
    new_types: list[int] = Field(default_factory=list, description="The ids of created types.")
    merged: dict[int, int] = Field(default_factory=dict, description="Absorbed types' new ids.")


class Change(Reply):
    revision: int | None = Field(description="Null in a dry run, or if nothing had to change.")
    kind: str
    summary: str
    author: str
    effect: Effect
    undoes: int | None = None
    undone_by: int | None = None
    created_at: datetime


class Undo(Request):
    keep_later: bool = Field(
        False, description="Undo the rest where later changes overlap, instead of answering 409."
    )
