"""Trees, as the shared training and serving see them."""

from dataclasses import dataclass

from sayso_core.arrays import Arrays
from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError
from sayso_core.examples import Examples, Inputs, Scores, Trained
from sayso_core.metarules import Metarules
from sayso_core.models.learner import Answers, Training
from sayso_core.models.reading import Read, Reader
from sayso_core.models.settings import TrainingSettings
from sayso_core.records.matcher import current_metarules
from sayso_sct import intents
from sayso_sct.annotations import Annotated
from sayso_sct.corpus import annotated_sentences, sentences_of
from sayso_sct.learning import TreeSettings
from sayso_sct.matcher import Matcher, train_matcher
from sayso_sct.saving import Saved
from sayso_sct.sentence import inputs_of

LEAST_PARSED_SHARE = 0.5


@dataclass(frozen=True)
class Trees(Saved):
    """One model version."""

    intents: intents.TreeModel
    matcher: Matcher | None = None
    metarules: Metarules | None = None

    def scores(self, inputs: Inputs) -> Scores:
        return self.intents.scores(inputs)


class TreeLearner:
    def reader(
        self, settings: TrainingSettings, scope: Scope, rule_version: int, encoder: str
    ) -> Reader:
        return Reader(scope, rule_version, None, spans=True)

    def inputs(self, read: Read) -> Inputs:
        return inputs_of(sentences_of(read))

    def train(self, examples: Examples, training: Training) -> Trained[Trees]:
        asked = training.settings
        settings = TreeSettings(
            "sct-set" if asked.kind == "sct-set" else "sct", asked.method, asked.seed
        )
        matcher = metarules = None
        if asked.matcher:
            with transaction(training.reader.scope) as db:
                metarules = current_metarules(db)
            annotated = annotated_sentences(training.reader, training.source, training.progress)
            _check_parsed(annotated)
            matcher = train_matcher(annotated, settings, training.progress)
        trained = intents.train(examples, settings, asked.split, training.progress)
        return Trained(Trees(trained.model, matcher, metarules), trained.held_out)

    def load(self, arrays: Arrays, settings: TrainingSettings) -> Trees:
        return Trees.from_arrays(arrays)

    def explain(self, model: Trees, answers: Answers) -> None:
        """Every answer of a tree has its reasons."""
        for sentence, column, prediction in zip(
            sentences_of(answers.read), answers.best, answers.predictions, strict=True
        ):
            if prediction.choices:
                explanation = model.intents.explain(sentence, column)
                prediction.parsed = " ".join(sentence.symbols)
                for step in explanation.path:
                    if step.answer or not answers.brief:
                        prediction.path.add(question=step.question, answer=step.answer)
                for words in explanation.matched:
                    prediction.matched.add(text=words.text, start=words.start, end=words.end)


def _check_parsed(annotated: list[Annotated]) -> None:
    """A matcher gives roles only to parsed phrases, and would silently miss all the others."""
    found = total = 0
    for example in annotated:
        parsed = {(phrase.start, phrase.end) for phrase in example.sentence.phrases if phrase.kind}
        found += sum((span.start, span.end) in parsed for span in example.spans or ())
        total += len(example.spans or ())
    if found < LEAST_PARSED_SHARE * total:
        raise ConflictError(
            f"The project's grammars find only {found:,} of its {total:,} annotated spans. "
            "`sayso rules from-spans` starts grammars from them."
        )
