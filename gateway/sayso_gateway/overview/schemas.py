from datetime import date
from typing import Literal

from pydantic import Field

from sayso_gateway.feedback.schemas import Coverage
from sayso_gateway.wire import Reply

Basis = Literal["types", "clusters"]
DateOrder = Literal["day-first", "month-first"]
Period = Literal["day", "week", "month", "year"]


class Reason(Reply):
    """A type or a cluster, with its traffic. For a type that is labelled plus unfound."""

    id: int
    name: str
    utterances: int
    share: float = Field(description="Of all the utterances, small talk included.")
    low: float = Field(description="With `high`, a 90% interval for the share.")
    high: float
    labelled: int | None = Field(description="Null for a cluster.")


class Traffic(Reply):
    """Each type is estimated on its own, so by types the parts need not add up to the whole."""

    by: Basis
    utterances: int
    reasons: list[Reason] = Field(description="Largest first.")
    unassigned: int = Field(description="Of no type or, by clusters, in the bucket of small ones.")
    small_talk: int
    coverage: Coverage | None = Field(description="Null by clusters.")

    def share_of(self, utterances: int) -> float:
        return utterances / max(self.utterances, 1)


class NextStep(Reply):
    action: Literal["import", "cluster", "create", "grow", "train", "retrain", "check", "deliver"]
    name: str | None = Field(None, description="Of the type to grow, or the group to start from.")
    type: int | None = None
    cluster: int | None = None
    version: int | None = Field(None, description="The newest model version.")
    utterances: int | None = Field(None, description="About how many the step would take in.")


class Series(Reply):
    id: int
    name: str
    utterances: list[float] = Field(description="For each period; an estimate for a type.")


class Timeline(Reply):
    columns: list[str] = Field(description="The imported columns that hold dates.")
    column: str | None = None
    ambiguous: str | None = Field(
        None,
        description="A date that reads both ways. There are no periods until `order` is given.",
    )
    period: Period = "day"
    starts: list[date] = Field(default_factory=list, description="Weeks start on Monday.")
    totals: list[int] = Field(default_factory=list, description="The utterances of each period.")
    series: list[Series] = Field(default_factory=list, description="The largest reasons.")
    undated: int = Field(0, description="Utterances with no readable date, which are left out.")
