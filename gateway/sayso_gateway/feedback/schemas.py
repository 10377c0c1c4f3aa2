from typing import Annotated, Literal

from pydantic import Field, computed_field

from sayso_gateway.families.schemas import Family
from sayso_gateway.wire import Id, Page, Reply, Request

Strategy = Literal["relevant", "uncertain", "margin", "diverse"]
FeatureSet = Literal["hybrid", "lexical"]


class SearchQuery(Request):
    q: str = Field("", max_length=2000, description="Words in quotes must occur as a phrase.")
    mode: Literal["auto", "words", "phrase", "meaning"] = Field(
        "auto", description="`auto` matches by words, and then lists what is related in meaning."
    )
    min_similarity: float = Field(
        0.6, ge=-1, le=1, description="The least cosine that is a match, for `meaning`."
    )
    state: Literal["labelled", "rejected", "unlabelled"] | None = Field(
        None, description="For `type` if that is given; else `rejected` is 'none of the types'."
    )
    type: Id | None = None
    cluster: Id | None = None
    column: list[Annotated[str, Field(pattern="=", max_length=2000)]] = Field(
        default_factory=list,
        max_length=50,
        description="`name=value`. Values of one column are alternatives.",
    )


class Hit(Family):
    matches: int = Field(description="Its utterances that match; 0 if it is only related.")
    types: list[int] = Field(description="The types that its utterances have.")


class SearchResults(Page[Hit]):
    families: int = Field(description="All the families with a match, on any page.")
    utterances: int = Field(description="All the matches: what labelling this search would label.")


class Estimate(Reply):
    """A number of utterances, with a 90% interval."""

    expected: float
    low: int
    high: int


class TypeCoverage(Reply):
    type: int
    labelled: int
    labelled_share: float = Field(description="Of all the project's utterances.")
    unfound: Estimate | None = Field(description="Null until the type has an example.")
    dry: bool = Field(description="More rounds are unlikely to find more.")


class Candidate(Family):
    probability: float | None = Field(description="Null until the type has an example.")
    likely: bool = Field(description="False under 0.5: only the best of the rest.")


class Candidates(Reply):
    items: list[Candidate]
    coverage: TypeCoverage
    revision: int = Field(description="The project's revision that this reply reflects.")


class UncoveredGroup(Reply):
    name: str
    utterances: int = Field(description="An estimate of those that no type covers.")
    cluster: int | None = Field(description="Null if the project has no up-to-date clustering.")
    families: list[Family] = Field(description="Typical uncovered ones, to start a type from.")


class Coverage(Reply):
    """The project's utterances in five parts that do not overlap."""

    utterances: int
    labelled: int = Field(description="They have a type.")
    unfound: int = Field(description="Estimated to be of a type, but not labelled yet.")
    uncovered: int = Field(description="Estimated to be of no type.")
    none: int = Field(description="Labelled 'none of the types'.")
    small_talk: int = Field(description="Without a type, and in a small-talk cluster.")
    types: list[TypeCoverage]
    next_types: list[UncoveredGroup] = Field(description="The largest uncovered groups.")
    revision: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def covered_share(self) -> float:
        """The estimated share that the taxonomy covers, leaving small talk aside."""
        return (self.labelled + self.unfound) / max(self.utterances - self.small_talk, 1)
