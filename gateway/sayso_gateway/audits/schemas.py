from datetime import datetime

from pydantic import Field

from sayso_gateway.wire import Id, Reply, Request

MAX_SAMPLE = 5000


class NewAudit(Request):
    size: int = Field(400, ge=1, le=MAX_SAMPLE, description="400 gives about ±3 to ±5 points.")


class Audit(Reply):
    id: int
    size: int
    answered: int
    population: int = Field(description="The utterances that it was drawn from.")
    author: str
    created_at: datetime


class AuditItem(Reply):
    """Only the text: no label, prediction, family or cluster that could sway the answer."""

    utterance: int
    text: str


class Answer(Request):
    utterance: Id
    types: list[Id] = Field(max_length=100, description="All that apply; empty if none does.")


class Answers(Request):
    answers: list[Answer] = Field(max_length=MAX_SAMPLE)


class AuditScore(Reply):
    version: int
    audit: int
    answered: int
    correct: int
    accuracy_on_traffic: float
    interval: tuple[float, float] = Field(description="95%.")
    routed: float = Field(description="The share that the version does not decline.")
    routed_wrong: float | None = Field(description="The share of those that it gets wrong.")
