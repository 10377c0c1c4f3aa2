"""What a draft is made from: a sample of the labelled families, and the known confusions."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction
from sayso_core.examples import Floats
from sayso_core.records.columns import integer_columns
from sayso_core.records.labels import live_types
from sayso_core.records.reductions import Reduction, latest_reduction, load_families
from sayso_core.records.rule_sets import stored_rules
from sayso_core.records.utterances import texts_of
from sayso_core.records.vectors import load_vectors
from sayso_core.rules import RuleSet
from sayso_core.taxonomy import EVERY_OTHER_TYPE, Types
from sayso_gateway.guides import edits
from sayso_gateway.guides.lineage import successors
from sayso_gateway.guides.standing import Standing, standings
from sayso_gateway.labelling.agreement import split_pairs
from sayso_gateway.labelling.items import shared_answers

ROWS = 60_000  # in all, which bounds a draft's time and memory whatever the project's size
FEWEST, MOST = 10, 300  # rows for a type

Pairs = Counter[frozenset[int]]

HELD_OUT_LOG = """
    test_rows WHERE project_id = %(project)s AND evaluation_id = (
        SELECT max(id) FROM evaluations WHERE project_id = %(project)s AND file_name IS NULL
    )
"""


@dataclass(frozen=True)
class Material:
    """A row is an utterance that stands for its clones with the same label."""

    types: Types
    utterances: list[int]
    texts: list[str]
    standings: list[Standing]
    sizes: NDArray[np.intp]
    vectors: Floats
    empty_words: frozenset[str]
    model_confusions: Pairs
    labeller_confusions: Pairs


def gather(db: Transaction) -> Material:
    types, reduction = live_types(db), latest_reduction(db)
    successor = successors(db, types)
    utterances, sizes, vectors = [], np.empty(0, np.intp), np.empty((0, 0), np.float32)
    if reduction:
        sampled, families, sizes = _sample(db, reduction, ROWS // max(len(types), 1))
        found = load_families(db, reduction.id, np.unique(families).tolist())
        keys = found.vector_keys[np.searchsorted(found.ids, families)]
        utterances, vectors = sampled.tolist(), load_vectors(db, reduction.encoder, keys)
    model = Pairs()
    for truth, winner, count in db.execute(
        f"""
        SELECT (truth ->> 0)::int, rival, count(*) FROM {HELD_OUT_LOG}
            AND NOT correct AND rival IS NOT NULL
        GROUP BY 1, 2
        """
    ):
        if truth in successor and winner in successor:
            model[frozenset({successor[truth], successor[winner]})] += count
    splits = split_pairs(shared_answers(db, successor))
    return Material(
        types,
        utterances,
        list(texts_of(db, utterances).values()),
        list(standings(db, utterances).values()),
        sizes,
        vectors,
        _empty_words(RuleSet.model_validate_json(stored_rules(db).rules_json)),
        model,
        Pairs({pair: count for pair, count in splits.items() if pair <= types.keys()}),
    )


def _empty_words(rules: RuleSet) -> frozenset[str]:
    """Those that say nothing of an utterance's type, in the project's language."""
    classes = rules.word_classes
    return frozenset(
        (
            *rules.fillers,
            *rules.noise_words,
            *classes.determiners,
            *classes.auxiliaries,
            *classes.genitives,
        )
    )


def _sample(
    db: Transaction, reduction: Reduction, allowance: int
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
    """Utterances in order of id, with their families and how many labelled clones they stand for.

    Each type gives its largest families, of the accepted and of the rejected, and so does "none".
    """
    utterance, type_id, verdict = integer_columns(
        db,
        ["utterance_id", "type_id", "verdict::int"],
        "labels WHERE project_id = %(project)s AND removed_in IS NULL AND utterance_id <= %(last)s",
        last=reduction.last_utterance_id,
    )
    family_of, is_representative = _families(db, reduction)
    is_typed = np.isin(utterance, utterance[verdict == 1])
    usable = (family_of[utterance] > 0) & ~((type_id == EVERY_OTHER_TYPE) & is_typed)
    utterance, group = utterance[usable], 2 * type_id[usable].astype(np.int64) + verdict[usable]

    order = np.lexsort((utterance, ~is_representative[utterance]))
    _, first, sizes = np.unique(
        (group << 32 | family_of[utterance])[order], return_index=True, return_counts=True
    )
    utterance, group = utterance[order[first]], group[order[first]]

    order = np.lexsort((np.random.default_rng(0).permutation(len(group)), -sizes, group))
    rank = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    taken = order[rank < np.clip(allowance, FEWEST, MOST)]
    sampled, first = np.unique(utterance[taken], return_index=True)
    return sampled, family_of[sampled], sizes[taken[first]]


def _families(db: Transaction, reduction: Reduction) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """By utterance id: its family, or 0 if that is not to be quoted, and whether it heads it."""
    of_reduction = "WHERE project_id = %(project)s AND reduction_id = %(reduction)s"
    members, families = integer_columns(
        db, ["utterance_id", "family_id"], f"members {of_reduction}", reduction=reduction.id
    )
    [heads] = integer_columns(
        db, ["representative_id"], f"families {of_reduction}", reduction=reduction.id
    )
    [suspects] = integer_columns(db, ["key"], f"{HELD_OUT_LOG} AND suspect_rank IS NOT NULL")
    hidden = [choice.utterance for choice in edits.choices(db) if not choice.shown]
    barred = np.isin(families, families[np.isin(members, [*suspects.tolist(), *hidden])])
    family_of = np.zeros(reduction.last_utterance_id + 1, np.int32)
    family_of[members] = np.where(barred, 0, families)
    return family_of, np.isin(np.arange(len(family_of)), heads)
