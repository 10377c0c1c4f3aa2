"""A model trained on a simulated analyst's labels: what its scores claim, and what is true."""

from itertools import islice
from pathlib import Path

from benchmarks import corpora
from benchmarks.analyst import analyst_of
from benchmarks.classifiers import accuracy, predict
from sayso import connect

ROUNDS = 3


def run(data: Path) -> dict[str, float]:
    rows = corpora.read(data / "banking77/train.csv")
    with connect() as client, analyst_of(client, rows) as analyst:
        project, types = analyst.project, {}
        for label in sorted(set(analyst.truth.values())):
            types[label] = project.create_type(label, accept=analyst.seeds(label)).id
            list(islice(analyst.rounds(types[label], label), ROUNDS + 1))
        audit = project.start_audit().id
        items = project.audit_items(audit)
        project.answer_audit(
            audit, {i.utterance: [types[rows[i.utterance - 1].label]] for i in items}
        )
        model = project.train()
        score = project.audit_score(audit, model.version)
        assert model.accuracy is not None
        return {
            "labelled utterances": model.utterances,
            "held-out accuracy on those labels": 100 * model.accuracy,
            "accuracy by the audit": 100 * score.accuracy_on_traffic,
            "its interval, from": 100 * score.interval[0],
            "its interval, to": 100 * score.interval[1],
            "true accuracy on all of the traffic": accuracy(predict(project, rows), rows),
        }
