"""A model version and the report of its test, as they are stored and as the API gives them."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from sayso_core.models.settings import TrainingSettings


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True, defer_build=True)


class NamedType(Record):
    id: int
    name: str


class LabelSource(Record):
    """Which labels a model learns from. The same values always give the same labels."""

    label_revision: int
    last_utterance_id: int
    last_audit_id: int = Field(description="The samples of audits up to this one were left out.")
    multi_label: bool


class Version(LabelSource):
    version: int
    settings: TrainingSettings
    rule_version: int
    encoder: str
    types: list[NamedType] = Field(description="With the names that they had at the time.")
    utterances: int = Field(description="The labelled utterances that it learned from.")
    threshold: float = Field(description="A text with less confidence is out of scope.")
    decision_threshold: float | None = Field(
        description="For a multi-label model, the probability from which a type applies."
    )
    always_typed: bool = Field(
        description="No training utterance was of no type, so the best type always applies."
    )
    author: str
    created_at: datetime


class TypeScore(Record):
    """A line of the paper's Table V, over the utterances that have this type alone."""

    type: int = Field(description="Negative for a file's label that the model does not know.")
    name: str
    tests: int
    correct: int
    metric: float | None
    interval: tuple[float, float] | None = Field(description="95%.")
    flagged: bool = Field(description="The metric is under 0.5.")


class Routing(Record):
    threshold: float
    routed: float = Field(description="The share with at least this confidence.")
    wrong: float = Field(description="The share of the routed ones whose best type is wrong.")
    in_use: bool = Field(description="This is the version's own threshold.")


class Example(Record):
    """An utterance of the project by its id, or a row of the tested file by its place."""

    key: int
    text: str | None = None


class Confusion(Record):
    first: int
    second: int
    first_as_second: int
    second_as_first: int
    metric: float = Field(description="Of both types' utterances together.")
    merged_metric: float = Field(description="An estimate of the same, if they were merged.")
    examples: list[Example] = Field(description="The worst mistakes.")


class DividedType(Record):
    """A type that looks like two."""

    type: int
    separation: float
    first: list[Example]
    second: list[Example]


class Shortage(Record):
    """A type that needs more examples."""

    type: int
    families: int


class Report(Record):
    metric: float | None = Field(description="The NLU metric over all single-type utterances.")
    tests: int
    correct: int
    accuracy: float | None = Field(
        description="On the tested labels. Only an audit gives the accuracy on traffic."
    )
    accuracy_interval: tuple[float, float] | None
    micro_f1: float | None
    types: list[TypeScore] = Field(description="Worst first.")
    routing: list[Routing]
    confusions: list[Confusion]
    divided_types: list[DividedType]
    shortages: list[Shortage]
    suspects: int = Field(description="How many labels are probably wrong; the test log has them.")
