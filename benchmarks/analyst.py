"""A simulated analyst, who judges each family by the published labels of its utterances."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import corpora
from benchmarks.corpora import Row
from sayso.client import Client, ProjectClient
from sayso_gateway.feedback.schemas import Candidates, FeatureSet, Strategy

SEEDS = 3
ROUND = 10


class Analyst:
    def __init__(self, project: ProjectClient, rows: list[Row]) -> None:
        self.project = project
        labels: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for row, family in zip(rows, corpora.families_of(project), strict=True):
            labels[family][row.label] += 1
        self.truth = {family: counts.most_common(1)[0][0] for family, counts in labels.items()}
        self.sizes = {family: counts.total() for family, counts in labels.items()}

    def members(self, label: str) -> list[int]:
        return [family for family, truth in self.truth.items() if truth == label]

    def seeds(self, label: str) -> list[int]:
        members = self.members(label)
        return random.Random(label).sample(members, min(SEEDS, len(members)))

    @contextmanager
    def working_on(self, label: str) -> Iterator[int]:
        """A type with its seeds. It is deleted afterwards, so that no type helps the next."""
        type_id = self.project.create_type(f"type {label}", accept=self.seeds(label)).id
        yield type_id
        self.project.delete_type(type_id)

    def rounds(
        self,
        type_id: int,
        label: str,
        strategy: Strategy = "relevant",
        features: FeatureSet = "hybrid",
    ) -> Iterator[Candidates]:
        """Each round's candidates, which are judged when the next round is asked for."""
        while True:
            shown = self.project.candidates(
                type_id, limit=ROUND, strategy=strategy, features=features
            )
            if not shown.items:
                return
            yield shown
            self.judge(type_id, label, [item.family for item in shown.items])

    def judge(self, type_id: int, label: str, families: list[int]) -> None:
        self.project.label(
            type_id,
            accept=[family for family in families if self.truth[family] == label],
            reject=[family for family in families if self.truth[family] != label],
        )


@contextmanager
def analyst_of(client: Client, rows: list[Row]) -> Iterator[Analyst]:
    with corpora.project_of(client, rows, labelled=False) as project:
        yield Analyst(project, rows)
