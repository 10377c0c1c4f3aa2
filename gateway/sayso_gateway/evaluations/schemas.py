from datetime import datetime

from pydantic import Field, computed_field

from sayso_core.models.schemas import Report, TypeScore
from sayso_gateway.models.schemas import TypeChanges
from sayso_gateway.wire import Id, Reply, Request


class Evaluation(Report):
    id: int
    version: int
    file_name: str | None = Field(description="Null for a test on the version's held-out labels.")
    created_at: datetime


class Suspicion(Reply):
    labelled: int | None = Field(description="The type that the utterance probably does not have.")
    suggested: int | None = Field(description="The type that it probably has.")


class LogEntry(Reply):
    """A line of the paper's Table IV. Only a single-type utterance has the probabilities."""

    position: int
    key: int = Field(description="The utterance's id or, for a file, its place among the rows.")
    text: str
    count: int = Field(description="The utterances with this text and these labels.")
    truth: list[int]
    predicted: list[int]
    correct: bool
    truth_probability: float | None
    rival: int | None = Field(description="The runner-up if right, the winner if wrong.")
    rival_probability: float | None
    suspect_rank: int | None
    suspect: Suspicion | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def contribution(self) -> float | None:
        """What it adds to the NLU metric."""
        if self.truth_probability is None or self.rival_probability is None:
            return None
        return self.truth_probability - self.rival_probability


class Relabelling(Request):
    types: list[Id] = Field(max_length=100, description="All that apply; empty if none does.")


class TypeComparison(Reply):
    type: int
    name: str
    first: TypeScore | None
    second: TypeScore | None


class ChangedAnswer(Reply):
    key: int
    text: str
    count: int
    truth: list[int]
    first: list[int]
    second: list[int]
    gain: int = Field(description="1 if only the second is right, -1 if only the first, else 0.")


class Comparison(Reply):
    first: int = Field(description="A version.")
    second: int
    type_changes: TypeChanges
    types: list[TypeComparison] = Field(description="The greatest loss in the NLU metric first.")
    shared: int = Field(description="The utterances that both were tested on.")
    changed: int
    fixed: int
    broken: int
    utterances: list[ChangedAnswer] = Field(description="Some that changed, the broken ones first.")
