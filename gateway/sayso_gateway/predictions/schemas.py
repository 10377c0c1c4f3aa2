from pydantic import Field

from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.rules.schemas import Text, Token
from sayso_gateway.wire import Id, Reply, Request

MAX_TEXTS = 1000


class PredictionRequest(Request):
    texts: list[Text] = Field(max_length=MAX_TEXTS, description="Send more as a file.")
    version: Id | None = Field(None, description="By default, the one in production.")
    explain: bool = Field(False, description="Add the nearest labelled examples.")


class FileRequest(Request):
    upload: Id
    options: ImportOptions = Field(default_factory=ImportOptions)


class FilePredictionRequest(FileRequest):
    version: Id | None = Field(None, description="By default, the one in production.")


class Choice(Reply):
    type: int
    label: str = Field(description="The type's name when the version was trained.")
    probability: float


class Neighbour(Reply):
    utterance: int
    text: str
    similarity: float


class Step(Reply):
    question: str
    answer: bool


class Prediction(Reply):
    type: int | None = Field(description="The best type's stable id; null for an empty text.")
    label: str | None
    probability: float
    out_of_scope: bool = Field(description="A router should decline, whatever the best type.")
    confidence: float = Field(description="What the version's threshold is applied to.")
    labels: list[Choice] = Field(description="The best type or, if multi-label, all that apply.")
    alternatives: list[Choice] = Field(description="The next most probable types.")
    examples: list[Neighbour] = Field(description="With `explain`, for a hybrid model.")
    path: list[Step] = Field(description="For trees: the questions that led to the answer.")
    matched: list[Token] = Field(description="For trees: the words that gave the yeses.")
    parsed: str | None = Field(description="For trees: the sentence as they read it.")


class Predictions(Reply):
    version: int
    items: list[Prediction]
