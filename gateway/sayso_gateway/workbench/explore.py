"""Explore: clusters, searches, a family's clones and a turn's call, as the address asks."""

import math
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, model_validator

from sayso_core.database import Scope, transaction
from sayso_core.records.clusterings import find_clustering
from sayso_core.records.labels import live_types
from sayso_core.records.reductions import latest_reduction
from sayso_gateway.access.dependencies import InProject
from sayso_gateway.clusters import routes as clusters
from sayso_gateway.clusters.records import cluster_totals, cluster_view
from sayso_gateway.discovery import routes as discovery
from sayso_gateway.families import routes as families
from sayso_gateway.families.records import families_by_id
from sayso_gateway.feedback.routes import SearchPage, search
from sayso_gateway.imports.records import all_imports
from sayso_gateway.jobs.records import latest_jobs
from sayso_gateway.paging import Cursor, Window
from sayso_gateway.wire import Id
from sayso_gateway.workbench.rendering import render_screen
from sayso_gateway.workbench.treemap import squarify

PAGE = 50
RECENT_JOBS = 10
FRAME = (1070, 250)  # the treemap's pixels on a laptop; it stretches to fit any other screen

router = APIRouter()

Values = dict[str, object]


class Address(BaseModel):
    utterance: Id | None = None
    family: Id | None = None
    cluster: list[Id] = Field(default_factory=list, max_length=200)
    open: Id | None = None  # which of several clusters is being read
    small_talk: bool = False
    group: Id | None = None  # of new intents
    cursor: Cursor | None = None

    q: str = Field("", max_length=2000)
    mode: Literal["auto", "words", "phrase", "meaning"] = "auto"
    state: Literal["labelled", "rejected", "unlabelled"] | None = None
    type: Id | None = None
    column: str = Field("", max_length=999)
    value: str = Field("", max_length=1000)

    pick: list[Id] = Field(default_factory=list)  # ticked clusters
    stray: list[Id] = Field(default_factory=list)  # families left out of the new type
    add: list[Id] = Field(default_factory=list)  # families that are only related, but wanted

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: Values) -> Values:
        """A form sends its empty fields too."""
        return {name: value for name, value in fields.items() if value != ""}

    @property
    def is_search(self) -> bool:
        return bool(self.q.strip() or self.state or self.type or self.column)

    @property
    def window(self) -> Window:
        return Window(PAGE, int(self.cursor or 0))


@router.get("/projects/{project}/explore")
def explore(request: Request, scope: InProject, at: Annotated[Address, Query()]) -> Response:
    with transaction(scope, snapshot=True) as db:
        types, reduction = live_types(db), latest_reduction(db)
        columns = sorted({name for each in all_imports(db) for name in each.layout.columns})
    if at.utterance:
        screen, values = "explore_call", _call(scope, at, at.utterance)
    elif at.family:
        screen, values = "explore_family", _family(scope, at, at.family)
    elif at.group:
        screen, values = "explore_group", _group(scope, at, at.group)
    elif reduction and at.is_search:
        screen, values = "explore_search", _search(scope, at)
    elif at.cluster:
        screen, values = "explore_cluster", _chosen_clusters(scope, at)
    else:
        screen, values = "explore", _all_clusters(scope, at)
    shared: Values = {"at": at, "types": types, "reduction": reduction, "columns": columns}
    return render_screen(request, scope, screen, page_size=PAGE, **shared, **values)


def _all_clusters(scope: Scope, at: Address) -> Values:
    with transaction(scope, snapshot=True) as db:
        clustering, jobs = find_clustering(db), latest_jobs(db, 0, RECENT_JOBS)
    mining = (job for job in jobs if job.kind in ("reduce", "cluster") and not job.ended_at)
    values: Values = {"clustering": clustering, "running": next(mining, None)}
    if clustering is None:
        return values
    page = clusters.list_clusters(scope, clustering.id, at.window, at.small_talk)
    sizes = [cluster.utterances for cluster in page.items]
    with transaction(scope, snapshot=True) as db:
        totals = [cluster_totals(db, clustering.id, small_talk=mark) for mark in (False, True)]
        last = page.items[-1].id if page.items else at.window.after
        rest = cluster_totals(db, clustering.id, small_talk=at.small_talk, after=last)
    labels = clusters.get_cluster_labels(scope, clustering.id).items
    return values | {
        "page": page,
        "totals": totals,
        "rest": rest,
        "labels": {each.cluster: each for each in labels},
        "slider": math.log2(clustering.settings.threshold or 1),
        "frame": FRAME,
        "tiles": squarify([*sizes, rest.utterances] if rest.utterances else sizes, *FRAME),
    }


def _chosen_clusters(scope: Scope, at: Address) -> Values:
    with transaction(scope, snapshot=True) as db:
        chosen = {id_: cluster_view(db, id_) for id_ in at.cluster}
    opened = chosen.get(at.open or 0, chosen[at.cluster[0]])
    page = clusters.list_cluster_families(scope, opened.id, at.window)
    return {"chosen": list(chosen.values()), "opened": opened, "page": page}


def _group(scope: Scope, at: Address, group: int) -> Values:
    page = discovery.list_group_families(scope, group, at.window)
    return {"page": page, "group": discovery.get_group(scope, group)}


def _search(scope: Scope, at: Address) -> Values:
    query = SearchPage(
        **at.model_dump(include={"q", "mode", "state", "type"}),
        cluster=at.cluster[0] if at.cluster else None,
        column=[f"{at.column}={at.value}"] if at.column else [],
        limit=PAGE,
        cursor=at.cursor or "0",
    )
    return {"page": search(scope, query), "query": query.model_dump(exclude={"limit", "cursor"})}


def _family(scope: Scope, at: Address, family: int) -> Values:
    page = families.list_members(scope, family, at.window)
    with transaction(scope) as db:
        return {"page": page, "family": families_by_id(db, [family])[family]}


def _call(scope: Scope, at: Address, utterance: int) -> Values:
    turn = families.get_utterance(scope, utterance)
    if turn.conversation_id is None:
        return {"turn": turn, "page": None}
    around = Window(PAGE, max((turn.position or 0) - PAGE // 2, 0))
    window = at.window if at.cursor else around
    page = families.list_turns(scope, turn.conversation_id, window)
    return {"turn": turn, "page": page, "first": window.after}
