"""The reducer's jobs: bring a project's families and vectors up to date, and preview rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TypeVar

import numpy as np

from sayso_core.database import transaction
from sayso_core.errors import InvalidInputError
from sayso_core.hashing import key_of
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.jobs.shards import shared
from sayso_core.records.reductions import Reduction, latest_reduction
from sayso_core.records.rule_sets import stored_rules
from sayso_core.records.vectors import add_vectors, all_stored_keys
from sayso_core.rules import RuleSet
from sayso_reducer import loaded, store
from sayso_reducer.analysis import Reduced
from sayso_reducer.encoder.choice import revision_for, suited
from sayso_reducer.grouping import Grouping, group
from sayso_reducer.regrouping import Wording, regroup
from sayso_reducer.sharing import ANALYSIS, ENCODING

Item = TypeVar("Item")

# Each about a second's work on one core: the most that a job loses by not waiting for a helper.
TEXTS_A_SHARD = 16_384
VECTORS_A_CHUNK = 2048


def reduce(job: Attempt) -> None:
    """Append the new utterances to the current reduction, or start another if the rules changed."""
    try:
        _reduce(job)
    except InvalidInputError as error:
        imported = " The files have been imported." if job.result.get("imports") else ""
        raise InvalidInputError(
            f"{error}{imported} The project keeps its earlier families until the rules are mended; "
            "`sayso rules show --version N` gives back an earlier version."
        ) from error


def _reduce(job: Attempt) -> None:
    job.report("Finding clone families")
    with transaction(job.scope) as db:
        rules, reduction = stored_rules(db), latest_reduction(db)
    rule_set = RuleSet.model_validate_json(rules.rules_json)
    if not reduction or reduction.rule_version != rules.version:
        reduction = _start(job, rules.version, revision_for(rule_set))
    utterances = _unreduced(job, reduction)
    encoder = suited(
        rule_set, reduction.encoder, reduction.utterances, [u.text for u in utterances]
    )
    if encoder != reduction.encoder:
        reduction = _start(job, rules.version, encoder)
        utterances = _unreduced(job, reduction)

    grouping = _group(job, Counter(utterance.text for utterance in utterances), rules.rules_json)
    with transaction(job.scope) as db:
        existing = (
            store.existing_families(db, reduction.id, grouping.families)
            if reduction.families
            else {}
        )
    _encode(
        job, encoder, [f.to_encode for key, f in grouping.families.items() if key not in existing]
    )

    job.report("Saving clone families")
    with job.finishing() as db:
        store.append(db, reduction, utterances, grouping, existing)
        store.prune(db)
        job.result["reduction"] = reduction.id


def _start(job: Attempt, rule_version: int, encoder: str) -> Reduction:
    with job.writing() as db:
        return Reduction(db.allocate_ids("reduction")[0], rule_version, encoder)


def _unreduced(job: Attempt, reduction: Reduction) -> list[store.Utterance]:
    with transaction(job.scope) as db:
        return store.unreduced_utterances(db, reduction.last_utterance_id)


def _group(job: Attempt, counts: Counter[str], rules_json: str) -> Grouping:
    analyzer, done = loaded.analyzer(rules_json), 0

    def analyse(_: str, texts: Sequence[str]) -> list[Reduced]:
        """A costly rule can make one shard take hours, so a cancellation is heard at each text."""
        reduced: list[Reduced] = []
        for text in texts:
            job.report("Finding clone families", done + len(reduced), len(counts))
            reduced.append(analyzer.reduce(text))
        return reduced

    def analyse_all(texts: list[str]) -> Iterator[Reduced]:
        nonlocal done
        for reduced in shared(job, ANALYSIS, rules_json, _pieces(texts, TEXTS_A_SHARD), analyse):
            done += len(reduced)
            yield from reduced

    return group(counts, analyse_all)


def _encode(job: Attempt, encoder: str, texts: list[str]) -> None:
    """Store the vectors that the project lacks. Each chunk commits, so a retry resumes."""
    if not texts:
        return
    by_key = {key_of(text): text for text in texts}
    with transaction(job.scope) as db:
        held = all_stored_keys(db, encoder)
    missing = np.setdiff1d(np.fromiter(by_key, np.int64), held).tolist()
    chunks = _pieces(missing, VECTORS_A_CHUNK)
    job.report("Encoding", 0, len(missing))
    encoded = shared(job, ENCODING, encoder, [[by_key[key] for key in keys] for keys in chunks])
    for number, (vectors, keys) in enumerate(zip(encoded, chunks, strict=True)):
        with job.writing() as db:
            add_vectors(db, encoder, keys, vectors)
        job.report("Encoding", number * VECTORS_A_CHUNK + len(keys), len(missing))


def _pieces(items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def preview_rules(job: Attempt) -> None:
    """Compare the present families with those under draft rules."""
    analyzer = loaded.analyzer(job.claim.arguments["rules"])
    with transaction(job.scope, snapshot=True) as db:
        reduction = latest_reduction(db)
        present = store.wordings(db, reduction.id) if reduction else []
    wordings = []
    for done, (text, count, family) in enumerate(present):
        job.report("Trying the rules", done, len(present))
        wordings.append(Wording(text, count, family, analyzer.reduce(text).family))
    preview = asdict(regroup(wordings))
    with job.finishing():
        job.result["preview"] = preview


TASKS: dict[str, Task] = {"reduce": reduce, "preview-rules": preview_rules}
