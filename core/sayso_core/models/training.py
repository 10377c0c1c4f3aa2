"""The job that turns a project's labels into a model version, whatever its kind."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import numpy as np

from sayso_core.database import Transaction, transaction
from sayso_core.jobs import queue
from sayso_core.jobs.attempt import Attempt
from sayso_core.models.learner import Kind, Learner, Training
from sayso_core.models.preloading import announce
from sayso_core.models.schemas import LabelSource, Version
from sayso_core.models.settings import TrainingSettings
from sayso_core.models.thresholds import always_typed, applying, decision_threshold, threshold
from sayso_core.models.training_set import load_training_rows
from sayso_core.models.versions import MASKED, ROW_KEYS, add_version
from sayso_core.records.reductions import current_reduction
from sayso_core.rpc.server import scope_of
from sayso_core.v1.common_pb2 import JobReference
from sayso_core.v1.models_pb2 import TrainRequest


def queue_training(request: TrainRequest) -> JobReference:
    settings = TrainingSettings.model_validate_json(request.settings)
    arguments = {"settings": settings.model_dump(), "author": request.author}
    kind = f"train-{settings.service}"
    return JobReference(id=queue.submit(scope_of(request.scope), kind, arguments, request.after))


def train(learner: Learner[Kind], job: Attempt) -> None:
    settings = TrainingSettings(**job.claim.arguments["settings"])
    job.report("Reading the labels")
    with transaction(job.scope, snapshot=True) as db:
        reduction = current_reduction(db)
        source = present_labels(db, reduction.last_utterance_id)
        rows = load_training_rows(db, source)
    reader = learner.reader(settings, job.scope, reduction.rule_version, reduction.encoder)
    read = reader.read_known(rows.texts, partial(job.report, "Reading the labelled utterances"))
    examples = rows.examples(read, learner.inputs(read))
    examples.check_trainable()
    names = [each.name for each in rows.types]
    trained = learner.train(
        examples, Training(settings, source, names, reader, partial(job.report, "Training"))
    )

    job.report("Saving the model")
    held_out = trained.held_out
    with job.finishing() as db:
        version = Version(
            **dict(source),
            version=db.allocate_ids("model_version")[0],
            settings=settings,
            rule_version=reduction.rule_version,
            encoder=reduction.encoder,
            types=rows.types,
            utterances=int(rows.counts.sum()),
            threshold=threshold(examples, held_out),
            decision_threshold=decision_threshold(examples, held_out) if rows.multi_label else None,
            always_typed=always_typed(examples.labels),
            author=job.claim.arguments["author"],
            created_at=datetime.now(UTC),
        )
        model = trained.model.to_arrays() | {ROW_KEYS: rows.keys}
        if db.value("SELECT mask_imports FROM projects WHERE id = %(project)s"):
            model[MASKED] = np.array(True)
        scores = replace(held_out.scores, chosen=applying(version, held_out.scores))
        add_version(db, version, model, {"rows": held_out.rows, **vars(scores)})
        if db.value("SELECT count(*) FROM model_versions WHERE project_id = %(project)s") == 1:
            announce(db, version.version)  # the first goes live unasked
        job.result["version"] = version.version


def present_labels(db: Transaction, last_utterance_id: int) -> LabelSource:
    return db.all(
        LabelSource,
        """
        SELECT revision AS label_revision, multi_label, %(last)s AS last_utterance_id,
            (SELECT coalesce(max(id), 0) FROM audits WHERE project_id = %(project)s)
                AS last_audit_id
        FROM projects WHERE id = %(project)s
        """,
        last=last_utterance_id,
    )[0]
