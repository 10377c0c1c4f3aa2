"""What a user may ask of the clusterer."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_CLUSTERS = 5000


class ClusteringSettings(BaseModel):
    """How to build the tree of families, and where to cut it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: Literal["semantic", "lexical"] = Field(
        "semantic", description="`lexical` is the paper's complete-link clustering on words."
    )
    clusters: int | None = Field(
        None, ge=1, le=MAX_CLUSTERS, description="The number of clusters, when it is known."
    )
    threshold: float | None = Field(
        None,
        ge=0,
        allow_inf_nan=False,
        description="The height of the cut. A lower one gives more, purer clusters.",
    )
    min_size: int = Field(
        5, ge=1, le=10**9, description="Clusters with fewer utterances go to `other`."
    )
    ngrams: int = Field(1, ge=1, le=3, description="The lexical method's longest n-gram.")
    weighting: Literal["binary", "tf", "tfidf"] = Field(
        "binary", description="The lexical method's weights."
    )
    mask: bool = Field(True, description="Keep personal details out of the clusters' names.")
    rebuild: bool = Field(
        False, description="Build the tree again, and do not place appended families beside it."
    )

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.clusters is not None and self.threshold is not None:
            raise ValueError("give either clusters or threshold, since each decides the cut")
        if self.method == "semantic" and (self.ngrams, self.weighting) != (1, "binary"):
            raise ValueError("ngrams and weighting belong to the lexical method")
        return self

    def for_tree(self) -> dict[str, object]:
        """The settings that shape the tree. Changing any other is only another cut."""
        return self.model_dump(include={"method", "ngrams", "weighting"})
