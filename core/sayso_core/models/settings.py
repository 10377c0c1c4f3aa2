"""What a user may ask of training."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class TrainingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["hybrid", "boostexter"] = Field(
        "hybrid", description="`hybrid` is the most accurate; `boostexter` is the paper's."
    )
    split: Literal["cross-validation", "80/20"] = Field(
        "cross-validation", description="How it is tested. Either way it learns from all labels."
    )

    @property
    def service(self) -> str:
        """The service that trains and serves this kind."""
        return "metric"
