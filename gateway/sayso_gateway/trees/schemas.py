from collections.abc import Iterable
from typing import Literal

from pydantic import Field, computed_field

from sayso_core.metarules import Metarules
from sayso_gateway.predictions.schemas import Step
from sayso_gateway.rules.schemas import Text, Token
from sayso_gateway.wire import MAX_ID, Id, Reply, Request

TreeFormat = Literal["text", "json", "svg", "regex"]


class Branch(Reply):
    """Where a yes to a question leads. A no leads to the next branch of the same depth."""

    depth: int = Field(description="The yeses above it.")
    question: str | None = Field(description="Null for the branch that takes all the rest.")
    leaf: int | None = Field(description="Null, like the fields below, if more questions follow.")
    answer: str | None
    agree: int | None = Field(description="The training sentences here that had the answer.")
    total: int | None


class Outline(Reply):
    titles: list[str] = Field(description="Of this tree and its fellows, by number.")
    branches: list[Branch]

    def leaf_after(self, path: Iterable[Step]) -> int | None:
        """The leaf at the end of a prediction's path through this tree."""
        at = 0
        for step in path:
            depth = self.branches[at].depth
            if step.answer and self.branches[at].leaf is not None:
                break
            at += 1
            while not step.answer and self.branches[at].depth > depth:
                at += 1
        return self.branches[at].leaf


class RuleExample(Reply):
    text: str
    count: int
    types: list[str] = Field(description="Its labels when the version was trained.")
    matched: list[Token] = Field(description="What gave the yeses; in a role tree, the phrase.")


class Rule(Reply):
    path: list[Step]
    examples: list[RuleExample] = Field(description="The most frequent that reach the leaf.")


class Constraint(Reply):
    role: str
    kind: str = Field(description="The grammar that found the phrase.")
    value: str
    text: str
    start: int = Field(
        ge=0, le=MAX_ID, description="In code points of the sentence that it came from."
    )
    end: int = Field(ge=0, le=MAX_ID)
    inherited: bool = Field(description="It came from the previous frame.")


class Conjunction(Reply):
    all_of: list[Constraint] = Field(min_length=1)


class Clause(Reply):
    any_of: list[Conjunction] = Field(min_length=1)


class Frame(Reply):
    """What to display, under which constraints."""

    attributes: list[str]
    clauses: list[Clause] = Field(
        description="All must hold. Most have one option of one constraint."
    )
    no_answer: str | None = Field(description="Why there is no answer, if there is none.")
    dependent: bool = Field(description="The sentence leans on the one before.")
    hypothesis: int = Field(
        ge=0, le=MAX_ID, description="Which of the N-best list was used, from 0."
    )
    summary: str


class Interpretation(Frame):
    version: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def constraints(self) -> list[Constraint]:
        """Those of all the clauses."""
        return [
            each for clause in self.clauses for option in clause.any_of for each in option.all_of
        ]


class InterpretationRequest(Request):
    n_best: list[Text] = Field(
        min_length=1,
        max_length=100,
        description="One sentence, or a recogniser's list, best first.",
    )
    previous: Frame | None = Field(None, description="The last reply, for a dependent sentence.")
    version: Id | None = Field(None, description="By default, the one in production.")
    metarules: Metarules | None = Field(None, description="To try, in place of the version's own.")
