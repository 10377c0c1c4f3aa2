"""The metric service's jobs: train a classifier, and evaluate a version of any kind."""

from functools import partial

from sayso_core import files
from sayso_core.database import transaction
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.models.training import train
from sayso_core.models.versions import find_version
from sayso_metric import corpus, store
from sayso_metric.learner import Classifiers


def evaluate(job: Attempt) -> None:
    progress = partial(job.report, "Testing")
    with transaction(job.scope) as db:
        version = find_version(db, job.claim.arguments["version"] or job.result["version"])
        file_id = job.result.pop("labelled_file", None)
        file = files.find(db, file_id) if file_id else None
        evaluation = None if file else store.own_evaluation(db, version.version)
    if not evaluation:
        if file:
            test = corpus.file_test(job.scope, version, file, progress)
        else:
            test = corpus.own_test(job.scope, version, progress)
        job.report("Diagnosing")
        report, log = test.results()
    with job.finishing() as db:
        evaluation = evaluation or store.add_evaluation(db, version.version, report, log, file)
        job.result |= {"version": version.version, "evaluation": evaluation}


TASKS: dict[str, Task] = {"train-metric": partial(train, Classifiers()), "evaluate": evaluate}
