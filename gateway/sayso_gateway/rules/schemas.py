from datetime import datetime
from typing import Annotated

from pydantic import Field

from sayso_core.rules import EncoderName, RuleSet
from sayso_gateway.imports.reading.limits import MAX_TEXT_LENGTH
from sayso_gateway.wire import Id, Reply, Request

LanguageCode = Annotated[str, Field(min_length=2, max_length=35, examples=["en", "de", "pt-BR"])]
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]


class RuleVersion(Reply):
    version: int
    digest: str
    language: str
    edited: bool = Field(description="False for a language's built-in rules.")
    author: str
    created_at: datetime


class Rules(RuleVersion):
    rules: RuleSet


class NewRules(Request):
    rules: RuleSet
    replaces: Id | None = Field(
        None, description="The version that was edited. If a later one exists, the answer is 409."
    )


class DraftRules(Request):
    rules: RuleSet


class FamilyPart(Reply):
    text: str = Field(description="Its most frequent wording.")
    count: int


class FamilyChange(Reply):
    parts: list[FamilyPart] = Field(description="The largest.")
    size: int = Field(description="The number of all its parts.")
    utterances: int


class RulePreview(Reply):
    families_before: int
    families_after: int
    merging: int = Field(description="New families that would draw on several present ones.")
    splitting: int = Field(description="Present families that would come apart.")
    merges: list[FamilyChange] = Field(description="The largest.")
    splits: list[FamilyChange]


class NewEncoder(Request):
    encoder: EncoderName


class NewLanguage(Request):
    language: LanguageCode


class AnalysisRequest(Request):
    texts: list[Text] = Field(max_length=100)
    rules: RuleSet | None = Field(None, description="Rules to try in place of the project's.")


class Token(Reply):
    text: str
    start: int = Field(description="An offset in code points into the original text.")
    end: int


class Entity(Reply):
    kind: str
    value: str
    start: int
    end: int


class Analysis(Reply):
    tokens: list[Token]
    entities: list[Entity]
    terms: list[str]
    family_key: str = Field(description="Texts with the same key are clones.")


class Analyses(Reply):
    items: list[Analysis]
