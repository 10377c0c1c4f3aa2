"""Reading types for replies."""

from collections import Counter

import numpy as np

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import ConflictError
from sayso_core.records.columns import integer_columns
from sayso_core.records.labels import live_types, require_type
from sayso_core.records.reductions import current_reduction, load_members
from sayso_core.rpc import stubs
from sayso_core.v1.clusterer_pb2 import GroupRequest
from sayso_gateway.families.records import families_by_id
from sayso_gateway.taxonomy.schemas import Division, ProposedPart, Type


def type_views(db: Transaction, ids: list[int]) -> list[Type]:
    """These live types, with their numbers of labels."""
    types = live_types(db)
    rows = db.execute(
        """
        SELECT type_id, verdict, count(*) FROM labels
        WHERE project_id = %(project)s AND removed_in IS NULL AND type_id = ANY(%(ids)b::int[])
        GROUP BY type_id, verdict
        """,
        ids=ids,
    )
    counts = Counter({(type_id, verdict): count for type_id, verdict, count in rows})
    return [
        Type(
            id=type_id,
            **require_type(types, type_id)._asdict(),
            accepted=counts[type_id, True],
            rejected=counts[type_id, False],
        )
        for type_id in ids
    ]


def propose_division(scope: Scope, type_id: int, parts: int) -> Division:
    """Cluster the families of a type's utterances."""
    with transaction(scope, snapshot=True) as db:
        name = require_type(live_types(db), type_id).name
        reduction = current_reduction(db)
        members = load_members(db, reduction)
        [accepted] = integer_columns(
            db,
            ["utterance_id"],
            """
            labels WHERE project_id = %(project)s AND type_id = %(type)s AND verdict
                AND removed_in IS NULL
            """,
            type=type_id,
        )
    sizes = Counter(members.family_ids[np.isin(members.utterance_ids, accepted)].tolist())
    if len(sizes) < parts:
        raise ConflictError(f"{name!r} has {len(sizes)} clone families, too few for {parts} parts.")
    request = GroupRequest(
        scope=stubs.scope_message(scope), reduction=reduction.id, families=sizes, groups=parts
    )
    groups = stubs.clusterer().Group(request).groups
    with transaction(scope) as db:
        examples = families_by_id(db, [family for group in groups for family in group.examples])
    return Division(
        parts=[
            ProposedPart(
                name=group.name,
                utterances=sum(sizes[family] for family in group.families),
                families=list(group.families),
                examples=[examples[family] for family in group.examples],
            )
            for group in groups
        ]
    )
