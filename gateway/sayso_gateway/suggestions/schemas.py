from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sayso_gateway.families.schemas import Family
from sayso_gateway.wire import MAX_PAGE, Id, Name, Reply, Request

PAGE = 20
DEFAULT_GOAL = 0.9

Pick = Literal["doubtful", "sample"]
Goal = Annotated[
    float,
    Field(gt=0, le=1, description="The share to have a type, of the labelled and open utterances."),
]


class Suggestion(Family):
    types: list[int] = Field(description="Up to three, the likeliest first.")


class Suggestions(Reply):
    items: list[Suggestion]
    labelled: int = Field(description="The project's utterances that have a type.")
    open: int = Field(description="Those in families that are unlabelled, and not small talk.")
    sure: int = Field(description="The open ones that accepting would label, to reach `goal`.")


class Answer(Request):
    """Give `family`, and one of the other fields."""

    family: Id
    type: Id | None = Field(None, description="It is of this type.")
    name: Name | None = Field(None, description="The same by name. A missing type is created.")
    reject: list[Id] = Field(default_factory=list, max_length=10, description="It is not of these.")
    none: bool = Field(False, description="None of the types applies.")

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if sum(map(bool, (self.type, self.name, self.reject, self.none))) != 1:
            raise ValueError(f"family {self.family} needs just one of type, name, reject and none")
        return self


class Answers(Request):
    items: list[Answer] = Field(max_length=MAX_PAGE)

    @model_validator(mode="after")
    def _each_family_once(self) -> Self:
        for family, count in Counter(answer.family for answer in self.items).items():
            if count > 1:
                raise ValueError(f"family {family} is answered {count} times")
        return self


class Acceptance(Request):
    goal: Goal = DEFAULT_GOAL
