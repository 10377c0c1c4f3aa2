"""The corpora of the tree benchmarks, read and parsed as a project would have them."""

import csv
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sayso_core.annotations import from_bio
from sayso_core.examples import Examples, Labels
from sayso_core.rules import RuleSet
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules
from sayso_sct.annotations import Annotated
from sayso_sct.sentence import Sentence, inputs_of, parse


class Parser:
    """Local parsing under one rule set, remembered for each text."""

    def __init__(self, rules: RuleSet | None = None) -> None:
        self.analyzer = Analyzer(rules or default_rules())
        self._parsed: dict[str, Sentence] = {}

    def __call__(self, text: str) -> Sentence:
        if text not in self._parsed:
            found = self.analyzer.analyze(text)
            tokens = [(t.text, t.start, t.end) for t in found.tokens]
            entities = [(e.kind, e.value, e.start, e.end) for e in found.entities]
            self._parsed[text] = parse(text, tokens, entities)
        return self._parsed[text]

    def families(self, texts: Sequence[str]) -> list[int]:
        keys = [self.analyzer.reduce(text).family for text in texts]
        return np.unique_inverse(keys).inverse_indices.tolist()

    def again(self, examples: Sequence[Annotated]) -> list[Annotated]:
        return [replace(example, sentence=self(example.sentence.text)) for example in examples]


@dataclass(frozen=True)
class Labelled:
    texts: list[str]
    labels: list[str]  # several types are joined by |

    def sample(self, size: int, seed: int) -> "Labelled":
        rows = np.random.default_rng(seed).permutation(len(self.texts))[:size]
        return Labelled([self.texts[row] for row in rows], [self.labels[row] for row in rows])

    def as_types(self, parser: Parser) -> tuple[Examples, list[str]]:
        """For one tree. Joined types count as a type of their own, as they do for the peer."""
        names, numbers = np.unique_inverse(self.labels)
        examples = Examples(
            inputs_of([parser(text) for text in self.texts]),
            Labels.from_lists(len(names), [[number] for number in numbers]),
            np.array(parser.families(self.texts)),
            np.ones(len(numbers), np.int64),
            multi_label=False,
        )
        return examples, names.tolist()

    def as_attributes(self, parser: Parser) -> list[Annotated]:
        rows = zip(self.texts, self.labels, parser.families(self.texts), strict=True)
        return [Annotated(parser(text), label.split("|"), group=g) for text, label, g in rows]


def read_csv(folder: Path, *names: str, column: str = "text") -> Labelled:
    rows: list[dict[str, str]] = []
    for name in names:
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file)
    return Labelled([row[column] for row in rows], [row["label"] for row in rows])


def read_bio(folder: Path, *names: str, parser: Parser) -> list[Annotated]:
    examples = []
    for name in names:
        for line in (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            text, spans = from_bio(row["tokens"], row["slots"])
            examples.append(Annotated(parser(text), row["intent"].split("|"), spans))
    families = parser.families([example.sentence.text for example in examples])
    return [replace(e, group=group) for e, group in zip(examples, families, strict=True)]
