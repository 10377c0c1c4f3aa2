"""A page of the tree of types, which Grow a type and Taxonomy both show."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

from sayso_core.database import Scope, transaction
from sayso_core.records.labels import live_types
from sayso_core.taxonomy import Types
from sayso_gateway.taxonomy.outline import outline
from sayso_gateway.taxonomy.records import type_views
from sayso_gateway.taxonomy.schemas import Type

PAGE = 100

Filter = Annotated[str, Query(max_length=2000)]
Start = Annotated[int | None, Query(alias="from", ge=0)]


@dataclass(frozen=True)
class TypeList:
    types: Types  # all of them
    q: str
    depths: dict[int, int]  # of all that pass the filter
    start: int
    rows: list[Type]
    size: int = PAGE


def type_list(scope: Scope, q: str, start: int | None, showing: int | None = None) -> TypeList:
    """Without a `start`, the page that has the type `showing`."""
    with transaction(scope, snapshot=True) as db:
        types = live_types(db)
        depths = outline(types, q)
        ids = list(depths)
        if start is None or start >= len(ids):
            start = ids.index(showing) // PAGE * PAGE if showing and showing in depths else 0
        return TypeList(types, q, depths, start, type_views(db, ids[start : start + PAGE]))
