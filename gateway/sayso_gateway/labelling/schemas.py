from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sayso_gateway.guides.schemas import Remark
from sayso_gateway.labels.schemas import Selected
from sayso_gateway.wire import MAX_ID, Id, Name, Reply, Request

MAX_ITEMS = 100_000
MAX_OVERLAP = 20
MAX_HELD = 50

TypeIds = Annotated[list[Id], Field(max_length=100)]
ItemState = Literal["waiting", "agreed", "disputed", "settled"]
Dispute = Literal["disagreement", "unsure", "outdated", "contradiction"]


class BatchSettings(Request):
    name: Name | None = Field(None, description="What to call the batch.")
    size: int = Field(1000, ge=1, le=MAX_ITEMS, description="The most items, drawn at random.")
    which: Literal["unlabelled", "labelled", "all"] = Field(
        "unlabelled", description="The utterances to draw from."
    )
    matching: str = Field(
        "", max_length=2000, description="Draw only from those that a search for this matches."
    )
    import_id: int | None = Field(
        None, ge=1, le=MAX_ID, description="Draw only from this imported file."
    )
    overlap: int = Field(1, ge=1, le=MAX_OVERLAP, description="Labellers who answer an item.")
    overlap_share: float = Field(
        1, gt=0, le=1, description="The share of items with that overlap; the rest get one answer."
    )
    clones: bool = Field(
        True, description="Hand out one utterance of a clone family, and label all when settling."
    )
    mask: bool = Field(True, description="Hide personal details from the labellers.")
    lease_seconds: int = Field(
        600, ge=1, le=86_400, description="How long an idle labeller keeps an item."
    )


class NewBatch(BatchSettings):
    among: Selected | None = Field(None, description="Draw only from these.")


class BatchEdit(Request):
    state: Literal["open", "paused", "closed"] = Field(
        description="Closing is final: it withdraws what is unanswered, and keeps the answers."
    )


class Batch(Reply):
    id: int
    name: str
    state: Literal["open", "paused", "closed"]
    overlap: int
    overlap_share: float
    clones: bool
    mask: bool
    lease_seconds: int
    author: str
    created_at: datetime
    items: int
    planned_answers: int
    answers: int
    waiting: int = Field(description="Items that lack an answer.")
    settled: int


class BatchProgress(Batch):
    agreed: int = Field(description="Items that can be settled as they were answered.")
    disputed: int = Field(description="Items that an analyst has to decide.")


class GivenAnswer(Reply):
    labeller: str
    types: list[int] | None = Field(description="As they are after any merges. Null if unsure.")


class Item(Reply):
    utterance: int
    position: int
    text: str
    state: ItemState
    dispute: Dispute | None
    answers: list[GivenAnswer] = Field(description="Empty until all are in.")
    types: list[int] = Field(description="Those that it is labelled with now.")


class Decision(Request):
    types: TypeIds = Field(description="All that apply; empty if none does.")
    add_to_guide: bool = Field(False, description="Show it as a case in the guide's draft.")
    note: Remark = Field("", description="The reason, for the guide.")

    @model_validator(mode="after")
    def _note_has_a_place(self) -> Self:
        if self.note and not self.add_to_guide:
            raise ValueError("A note is kept only in the guide, so it needs add_to_guide.")
        return self


class Take(Request):
    limit: int = Field(5, ge=1, le=MAX_HELD, description="How many items to hold.")


class Answer(Request):
    utterance: Id
    types: TypeIds | None = Field(None, description="All that apply; empty if none does.")
    unsure: bool = Field(False, description="In place of `types`: leave it to an analyst.")
    guide: Id | None = Field(None, description="The version that was followed. Default: latest.")

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.unsure == (self.types is not None):
            raise ValueError("Give either types, which may be empty, or unsure.")
        return self


class OwnAnswer(Reply):
    utterance: int
    types: list[int] | None = Field(description="Null if unsure.")


class QueueItem(Reply):
    utterance: int
    text: str


class RecentAnswer(OwnAnswer, QueueItem):
    pass


class Hand(Reply):
    guide: int = Field(description="The latest published version.")
    items: list[QueueItem] = Field(description="All that the caller holds. Empty if none is left.")


class Choice(Reply):
    id: int
    name: str


class Queue(Reply):
    guide: int = Field(description="The latest published version.")
    multi_label: bool
    types: list[Choice] = Field(description="That version's.")
    answered: int = Field(description="By the caller, in this project.")
    recent: list[RecentAnswer] = Field(description="Their latest that can still be corrected.")


class TypeAgreement(Reply):
    type: int
    name: str
    items: int = Field(description="Shared items to which someone gave the type.")
    alpha: float | None
    confused_with: int | None = Field(description="The type most often given in its place.")


class LabellerAgreement(Reply):
    labeller: str
    answers: int
    unsure: int
    shared: int = Field(description="Their items that a colleague answered too.")
    alpha: float | None = Field(description="Between their answers and each colleague's.")


class Agreement(Reply):
    """Krippendorff's alpha: 1 is full agreement and 0 is chance. Null if nothing varies."""

    items: int = Field(description="Those with two answers or more, not counting the unsure.")
    unanimous: int
    alpha: float | None = Field(description="Two answers agree if they have the same types.")
    types: list[TypeAgreement] = Field(description="The lowest first.")
    labellers: list[LabellerAgreement] = Field(description="By name.")
