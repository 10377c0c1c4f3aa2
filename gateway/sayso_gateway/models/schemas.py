from datetime import datetime

from pydantic import Field

from sayso_core.models.schemas import NamedType, Version
from sayso_gateway.wire import Id, Reply, Request


class Model(Version):
    production: bool
    evaluation: int | None = Field(description="Its test on its own held-out labels.")
    metric: float | None = Field(description="The NLU metric of that test.")
    accuracy: float | None = Field(description="In that test, which is not the same as on traffic.")


class NewPromotion(Request):
    version: Id


class Renamed(Reply):
    id: int
    before: str
    after: str


class TypeChanges(Reply):
    """What a caller will see differently from one version to another."""

    added: list[NamedType]
    removed: list[NamedType]
    renamed: list[Renamed]

    @classmethod
    def between(cls, before: Version, after: Version) -> "TypeChanges":
        old, new = ({each.id: each for each in version.types} for version in (before, after))
        return cls(
            added=[each for each in after.types if each.id not in old],
            removed=[each for each in before.types if each.id not in new],
            renamed=[
                Renamed(id=each.id, before=old[each.id].name, after=each.name)
                for each in after.types
                if old.get(each.id, each) != each
            ],
        )


class Promotion(Reply):
    version: int
    previous: int
    types: TypeChanges


class PastPromotion(Reply):
    id: int
    version: int
    author: str
    created_at: datetime
