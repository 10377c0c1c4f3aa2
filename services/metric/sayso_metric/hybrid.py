"""The default classifier: kernel ridge regression on meaning and wording together."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sayso_core.examples import (
    Examples,
    Floats,
    HeldOut,
    Inputs,
    Progress,
    Rows,
    Scores,
    Split,
    Trained,
    held_out_folds,
    no_progress,
)
from sayso_core.neighbours import serial_blas
from sayso_core.threads import cpu_threads
from sayso_metric import regions, saving
from sayso_metric.calibration import Calibration, Prior, fit_sigmoids, fit_softmax
from sayso_metric.expert import DOUBT_FLOOR, Expert, fit_expert
from sayso_metric.similarity import Meanings
from sayso_metric.surplus import stand_ins
from sayso_metric.type_names import with_names

FORMAT = "hybrid/2"
EARLIER_FORMAT = "hybrid/1"  # the same, less the fields that have defaults
# Near what fits found on BANKING77 and CLINC150 (softmax) and on ATIS and NLU++ (sigmoid).
SOFTMAX_PRIOR = Prior(slope=15.0, boundary=0.1, doubt=DOUBT_FLOOR)
SIGMOID_PRIOR = Prior(slope=14.0, boundary=0.4, doubt=DOUBT_FLOOR)
BATCH = 64  # texts that are scored together
PROGRESS_STEPS = 1000


class Nearest(NamedTuple):
    """Training rows with a type, nearest first. Where there are too few, the row is -1."""

    rows: NDArray[np.int32]  # (n, k)
    similarity: Floats  # (n, k): 1 for the same text


@dataclass(frozen=True)
class Panel:
    """Experts, each of which answers the utterances nearest to its centre."""

    centres: Meanings
    experts: tuple[Expert, ...]
    types: int

    def batches(self, inputs: Inputs) -> Iterator[tuple[Expert, Rows]]:
        home = regions.route(self.centres, inputs.vectors)
        for number in np.unique(home):
            rows = np.flatnonzero(home == number)
            for start in range(0, len(rows), BATCH):
                yield self.experts[number], rows[start : start + BATCH]

    def raw(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """Scores, (n, types), and each input's similarity to its nearest row with a type."""
        raw = np.zeros((len(inputs), self.types), np.float32)
        closeness = np.zeros(len(inputs), np.float32)

        def answer(expert: Expert, rows: Rows) -> None:
            raw[rows[:, None], expert.types], closeness[rows] = expert.raw(inputs.take(rows))

        if len(inputs) <= BATCH:
            for batch in self.batches(inputs):
                answer(*batch)
        else:
            with ThreadPoolExecutor(cpu_threads()) as pool:
                list(pool.map(answer, *zip(*self.batches(inputs), strict=True)))
        return raw, closeness


@dataclass(frozen=True)
class Hybrid:
    panel: Panel
    calibration: Calibration

    def scores(self, inputs: Inputs) -> Scores:
        """A text costs time in proportion to the rows of one region."""
        return _scores(self.calibration, inputs, *self.panel.raw(inputs))

    def nearest(self, inputs: Inputs, k: int) -> Nearest:
        """The labelled rows that explain each answer, from the region that gives it."""
        shape = (len(inputs), k)
        found = Nearest(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
        for expert, batch in self.panel.batches(inputs):
            rows, similarity = expert.nearest(inputs.take(batch), k)
            found.rows[batch, : rows.shape[1]] = rows
            found.similarity[batch, : rows.shape[1]] = similarity.clip(-1, 1)
        return found

    def to_arrays(self) -> saving.Arrays:
        return saving.flatten(self, FORMAT)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[np.generic]]) -> Self:
        return saving.restore(cls, arrays, FORMAT, EARLIER_FORMAT)


@serial_blas()
def train(
    examples: Examples,
    split: Split = "cross-validation",
    progress: Progress = no_progress,
    names: Inputs | None = None,
) -> Trained[Hybrid]:
    """Cross-validation holds out each clone family in turn, in closed form.

    `names` has each type's name, which teaches the types that have few examples.
    Time is cubic in the rows up to `regions.EXACT_ROWS`, and linear beyond.
    """
    examples.check_trainable()
    rows = np.arange(len(examples))

    def report(share: float, before: float, part: float) -> None:
        progress(round(PROGRESS_STEPS * (before + part * share)), PROGRESS_STEPS)

    with ThreadPoolExecutor(cpu_threads()) as pool:
        part = 1 if split == "cross-validation" else 2 / 3
        panel, raw, closeness = _fit(examples, names, pool, partial(report, before=0, part=part))
        fit, prior = (
            (fit_sigmoids, SIGMOID_PRIOR) if examples.multi_label else (fit_softmax, SOFTMAX_PRIOR)
        )
        model, tested = Hybrid(panel, fit(raw, examples, rows, prior)), examples.inputs
        if split == "80/20":
            (rows,) = held_out_folds(examples, split)
            rest = examples.take(np.setdiff1d(np.arange(len(examples)), rows))
            del raw
            without = _fit(rest, names, pool, partial(report, before=part, part=1 - part))[0]
            tested = examples.inputs.take(rows)
            raw, closeness = without.raw(tested)
    progress(PROGRESS_STEPS, PROGRESS_STEPS)
    return Trained(model, HeldOut(rows, _scores(model.calibration, tested, raw, closeness)))


def _fit(
    examples: Examples, names: Inputs | None, pool: Executor, done: Callable[[float], None]
) -> tuple[Panel, Floats, Floats]:
    """The panel, and what its `raw` would give for each row if the row's family were absent."""
    utterances = len(examples)
    if names is not None:
        examples = with_names(examples, names)
    stand_in = stand_ins(examples)
    is_learned = stand_in == np.arange(len(examples))
    centres, parts = regions.divide(examples.inputs.vectors, np.flatnonzero(is_learned))
    raw = np.zeros((len(examples), examples.labels.types), np.float32)
    closeness = np.zeros(len(examples), np.float32)
    experts: list[Expert] = []
    for region in parts:
        expert, held_out = fit_expert(
            examples,
            region.rows,
            utterances,
            pool,
            lambda share: done((len(experts) + share) / len(parts)),
        )
        core = np.isin(expert.rows, region.core)
        raw[expert.rows[core, None], expert.types] = held_out.scores[core]
        closeness[expert.rows[core]] = held_out.closeness[core]
        experts.append(expert)
    for held in (raw, closeness):
        held[~is_learned] = held[stand_in[~is_learned]]
    return (
        Panel(centres, tuple(experts), examples.labels.types),
        raw[:utterances],
        closeness[:utterances],
    )


def _scores(calibration: Calibration, inputs: Inputs, raw: Floats, closeness: Floats) -> Scores:
    """Confidence needs both a type that fits and a labelled example nearby. Overwrites `raw`."""
    confidence = np.sqrt(raw.max(axis=1).clip(0, 1) * closeness.clip(0, 1))
    confidence[[not text.strip() for text in inputs.texts]] = 0
    return Scores(calibration.probabilities(raw), confidence)
