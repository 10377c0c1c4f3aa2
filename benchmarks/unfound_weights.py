"""`python -m benchmarks.unfound_weights DATA`: refit the network that estimates what is unfound.

It simulates searches for types whose members are known, prints how the intervals fare on each
corpus when that corpus is left out, and then rewrites the weights from all of them.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.cluster import KMeans

from benchmarks import corpora
from benchmarks.repetitive import KINDS, repeated
from sayso_core.neighbours import Vectors
from sayso_feedback.judgements import Judgements
from sayso_feedback.learner import fit
from sayso_feedback.pool import Doubles, Pool
from sayso_feedback.space import Space
from sayso_feedback.strategies import Strategy, choose
from sayso_feedback.unfound import WEIGHTS_FILE, Network, Signs, read_signs
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules
from sayso_reducer.encoder import Encoder, fetch_model
from sayso_reducer.grouping import group

Mask = NDArray[np.bool_]

# Each file, and how many searches are run for each of its types.
LABELLED = {
    "banking77/train.csv": 2,
    "clinc150/train.csv": 1,
    "clinc150/val.csv": 1,
    "dstc11/banking_turns.csv": 3,
    "nlupp/banking_train.csv": 2,
    "atis/train.csv": 4,
    "multidogo/finance_train.csv": 4,
}
# The large corpus has no labels, so its types are the families that hold one of these stems.
TOPICS = [
    *("weather rain forecast temperatur", "taxi cab uber", "pizza", "flight", "movi film", "seat"),
    *("coffe latt mocha espresso", "alarm", "train", "email", "song music", "dentist doctor"),
]
HABITS = ["uncertain", "diverse", "cluster", "import", "rivals", "rivals"]
MIN_MEMBERS = 8
STAGES = {"early": 0.0, "middle": 0.5, "late": 0.9}  # the share found

# Wider than 5% and 95%: a corpus that was not seen, at one stage of a search, needs the slack.
# It needs most above, before enough is judged to tell a narrow type from a broad one.
LOW, HIGH_EARLY, HIGH_LATER = 0.012, 0.975, 0.94
EARLY, LATER = 15, 70  # rows judged
EMPHASIS = np.array([3, 1, 3])
UNITS = 16
PENALTY = 7e-4  # more blurs repetitive corpora with the others, whose intervals then widen


class Corpus(NamedTuple):
    vectors: Vectors
    terms: list[tuple[str, ...]]
    counts: NDArray[np.int64]
    types: list[Mask]

    def space(self, keep: Mask | None = None) -> Space:
        rows = np.arange(len(self.counts)) if keep is None else np.flatnonzero(keep)
        return Space(self.vectors[rows], [self.terms[row] for row in rows], self.counts[rows])


class Search(NamedTuple):
    variant: str
    space: Space
    members: Mask
    habit: str = "relevant"


class State(NamedTuple):
    source: str
    variant: str
    signs: Signs
    stage: str  # of STAGES, if this is the search's first state in it
    unfound: int
    weight: float


def load(path: Path, limit: int | None = None) -> Corpus:
    return reduced(corpora.read(path, limit))


def reduced(rows: list[corpora.Row]) -> Corpus:
    grouping = group(
        Counter(row.text for row in rows), partial(map, Analyzer(default_rules()).reduce)
    )
    families = list(grouping.families.values())
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        votes[row.text][row.label] += 1
    labels = [votes[each.representative].most_common(1)[0][0].split("|") for each in families]
    names = sorted({name for own in labels for name in own if name})
    types = [np.array([name in own for own in labels]) for name in names]
    return Corpus(
        Encoder(fetch_model()).encode([family.to_encode for family in families]),
        [family.terms for family in families],
        np.array([family.size for family in families]),
        [members for members in types if members.sum() >= MIN_MEMBERS],
    )


def repeated_searches(path: Path, random: np.random.Generator) -> Iterator[Search]:
    for kind in KINDS:
        corpus = reduced(repeated(corpora.read(path), kind, random))
        space, types = corpus.space(), corpus.types
        if kind.labels_a_type > 1:
            types = united(corpus, max(len(types) // kind.labels_a_type, min(len(types), 6)))
        for i, members in enumerate(types):
            for habit in ("search", HABITS[i // 2 % len(HABITS)] if i % 2 else "relevant"):
                yield Search("repeated", space, members, habit)


def united(corpus: Corpus, count: int) -> list[Mask]:
    """That many broader types, each made of types that lie near each other."""
    centres = np.array([corpus.vectors[members].mean(axis=0) for members in corpus.types])
    part = KMeans(count, n_init=1, random_state=0).fit_predict(centres)
    return [np.array(corpus.types)[part == chosen].any(axis=0) for chosen in range(count)]


def searches(corpus: Corpus, repeats: int, random: np.random.Generator) -> Iterator[Search]:
    space, types = corpus.space(), corpus.types
    yield from (Search("published", space, members) for members in types * repeats)
    for i, members in enumerate((types * 2)[:: 1 + len(types) // 20]):
        yield Search("published", space, members, HABITS[i % len(HABITS)])
    if len(space) < 9000:
        return
    for count in (6, 20):
        yield from (Search("broad", space, m) for m in united(corpus, count)[:: count // 6])
    # Each variant keeps this share of each type's families.
    every = np.arange(len(types))
    for variant, shares, wanted in [
        ("thinned", np.where(every % 5, 1, 0.2), types[::5]),
        ("uneven", random.uniform(0.25, 1, len(types)) ** 3, types[::2]),
        ("tiny", np.where(every % 12, 0, 0.4), types[::12]),
    ]:
        keep = random.random(len(space)) < shares @ np.array(types)
        kept = corpus.space(keep)
        yield from (Search(variant, kept, m[keep]) for m in wanted if m[keep].sum() >= MIN_MEMBERS)


def first_judged(search: Search, random: np.random.Generator) -> Mask:
    rows = np.flatnonzero(search.members)
    judged = np.zeros(len(search.members), bool)
    judged[random.choice(rows, random.choice([1, 3, 3, 3, 3, 5]), replace=False)] = True
    if search.habit == "import":
        judged |= random.random(len(judged)) < random.uniform(0.05, 0.6)
    elif search.habit == "search":
        # The hits for one wording, which in repetitive traffic may all be one phrasing.
        points = search.space.meaning(np.arange(len(judged)))
        query = random.choice(rows)
        judged[:] = False
        judged[[query, *np.argsort(-points @ points[query])[:10]]] = True
    elif search.habit == "cluster":
        points = search.space.meaning(rows)
        nearest = rows[np.argsort(-points @ points[0])]
        judged[nearest[: round(len(rows) * random.uniform(0.2, 0.7))]] = True
    return judged


def simulate(source: str, search: Search, random: np.random.Generator) -> list[State]:
    """States of one search, at rounds that grow further apart, until well after it runs dry."""
    space, members = search.space, search.members
    judged, rivals = first_judged(search, random), np.zeros_like(members)
    if search.habit == "rivals":
        share = random.uniform(0.1, 1) * np.where(members, random.choice([0, 0.03, 0.1]), 1)
        rivals = random.random(len(members)) < share
    patience = (judged & ~members).sum() + np.clip(1.5 * members.sum(), 50, 500)
    states: list[State] = []
    turn, due, size = 0, 0.0, int(members.sum())
    while (judged & ~members).sum() < patience and not judged.all():
        masks = (judged & members, judged & ~members, rivals & ~judged)
        judgements = Judgements(*map(np.flatnonzero, masks))
        ranking, found = fit(space, judgements), len(judgements.accepted)
        if turn >= due:
            pool = Pool(space, judgements, ranking.learnt.margin)
            signs = read_signs(space, judgements, ranking.learnt, pool)
            stage = [name for name, share in STAGES.items() if found >= share * size][-1]
            stage = "" if any(state.stage == stage for state in states) else stage
            states.append(State(source, search.variant, signs, stage, size - found, 1))
            due = turn * 1.15
        strategy: Strategy = "relevant"
        if turn % 4 < 3 and search.habit in ("uncertain", "diverse"):
            strategy = "uncertain" if search.habit == "uncertain" else "diverse"
        judged[choose(space, judgements, ranking, strategy, max(10, found // 15))] = True
        turn += 1
    # A long search counts for little more than a short one, and made-up types for half.
    weight = len(states) ** -0.7 * (0.5 if search.variant in ("broad", "repeated") else 1)
    return [state._replace(weight=weight) for state in states]


def all_states(data: Path) -> list[State]:
    random = np.random.default_rng(0)
    large = load(data / corpora.LARGE, 100_000)
    space = large.space()
    topics = [np.array([not {*t.split()}.isdisjoint(own) for own in large.terms]) for t in TOPICS]
    runs = [simulate("large", Search("broad", space, members), random) for members in topics]
    for file, repeats in LABELLED.items():
        for search in searches(load(data / file), repeats, random):
            runs.append(simulate(file.split("/")[0], search, random))
    random = np.random.default_rng(1)
    for file in LABELLED:
        for search in repeated_searches(data / file, random):
            runs.append(simulate(file.split("/")[0], search, random))
    # Corpora with many types must not drown the others.
    sizes = Counter(run[0][:2] for run in runs)
    return [s._replace(weight=s.weight * sizes[s[:2]] ** -0.35) for run in runs for s in run]


def fit_network(states: list[State]) -> Network:
    """Minimise a smoothed pinball loss on standardised signs, then undo the standardising."""
    signs = np.array([state.signs for state in states])
    mean, spread = signs.mean(axis=0), signs.std(axis=0)
    inputs = np.column_stack([(signs - mean) / spread, np.ones(len(signs))])
    target = np.log1p([[state.unfound] for state in states])
    weights = np.array([[state.weight] for state in states])
    weights = EMPHASIS * weights / weights.sum()
    judged = np.expm1([(state.signs.accepted, state.signs.rejected) for state in states]).sum(1)
    levels = np.full((len(states), 3), [LOW, 0.5, 0.0])
    levels[:, 2] = np.interp(judged, [EARLY, LATER], [HIGH_EARLY, HIGH_LATER])
    width = inputs.shape[1]

    def unpack(flat: Doubles) -> Network:
        linear, hidden, output = np.split(flat, [3 * width, (3 + UNITS) * width])
        return Network(linear.reshape(-1, 3), hidden.reshape(-1, UNITS), output.reshape(-1, 3))

    penalty = np.full((3 + UNITS) * width + 3 * UNITS, PENALTY)
    unpack(penalty).linear[-1] = 0

    def loss(flat: Doubles) -> tuple[float, Doubles]:
        linear, hidden, output = unpack(flat)
        units = np.tanh(inputs @ hidden)
        error = target - inputs @ linear - units @ output
        size = np.hypot(error, 0.1)
        slope = -weights * (error / size / 2 + levels - 0.5)
        parts = inputs.T @ slope, inputs.T @ (slope @ output.T * (1 - units**2)), units.T @ slope
        value = (weights * (size / 2 + (levels - 0.5) * error)).sum() + penalty @ flat**2
        return value, np.concatenate([part.ravel() for part in parts]) + 2 * penalty * flat

    start = np.random.default_rng(0).normal(0, 0.2, len(penalty))
    network = unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x)
    for layer in (network.linear, network.hidden):
        layer[:-1] /= spread[:, None]
        layer[-1] -= mean @ layer[:-1]
    return network


def report_left_out(states: list[State], source: str) -> None:
    network = fit_network([state for state in states if state.source != source])
    own = [state for state in states if state.source == source and state.stage]
    low, _, high = np.expm1(network.quantiles(np.array([state.signs for state in own]))).T
    unfound = np.array([state.unfound for state in own])
    held = (np.floor(low) <= unfound) & (unfound <= np.ceil(high))
    widths = (high - low.clip(0)) / (unfound + np.expm1([state.signs.accepted for state in own]))
    stages = np.array([state.stage for state in own])
    kinds = np.array(["repeated" if state.variant == "repeated" else "plain" for state in own])
    for kind in np.unique(kinds):
        cells = [(kinds == kind) & (stages == stage) for stage in STAGES]
        figures = [f"{held[cell].mean():.2f} ({np.median(widths[cell]):.2f})" for cell in cells]
        print(f"{source:<12}{kind:<9}", *figures)


def main(data: Path) -> None:
    states = all_states(data)
    print("Intervals that hold (median width / type size), on a corpus left out:", *STAGES)
    for source in sorted({state.source for state in states}):
        report_left_out(states, source)
    layers = fit_network(states)._asdict()
    lines = [f' "{name}": {json.dumps(layer.round(4).tolist())}' for name, layer in layers.items()]
    text = "{\n" + ",\n".join(lines).replace("], [", "],\n  [") + "\n}\n"
    Path(str(files("sayso_feedback")), WEIGHTS_FILE).write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
