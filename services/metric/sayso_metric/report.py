"""One test of a version, as the report and the test log that are stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.examples import Examples, HeldOut
from sayso_core.models import schemas
from sayso_metric.diagnosis import Diagnosis, diagnose
from sayso_metric.nlu_metric import Evaluation, evaluate_held_out
from sayso_metric.outcomes import outcomes
from sayso_metric.routing import routing_table

EXAMPLES_SHOWN = 10


class TestRow(NamedTuple):
    """The probabilities and the rival are the NLU metric's, so only a single-type row has them."""

    key: int
    text: str | None
    utterances: int
    truth: list[int]
    predicted: list[int]
    correct: bool
    truth_probability: float | None = None
    rival: int | None = None
    rival_probability: float | None = None
    suspect_rank: int | None = None
    suspect: dict[str, int | None] | None = None


@dataclass(frozen=True)
class Test:
    version: schemas.Version
    types: list[schemas.NamedType]  # the version's, and then any that only a file has
    keys: NDArray[np.int32]
    texts: Sequence[str] | None  # of a file's rows; utterances are referred to by key alone
    examples: Examples
    held_out: HeldOut

    def results(self) -> tuple[schemas.Report, list[TestRow]]:
        """The report, and the log with its worst row first."""
        evaluation = evaluate_held_out(
            self.examples, self.held_out, self.version.decision_threshold
        )
        diagnosis = diagnose(self.examples, self.held_out, evaluation)
        return self._report(evaluation, diagnosis), self._log(evaluation, diagnosis)

    def _report(self, evaluation: Evaluation, diagnosis: Diagnosis) -> schemas.Report:
        ids, rows = [each.id for each in self.types], self.held_out.rows
        types = [
            schemas.TypeScore(
                **vars(line) | {"type": each.id}, name=each.name, flagged=line.flagged
            )
            for line, each in zip(evaluation.types, self.types, strict=True)
        ]
        labels, counts = self.examples.labels.take(rows), self.examples.counts[rows]
        routing = routing_table(labels, self.held_out.scores, self.version.threshold, counts)
        return schemas.Report(
            metric=evaluation.metric,
            tests=evaluation.tests,
            correct=evaluation.correct,
            accuracy=evaluation.accuracy,
            accuracy_interval=evaluation.accuracy_interval,
            micro_f1=evaluation.micro_f1,
            types=sorted(types, key=lambda line: (line.metric is None, line.metric)),
            routing=[
                schemas.Routing(**vars(line), in_use=line.threshold == self.version.threshold)
                for line in routing
            ],
            confusions=[
                schemas.Confusion(
                    **vars(pair) | {"first": ids[pair.first], "second": ids[pair.second]},
                    examples=self._shown(pair.rows),
                )
                for pair in diagnosis.confusions
            ],
            divided_types=[
                schemas.DividedType(
                    type=ids[division.type],
                    separation=division.separation,
                    first=self._shown(division.first),
                    second=self._shown(division.second),
                )
                for division in diagnosis.divisions
            ],
            shortages=[
                schemas.Shortage(type=ids[shortage.type], families=shortage.families)
                for shortage in diagnosis.shortages
            ],
            suspects=len(diagnosis.suspects),
        )

    def _log(self, evaluation: Evaluation, diagnosis: Diagnosis) -> list[TestRow]:
        ids = [each.id for each in self.types]
        rows = self._outcomes()
        log = evaluation.log
        for row, own, rival, other in zip(
            *(
                column.tolist()
                for column in (log.rows, log.truth_probability, log.rival, log.rival_probability)
            ),
            strict=True,
        ):
            rows[row] = rows[row]._replace(
                truth_probability=own, rival=ids[rival], rival_probability=other
            )
        for rank, suspect in enumerate(diagnosis.suspects, 1):
            named = {"labelled": suspect.labelled, "suggested": suspect.suggested}
            finding = {
                role: None if column is None else ids[column] for role, column in named.items()
            }
            rows[suspect.row] = rows[suspect.row]._replace(suspect_rank=rank, suspect=finding)
        return sorted(
            rows.values(),
            key=lambda row: (
                row.correct,
                (row.truth_probability or 0) - (row.rival_probability or 0),
            ),
        )

    def _outcomes(self) -> dict[int, TestRow]:
        ids = np.array([each.id for each in self.types])
        labels, scores = self.examples.labels.take(self.held_out.rows), self.held_out.scores
        chosen, _, correct = outcomes(self.version, labels, scores)
        return {
            row: TestRow(
                int(self.keys[row]),
                self.texts[row] if self.texts else None,
                int(self.examples.counts[row]),
                ids[truth].tolist(),
                ids[predicted].tolist(),
                right,
            )
            for row, truth, predicted, right in zip(
                self.held_out.rows.tolist(),
                _columns(labels.yes),
                _columns(chosen),
                correct.tolist(),
                strict=True,
            )
        }

    def _shown(self, rows: Sequence[int]) -> list[schemas.Example]:
        return [
            schemas.Example(key=int(self.keys[row]), text=self.texts[row] if self.texts else None)
            for row in rows[:EXAMPLES_SHOWN]
        ]


def _columns(matrix: sparse.csr_array) -> list[NDArray[np.int32]]:
    return np.split(matrix.indices, matrix.indptr[1:-1])
