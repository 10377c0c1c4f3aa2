from pydantic import Field

from sayso_gateway.feedback.schemas import SearchQuery
from sayso_gateway.wire import Id, Ids, Reply, Request


class Selection(Request):
    """Some utterances: all those that any field names."""

    utterances: Ids = Field(default_factory=list)
    families: Ids = Field(default_factory=list)
    clusters: Ids = Field(default_factory=list)
    groups: Ids = Field(default_factory=list, description="From a look for new intents.")
    search: SearchQuery | None = Field(None, description="Everything that this search matches.")
    except_families: Ids = Field(
        default_factory=list, description="Strays to leave out of clusters, groups and a search."
    )


Selected = Ids | Selection
"""A plain list is a list of families."""


class Verdicts(Request):
    accept: Selected = Field(default_factory=list, description="These are of the type.")
    reject: Selected = Field(default_factory=list, description="These are not.")
    clear: Selected = Field(default_factory=list, description="Withdraw the judgement of these.")


class NoneVerdicts(Request):
    accept: Selected = Field(default_factory=list, description="No type applies to these.")
    clear: Selected = Field(default_factory=list, description="Withdraw that judgement of these.")


class Offer(Reply):
    """Unlabelled clones of utterances that all have the same label."""

    family: int
    text: str
    count: int = Field(description="The family's utterances that would get the label.")
    type: int | None = Field(description="Null for 'none of the types'.")
    verdict: bool


class OfferChoice(Request):
    """Which offers to take. With no fields, all of them."""

    families: Ids | None = None
    type: Id | None = None
