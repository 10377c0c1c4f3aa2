from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from sayso_gateway.wire import Reply, Request

MAX_IDS = 10_000
HOLDINGS = {
    "words": "any of their words that its trees ask about",
    "vectors": "their sentence vectors, and hashes of their words",
    "hashes": "hashes of their words",
}

PersonId = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=1000),
    Field(coerce_numbers_to_str=True),
]


class ErasureRequest(Request):
    ids: list[PersonId] = Field(
        min_length=1, max_length=MAX_IDS, description="Matched exactly, apart from outer space."
    )
    column: str | None = Field(
        None, description="Any imported column. By default, each file's declared id column."
    )


class HoldingVersion(Reply):
    """A model version that learned from erased utterances. Only deleting it removes that."""

    version: int
    kind: str
    production: bool
    holds: Literal["words", "vectors", "hashes"] = Field(
        description="Trees quote words. A hybrid model keeps each utterance's sentence vector and "
        "hashes of its words, and BoosTexter the hashes alone."
    )


class Erasure(Reply):
    id: int | None = Field(description="Null in a dry run, or if nothing matched.")
    utterances: int = Field(description="The customers' utterances.")
    other_turns: int = Field(description="The turns of agents and bots in their conversations.")
    conversations: int
    versions: list[HoldingVersion] = Field(description="Those that have not been deleted since.")
    author: str
    created_at: datetime


class ErasureOutcome(Erasure):
    """What an erasure did or, in a dry run, would do. What it adds to the record is not kept."""

    unmatched: list[str] = Field(description="The ids that no utterance has.")
    other_case: int = Field(description="Rows left alone, whose id differs only in its capitals.")
    files: int = Field(description="Uploads and downloads: any of them could hold the text.")
    replaced: list[str] = Field(
        description="Words and ids of this person alone, found in names, notes, rules or tests."
    )
    examples: list[str] = Field(description="In a dry run, the first few utterances.")
    job: int | None = Field(None, description="The job that clusters what is left.")
