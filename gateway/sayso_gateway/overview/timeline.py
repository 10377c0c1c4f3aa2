"""The largest reasons for contact over time."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import InvalidInputError
from sayso_core.records.clusterings import clusters_of, stored_clustering
from sayso_core.records.reductions import current_reduction, load_members
from sayso_core.rpc import stubs
from sayso_core.v1.feedback_pb2 import MembershipRequest
from sayso_gateway.overview import dates
from sayso_gateway.overview.schemas import Basis, DateOrder, Reason, Series, Timeline
from sayso_gateway.overview.traffic import traffic_by

MOST_SERIES = 5  # more lines than this cannot be told apart
SAMPLE = 200  # utterances from each end of the project, in which to look for dates
_BIRTH = re.compile(r"(?i)birth|born|\bdob\b")

Ids = NDArray[np.int32]
Weighted = tuple[Ids, NDArray[np.float16] | None]


def timeline(
    scope: Scope, by: Basis | None, column: str | None, order: DateOrder | None
) -> Timeline:
    """It reads one cell of every utterance and, by types, fits each type that it shows."""
    with transaction(scope) as db:
        columns = date_columns(db)
    if column is not None and column not in columns:
        raise InvalidInputError(f"The project has no column of dates named {column!r}.")
    if not columns:
        return Timeline(columns=[])
    column, traffic = column or columns[0], traffic_by(scope, by)
    with transaction(scope, snapshot=True) as db:
        reduction = current_reduction(db) if traffic.coverage else stored_clustering(db).reduction
        cells = _utterances_by_cell(db, column, reduction.last_utterance_id)
    proven, doubtful = dates.find_order(sorted(cells))
    if doubtful and not order:
        return Timeline(columns=columns, column=column, ambiguous=doubtful)
    days = {cell: day for cell in cells if (day := dates.read_date(cell, order or proven))}
    if not days:
        return Timeline(columns=columns, column=column, undated=reduction.utterances)

    period, starts, places = dates.periods_of(np.array(list(days.values()), "datetime64[D]"))
    # One place past the periods takes the undated, the agents' turns and any later utterance.
    place_of = np.full(reduction.last_utterance_id + 2, len(starts), np.int32)
    for cell, place in zip(days, places, strict=True):
        place_of[cells[cell]] = place

    def by_period(ids: Ids, weights: NDArray[np.float16] | None) -> list[float]:
        sums = np.bincount(place_of.take(ids, mode="clip"), weights, len(starts) + 1)
        return [round(float(each), 1) for each in sums[:-1]]

    top = [reason for reason in traffic.reasons[:MOST_SERIES] if reason.utterances]
    members = _of_types(scope, top) if traffic.coverage else _of_clusters(scope, top)
    totals = np.bincount(place_of)[:-1].tolist()
    return Timeline(
        columns=columns,
        column=column,
        period=period,
        starts=starts,
        totals=totals,
        series=[
            Series(id=reason.id, name=reason.name, utterances=by_period(*weighted))
            for reason, weighted in zip(top, members, strict=True)
        ],
        undated=reduction.utterances - sum(totals),
    )


def date_columns(db: Transaction) -> list[str]:
    """The imported columns that hold dates, by name, and any date of birth last."""
    rows = db.execute(
        """
        SELECT key, left(btrim(value), %(length)s) FROM (
            (SELECT columns FROM utterances WHERE project_id = %(project)s ORDER BY id LIMIT %(n)s)
            UNION ALL (
                SELECT columns FROM utterances WHERE project_id = %(project)s
                ORDER BY id DESC LIMIT %(n)s
            )
        ) ends, jsonb_each_text(columns) WHERE btrim(value) <> ''
        """,
        length=dates.LENGTH,
        n=SAMPLE,
    )
    cells = defaultdict(list)
    for name, cell in rows:
        cells[name].append(cell)
    found = [name for name, sample in cells.items() if dates.holds_dates(sample)]
    return sorted(found, key=lambda name: (bool(_BIRTH.search(name)), name))


def _utterances_by_cell(db: Transaction, column: str, last: int) -> dict[str, Ids]:
    rows = db.execute(
        """
        SELECT left(btrim(columns ->> %(column)s), %(length)s), string_agg(int4send(id), '')
        FROM utterances WHERE project_id = %(project)s AND is_customer AND id <= %(last)s GROUP BY 1
        """,
        column=column,
        length=dates.LENGTH,
        last=last,
    )
    return {cell: np.frombuffer(ids, ">i4") for cell, ids in rows if cell}


def _of_types(scope: Scope, types: list[Reason]) -> Iterator[Weighted]:
    """By chance and not by label, or the chart would show which weeks were labelled."""
    for each in types:
        request = MembershipRequest(scope=stubs.scope_message(scope), type=each.id)
        reply = stubs.feedback().Membership(request)
        yield np.frombuffer(reply.utterances, "<i4"), np.frombuffer(reply.chances, "<f2")


def _of_clusters(scope: Scope, clusters: list[Reason]) -> Iterator[Weighted]:
    with transaction(scope, snapshot=True) as db:
        clustering = stored_clustering(db)
        members = load_members(db, clustering.reduction)
        cluster_of = clusters_of(db, clustering.id, members.family_ids)
    for each in clusters:
        yield members.utterance_ids[cluster_of == each.id], None
