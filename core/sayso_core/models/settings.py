"""What a user may ask of training."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class TrainingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["hybrid", "boostexter", "sct", "sct-set"] = Field(
        "hybrid", description="`hybrid` is the most accurate; the last two are readable trees."
    )
    split: Literal["cross-validation", "80/20"] = Field(
        "cross-validation", description="How it is tested. Either way it learns from all labels."
    )
    method: Literal["default", "paper"] = Field(
        "default", description="For trees: `paper` keeps to its questions and pruning."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="For trees: deals the sentences for pruning.")
    matcher: bool = Field(False, description="For trees: also grow the robust matcher.")

    @property
    def service(self) -> str:
        """The service that trains and serves this kind."""
        return "sct" if self.kind.startswith("sct") else "metric"

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.service != "sct" and (self.method != "default" or self.seed or self.matcher):
            raise ValueError("method, seed and matcher belong to the kinds sct and sct-set")
        return self
