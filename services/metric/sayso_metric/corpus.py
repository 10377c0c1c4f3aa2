"""What a version can be tested on: its own held-out labels, a labelled file, or an audit sample."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from sayso_core import files
from sayso_core.arrays import Arrays
from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError
from sayso_core.examples import HeldOut, Labels, Progress, Scores, no_progress
from sayso_core.forgetting import forgetful
from sayso_core.models import calling
from sayso_core.models.reading import Reader
from sayso_core.models.schemas import NamedType, Version
from sayso_core.models.thresholds import applying
from sayso_core.models.training_set import (
    LabelledRows,
    Verdicts,
    distinct_rows,
    load_training_rows,
    training_labels,
)
from sayso_core.models.versions import ROW_KEYS, find_version, version_arrays
from sayso_core.records.audits import audit_sample, counted_answers
from sayso_core.records.labels import heirs_of_merged
from sayso_core.records.utterances import texts_of
from sayso_core.records.vectors import WIRE_TYPE
from sayso_core.taxonomy import name_key
from sayso_metric.outcomes import Outcomes, outcomes
from sayso_metric.report import Test


def own_test(scope: Scope, version: Version, progress: Progress) -> Test:
    with transaction(scope, snapshot=True) as db:
        rows = load_training_rows(db, version)
        stored = version_arrays(db, version.version, "held_out")
        if rows.counts.sum() != version.utterances:
            learned = version_arrays(db, version.version, "model")[ROW_KEYS]
            stored = _without_erased(stored, learned, rows.keys)
    held_out = HeldOut(
        stored["rows"], Scores(stored["probabilities"], stored["confidence"], stored["chosen"])
    )
    return _test(scope, version, rows, None, held_out, progress)


def _without_erased(held_out: Arrays, before: NDArray[np.int32], now: NDArray[np.int32]) -> Arrays:
    """The scores of the training rows that are left, given each row's key before and now."""
    keys = before[held_out["rows"]]
    left = np.isin(keys, now)
    if not left.any():
        raise ConflictError("The utterances that would test this version have been erased.")
    return {name: array[left] for name, array in held_out.items()} | {
        "rows": now.searchsorted(keys[left])
    }


def file_test(scope: Scope, version: Version, file: files.StoredFile, progress: Progress) -> Test:
    """The file holds [text, label names] for each row. Names match the version's, ignoring case."""
    with transaction(scope) as db:
        files.load(db, file, content := io.BytesIO())
    types = list(version.types)
    judged: list[tuple[int, str, Verdicts]] = []
    columns = {name_key(each.name): column for column, each in enumerate(types)}
    for place, (text, names) in enumerate(from_json(content.getvalue()), 1):
        for name in names:
            if columns.setdefault(name_key(name), len(types)) == len(types):
                types.append(NamedType(id=len(version.types) - len(types) - 1, name=name))
        judged.append(
            (place, text, (frozenset(columns[name_key(n)] for n in names), frozenset(), True))
        )
    rows = distinct_rows(types, judged, multi_label=version.multi_label)
    held_out = HeldOut(np.arange(len(rows.texts)), score(scope, version, rows.texts, progress))
    return _test(scope, version, rows, rows.texts, held_out, progress)


def audit_outcomes(scope: Scope, version: Version, audit: int) -> Outcomes:
    """For each counted answer. Types that have been merged since the training count as one."""
    with transaction(scope, snapshot=True) as db:
        sample = audit_sample(db, audit)
        if np.isin(training_labels(db, version)[0], sample).any():
            raise ConflictError(
                f"Version {version.version} learned from some utterances of audit {audit}, which "
                "was drawn later, so its score would flatter. Train a new version."
            )
        answers = counted_answers(db, sample)
        heirs = heirs_of_merged(db)
    if not answers:
        raise ConflictError(f"The first utterance of audit {audit} has not been labelled yet.")
    scores = _scores_of(scope, version.version, tuple(answers))
    present = [heirs.get(each.id, each.id) for each in version.types]
    columns = {id_: n for n, id_ in enumerate({*present, *chain(*answers.values())})}
    chosen = np.zeros((len(answers), len(columns)), bool)
    rows, own = np.nonzero(applying(version, scores))
    chosen[rows, np.array([columns[id_] for id_ in present])[own]] = True
    truth = [[columns[id_] for id_ in types] for types in answers.values()]
    return outcomes(version, Labels.from_lists(len(columns), truth), replace(scores, chosen=chosen))


@forgetful(8)
def _scores_of(scope: Scope, number: int, utterances: tuple[int, ...]) -> Scores:
    """Every look at an audit asks for the same, and a version's answers never change."""
    with transaction(scope, snapshot=True) as db:
        version, texts = find_version(db, number), texts_of(db, utterances)
    if len(texts) < len(utterances):
        raise ConflictError("Some of the audit's utterances have just been erased. Ask again.")
    return score(scope, version, [texts[id_] for id_ in utterances])


def score(
    scope: Scope, version: Version, texts: Sequence[str], progress: Progress = no_progress
) -> Scores:
    """The same scores that a caller's predictions come from."""
    data, confidence = bytearray(), list[float]()
    columns = {each.id: column for column, each in enumerate(version.types)}
    chosen = np.zeros((len(texts), len(columns)), bool)
    for reply in calling.predict(scope, version.version, version.settings, texts, scores=True):
        data += reply.scores
        for answer in reply.predictions:
            applying = [columns[each.type] for each in answer.choices[: answer.applying]]
            chosen[len(confidence), applying] = True
            confidence.append(answer.confidence)
        progress(len(confidence), len(texts))
    probabilities = np.frombuffer(data, WIRE_TYPE).reshape(chosen.shape)
    return Scores(probabilities, np.array(confidence, np.float32), chosen)


def _test(
    scope: Scope,
    version: Version,
    rows: LabelledRows,
    texts: list[str] | None,
    held_out: HeldOut,
    progress: Progress,
) -> Test:
    """Diagnosis needs families and vectors, whatever the kind of model."""
    read = Reader(scope, version.rule_version, version.encoder).read_known(rows.texts, progress)
    return Test(version, rows.types, rows.keys, texts, rows.examples(read, read.inputs()), held_out)
