from pydantic import Field, computed_field

from sayso_core.taxonomy import Source
from sayso_gateway.wire import Reply


class Reduction(Reply):
    """How many different utterances are left after each stage: Table I of Begeja et al."""

    id: int
    rule_version: int
    encoder: str = Field(description="The model and revision that made the families' vectors.")
    utterances: int
    distinct_texts: int
    after_normalization: int
    after_entities: int
    families: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def redundancy(self) -> float:
        """The share of utterances that an analyst need not read, being clones of another."""
        return 1 - self.families / self.utterances if self.utterances else 0.0

    def encoder_note(self, language: str) -> str | None:
        """What to tell the user when the language and the encoder do not go together."""
        model, is_english = self.encoder.partition("@")[0], language.lower()[:3].strip("-_") == "en"
        if is_english and model == "paraphrase-multilingual-MiniLM-L12-v2":
            return (
                "The multilingual encoder read this text, with the rules for English. If it is in "
                "another language, set that for better families and names."
            )
        if not is_english and model == "all-MiniLM-L6-v2":
            return (
                "The English encoder read this text, so results follow spelling more than meaning."
            )
        return None

    def stages(self) -> list[tuple[str, int]]:
        """The rows of the table, for people to read."""
        return [
            ("Utterances", self.utterances),
            ("Different texts", self.distinct_texts),
            ("After normalisation", self.after_normalization),
            ("After entity extraction", self.after_entities),
            ("Clone families", self.families),
        ]


class Family(Reply):
    family: int
    text: str = Field(description="The representative: the family's most frequent wording.")
    count: int = Field(description="Its number of utterances.")


class Label(Reply):
    type: int
    verdict: bool
    source: Source = Field(description="How it was given: one by one, with its family, ...")
    change: int = Field(description="The revision that gave it.")


class Utterance(Reply):
    id: int
    text: str
    columns: dict[str, str] = Field(description="The other columns of its row, as uploaded.")
    import_id: int
    source_row: int
    conversation_id: int | None
    position: int | None
    speaker: str | None
    is_customer: bool
    labels: list[Label]
    complete: bool = Field(description="No type applies beyond those with a yes in `labels`.")
