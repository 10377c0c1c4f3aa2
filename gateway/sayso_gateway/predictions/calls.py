"""Asking a version for its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

from prometheus_client import Counter
from pydantic import BaseModel

from sayso_core.database import Scope, look_up, transaction
from sayso_core.models import calling
from sayso_core.models.settings import TrainingSettings
from sayso_core.records.utterances import texts_of
from sayso_core.v1 import models_pb2
from sayso_gateway.models.records import PRODUCTION, no_such_version
from sayso_gateway.predictions.schemas import Choice, Neighbour, Prediction, Step
from sayso_gateway.rules.schemas import Token

DECIMALS = 6  # all that a float32 probability holds

PREDICTIONS = Counter("sayso_predictions", "Texts that a model answered.", ["outcome"])
IN_SCOPE, OUT_OF_SCOPE = PREDICTIONS.labels("in_scope"), PREDICTIONS.labels("out_of_scope")


class _Found(BaseModel):
    version: int
    settings: TrainingSettings


@dataclass(frozen=True)
class Predictor:
    scope: Scope
    version: int
    settings: TrainingSettings

    @classmethod
    def of(cls, scope: Scope, version: int | None) -> "Predictor":
        """A version, or the one in production at this moment. It costs one small query."""
        found = look_up(
            scope,
            _Found,
            f"""
            SELECT version, settings FROM model_versions
            WHERE project_id = %(project)s AND version = coalesce(%(version)s, {PRODUCTION})
            """,
            version=version,
        )
        if found is None:
            with transaction(scope) as db:
                raise no_such_version(db, version)
        return cls(scope, found.version, found.settings)

    def predict(
        self, texts: Sequence[str], *, explain: bool = False, brief: bool = False
    ) -> list[Prediction]:
        """`brief` leaves the noes out of a tree's path."""
        replies = calling.predict(
            self.scope, self.version, self.settings, texts, explain=explain, brief=brief
        )
        answers = [answer for reply in replies for answer in reply.predictions]
        declined = sum(answer.out_of_scope for answer in answers)
        OUT_OF_SCOPE.inc(declined)
        IN_SCOPE.inc(len(answers) - declined)
        examples = {}
        if explain:
            with transaction(self.scope) as db:
                examples = texts_of(db, {n.utterance for each in answers for n in each.neighbours})
        return [_prediction(answer, examples) for answer in answers]


def _prediction(answer: models_pb2.Prediction, examples: dict[int, str]) -> Prediction:
    choices = [
        Choice(type=each.type, label=each.label, probability=round(each.probability, DECIMALS))
        for each in answer.choices
    ]
    best = dict(choices[0]) if choices else {"type": None, "label": None, "probability": 0}
    return Prediction(
        **best,
        out_of_scope=answer.out_of_scope,
        confidence=answer.confidence,
        labels=choices[: answer.applying],
        alternatives=choices[max(answer.applying, 1) :],
        path=[Step.model_validate(step) for step in answer.path],
        matched=[Token.model_validate(words) for words in answer.matched],
        parsed=answer.parsed or None,
        examples=[
            Neighbour(
                utterance=each.utterance, text=examples[each.utterance], similarity=each.similarity
            )
            for each in answer.neighbours
            if each.utterance in examples  # it may have been erased
        ],
    )
