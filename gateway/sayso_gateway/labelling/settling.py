"""Turning labellers' answers into labels, as one change that can be undone."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError
from sayso_core.figures import counted
from sayso_core.records.columns import integer_columns
from sayso_core.records.labels import require_type
from sayso_core.records.reductions import latest_reduction
from sayso_core.taxonomy import EVERY_OTHER_TYPE, Label, LabelKey, Source
from sayso_gateway.guides import edits
from sayso_gateway.guides.schemas import ExampleChoice
from sayso_gateway.guides.standing import standings
from sayso_gateway.history.edit import Edit
from sayso_gateway.labelling.batches import Terms, batch_terms
from sayso_gateway.labelling.items import UNSETTLED, review
from sayso_gateway.labelling.schemas import Decision
from sayso_gateway.labels.judging import CLOSENESS
from sayso_gateway.projects.records import project_view


class Outcome(NamedTuple):
    types: frozenset[int]
    complete_at: int
    """Types that are newer than this revision were not considered."""


def settle_agreed(edit: Edit, batch: int) -> None:
    terms = batch_terms(edit.db, batch)
    held = _hold_answers(edit, batch)
    newest = max((state.since for state in edit.types.values()), default=0)
    outcomes = {
        item.utterance: Outcome(
            frozenset().union(*filter(None, item.answers.values())),
            edit.revision if newest <= item.seen_at else item.seen_at,
        )
        for item in review(edit.db, batch, "answered")
        if item.state == "agreed" and held[item.utterance] == len(item.answers)
    }
    if outcomes:
        _settle(edit, terms, outcomes)
    edit.summary = f"{terms.name}: settled {counted(len(outcomes), 'agreed item')}"


def decide(edit: Edit, batch: int, utterance: int, decision: Decision) -> None:
    """An analyst's word on one item. It may be given again, and replaces the item's labels."""
    db, terms, types = edit.db, batch_terms(edit.db, batch), frozenset(decision.types)
    names = sorted(require_type(edit.types, type_id).name for type_id in types)
    if len(types) > 1 and not project_view(db).multi_label:
        raise InvalidInputError("This project gives each utterance one type. Choose the best.")
    item = next(iter(review(db, batch, None, utterance=utterance)), None)
    if item is None:
        raise NotFoundError(f"Batch {batch} has no utterance {utterance}.")
    if item.state == "waiting":
        raise ConflictError(
            f"Utterance {utterance} still waits for an answer. Close the batch to do without it."
        )
    _settle(edit, terms, {utterance: Outcome(types, edit.revision)})
    if set(standings(db, [utterance])[utterance].yes) != types:
        raise ConflictError(
            f"An audit gave utterance {utterance} another label, and only the audit can change it."
        )
    if decision.add_to_guide:
        mistaken = {id_ for given in item.answers.values() for id_ in given or ()} - types
        case = ExampleChoice.model_construct(
            note=decision.note, near_miss_of=sorted(mistaken & edit.types.keys())
        )
        edits.choose(db, utterance, case, edit.author, edit.revision)
    verdict = ", ".join(names) or "none of the types"
    edit.summary = f"{terms.name}: settled utterance {utterance} as {verdict}"


def _hold_answers(edit: Edit, batch: int) -> Counter[int]:
    """Lock the answers against corrections, and count each item's. Those that come later are not
    locked, so their items are left for the next time."""
    [utterances] = integer_columns(
        edit.db,
        ["utterance_id"],
        f"""
        (
            SELECT utterance_id FROM seats
            WHERE project_id = %(project)s AND batch_id = %(batch)s AND answered_at IS NOT NULL
                AND {UNSETTLED}
            FOR UPDATE
        ) held
        """,
        batch=batch,
    )
    return Counter(utterances.tolist())


def _settle(edit: Edit, terms: Terms, outcomes: Mapping[int, Outcome]) -> None:
    clones = _clones(edit, outcomes) if terms.clones else {}
    before = edit.labels(utterances=[*outcomes, *clones])
    held = defaultdict[int, dict[int, Label]](dict)
    for key, label in before.items():
        held[key.utterance][key.type] = label
    after = {}
    for utterance, outcome in {**clones, **outcomes}.items():
        source: Source = "utterance" if utterance in outcomes else "family"
        labels = held[utterance]
        if _is_judged_closer(labels, outcome, source):
            edit.kept += {id_ for id_, label in labels.items() if label.verdict} != outcome.types
        else:
            labels = {id_: label for id_, label in labels.items() if not label.verdict}
            labels |= dict.fromkeys(outcome.types, Label(True, source, edit.revision))
            labels[EVERY_OTHER_TYPE] = Label(False, source, outcome.complete_at)
        after.update({LabelKey(utterance, id_): label for id_, label in labels.items()})
    edit.save_labels(before, after)
    edit.count_labels([EVERY_OTHER_TYPE])  # so that it is recorded even if no label had to change
    edit.db.execute(
        """
        UPDATE seats SET settled_in = settled_in || %(revision)s::int
        WHERE project_id = %(project)s AND utterance_id = ANY(%(utterances)b::int[])
        """,
        revision=edit.revision,
        utterances=list(outcomes),
    )


def _is_judged_closer(labels: Mapping[int, Label], outcome: Outcome, source: Source) -> bool:
    """A no for some other type is no obstacle, and stays."""
    return any(
        CLOSENESS[label.source] > CLOSENESS[source]
        and (label.verdict or type_id == EVERY_OTHER_TYPE or type_id in outcome.types)
        for type_id, label in labels.items()
    )


def _clones(edit: Edit, outcomes: Mapping[int, Outcome]) -> dict[int, Outcome]:
    """The items' clones that are no items themselves, unless two items of a family differ."""
    reduction = latest_reduction(edit.db)
    rows = edit.db.execute(
        """
        SELECT items, ARRAY(
            SELECT utterance_id FROM members clone
            WHERE project_id = %(project)s AND family_id = family.id AND NOT EXISTS (
                SELECT FROM seats
                WHERE project_id = %(project)s AND utterance_id = clone.utterance_id OFFSET 0
            )
        )
        FROM (
            SELECT family_id AS id, array_agg(utterance_id) AS items FROM members
            WHERE project_id = %(project)s AND reduction_id = %(reduction)s
                AND utterance_id = ANY(%(items)b::int[])
            GROUP BY family_id
        ) family
        """,
        reduction=reduction and reduction.id,
        items=list(outcomes),
    )
    return {
        clone: outcomes[items[0]]
        for items, clones in rows
        if len({outcomes[item].types for item in items}) == 1
        for clone in clones
    }
