"""How a judgement changes the labels that utterances already have."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from sayso_core.errors import InvalidInputError
from sayso_core.taxonomy import EVERY_OTHER_TYPE, Label, LabelKey, Source, typed_utterances

CLOSENESS: dict[Source, int] = {
    "audit": 4,
    "utterance": 3,
    "import": 3,
    "family": 2,
    "cluster": 1,
    "search": 1,
    "offer": 0,
}
"""How closely the judge looked. A judgement never overrides a closer one."""

Chosen = Mapping[int, Source]
"""Utterances, each with the way in which it was chosen."""


@dataclass
class Judging:
    """The labels of some utterances, of every type, as one change reworks them."""

    labels: dict[LabelKey, Label]
    revision: int
    kept: int = 0
    colleagues: Container[int] = ()
    """Revisions by other authors. To repeat their label is to make it one's own too, so that
    their undo cannot take it away unnoticed."""

    def judge(self, type_id: int, verdict: bool | None, chosen: Chosen, since: int = 0) -> None:
        """Say yes or no for one type, or withdraw with None. Other types' labels are untouched.

        An utterance that was made complete at or after `since` already has a no for the type.
        """
        typed = typed_utterances(self.labels)
        for utterance, source in chosen.items():
            key, mark = LabelKey(utterance, type_id), LabelKey(utterance, EVERY_OTHER_TYPE)
            held, complete = self.labels.get(key), self.labels.get(mark)
            if verdict and not held and complete and complete.origin >= since:
                held = complete
            if held and CLOSENESS[held.source] > CLOSENESS[source]:
                self.kept += held.verdict != verdict
            elif verdict is None:
                self.labels.pop(key, None)
            elif not held or self._is_news(held, verdict, source):
                self.labels[key] = Label(verdict, source, self.revision)
                if verdict and utterance not in typed:
                    self.labels.pop(mark, None)  # it is no longer "none of the types"
        self.reopen(typed)

    def judge_none(self, chosen: Chosen) -> None:
        """Say that no type applies. An utterance with a closer yes is left as it is."""
        yeses = [
            key for key, label in self.labels.items() if label.verdict and key.utterance in chosen
        ]
        spared = {
            key.utterance
            for key in yeses
            if CLOSENESS[self.labels[key].source] > CLOSENESS[chosen[key.utterance]]
        }
        self.kept += len(spared)
        for key in yeses:
            if key.utterance not in spared:
                del self.labels[key]
                self.labels.pop(LabelKey(key.utterance, EVERY_OTHER_TYPE), None)
        self.judge(EVERY_OTHER_TYPE, False, {u: s for u, s in chosen.items() if u not in spared})

    def reopen(self, typed_before: set[int]) -> None:
        """Losing its last type makes a complete utterance unlabelled, not "none of them"."""
        for utterance in typed_before - typed_utterances(self.labels):
            self.labels.pop(LabelKey(utterance, EVERY_OTHER_TYPE), None)

    def _is_news(self, held: Label, verdict: bool, source: Source) -> bool:
        closer = CLOSENESS[source] > CLOSENESS[held.source]
        return held.verdict != verdict or closer or held.origin in self.colleagues


def settle(verdicts: Mapping[bool | None, Chosen]) -> dict[bool | None, dict[int, Source]]:
    """Give each utterance its closest verdict, as when a cluster is accepted less some strays."""
    best: dict[int, tuple[bool | None, Source]] = {}
    tied: set[int] = set()
    for verdict, chosen in verdicts.items():
        for utterance, source in chosen.items():
            lead = CLOSENESS[source] - CLOSENESS[best[utterance][1]] if utterance in best else 1
            if lead > 0:
                best[utterance] = verdict, source
                tied.discard(utterance)
            elif lead == 0:
                tied.add(utterance)
    if tied:
        raise InvalidInputError(
            f"The request gives utterance {min(tied)} two verdicts. Name each family only once."
        )
    settled: dict[bool | None, dict[int, Source]] = {verdict: {} for verdict in verdicts}
    for utterance, (verdict, source) in best.items():
        settled[verdict][utterance] = source
    return settled
