"""Semantic Classification Trees and the robust matcher, beside scikit-learn's tree on words.

Models learn from the train and dev files and are scored on the test files. Accuracies and F1 are
percentages and means over SEEDS.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier

from benchmarks.tree_corpora import Labelled, Parser, read_bio, read_csv
from sayso_reducer.defaults import default_rules
from sayso_sct.annotations import Annotated
from sayso_sct.intents import fit
from sayso_sct.learning import TreeSettings
from sayso_sct.matcher import train_matcher
from sayso_sct.sentence import parse
from sayso_sct.span_grammars import with_span_grammars

SEEDS = range(5)
VARIANTS = {
    "paper": TreeSettings("sct", "paper"),
    "paper_set": TreeSettings("sct-set", "paper"),
    "default": TreeSettings("sct"),
    "default_set": TreeSettings("sct-set"),
}
LITTLE_DATA = 500
TIMED_RUNS = 5

Figures = dict[str, float]


def run(data: Path) -> Figures:
    """Every figure, under names such as `banking77_default_accuracy`."""
    parser = Parser()
    atis = read_csv(data / "atis", "train", "dev"), read_csv(data / "atis", "test")
    banking = read_csv(data / "banking77", "train"), read_csv(data / "banking77", "test")
    annotated = read_bio(data / "atis", "train", "dev", parser=parser)
    flights = Parser(with_span_grammars(default_rules(), annotated))
    annotated_test = read_bio(data / "atis", "test", parser=parser)
    return _flat(
        atis=_types(*atis, parser, VARIANTS),
        atis_forest=_attributes(*atis, parser, VARIANTS["default"]),
        banking77=_types(*banking, parser, VARIANTS),
        city_roles=_each_method(_city_roles, annotated, annotated_test),
        slots=_each_method(_slots, flights.again(annotated), flights.again(annotated_test)),
        attributes=_displayed(data / "atis_sql", parser),
        comparison=_comparisons(data / "atis_sql", flights),
        speech=_speech(data / "atis_asr", parser),
        context=_context(data / "context", parser),
        speed=_speed(banking[0], parser),
    )


def _flat(**parts: Figures) -> Figures:
    return {f"{name}_{key}": value for name, part in parts.items() for key, value in part.items()}


def _over_seeds(measure: Callable[[int], Figures]) -> Figures:
    runs = [measure(seed) for seed in SEEDS]
    return {key: fmean(each[key] for each in runs) for key in runs[0]}


def _percent(answers: Sequence[object], truths: Sequence[object]) -> float:
    return 100 * fmean(answer == truth for answer, truth in zip(answers, truths, strict=True))


def _fit_peer(train: Labelled, seed: int) -> Pipeline:
    peer = make_pipeline(CountVectorizer(binary=True), DecisionTreeClassifier(random_state=seed))
    return peer.fit(train.texts, train.labels)


def _peer(train: Labelled, test: Labelled) -> Figures:
    def measure(seed: int) -> Figures:
        peer = _fit_peer(train, seed)
        accuracy = _percent(peer.predict(test.texts), test.labels)
        return {"accuracy": accuracy, "nodes": peer[-1].tree_.node_count}

    return _over_seeds(measure)


def _types(
    train: Labelled, test: Labelled, parser: Parser, variants: dict[str, TreeSettings]
) -> Figures:
    examples, names = train.as_types(parser)
    sentences = [parser(text).symbols for text in test.texts]

    def scored(settings: TreeSettings) -> Figures:
        def measure(seed: int) -> Figures:
            model = fit(examples, replace(settings, seed=seed))
            answers = [names[best] for best in model.probabilities(sentences).argmax(axis=1)]
            return {"accuracy": _percent(answers, test.labels), "nodes": len(model.trees[0].nodes)}

        return _over_seeds(measure)

    return _flat(peer=_peer(train, test), **{name: scored(s) for name, s in variants.items()})


def _attributes(
    train: Labelled, test: Labelled, parser: Parser, settings: TreeSettings, lumpy: bool = False
) -> Figures:
    """A forest's accuracy on the exact set. Lumpy halves are the alphabet's first and second."""
    examples = train.as_attributes(parser)
    if lumpy:
        middle = sorted(train.texts)[len(train.texts) // 2]
        examples = [replace(e, group=int(e.sentence.text < middle)) for e in examples]
    truths = [set(label.split("|")) for label in test.labels]

    def measure(seed: int) -> Figures:
        matcher = train_matcher(examples, replace(settings, seed=seed))
        answers = [set(matcher.attributes(parser(text))) for text in test.texts]
        nodes = sum(len(tree.nodes) for tree in matcher.attribute_trees.trees)
        return {"accuracy": _percent(answers, truths), "nodes": nodes}

    return _over_seeds(measure)


def _displayed(folder: Path, parser: Parser) -> Figures:
    train, test = read_csv(folder, "train", "dev"), read_csv(folder, "test")
    ours = {name: _attributes(train, test, parser, VARIANTS[name]) for name in ("paper", "default")}
    return _flat(peer=_peer(train, test), **ours)


def _comparisons(folder: Path, flights: Parser) -> Figures:
    """The paper's section 5.1, by its method: each row differs from `base` in one way."""
    train, test = read_csv(folder, "train", "dev"), read_csv(folder, "test")
    raw, paper = Parser(default_rules().model_copy(update={"grammars": ()})), VARIANTS["paper"]
    return _flat(
        base=_attributes(train, test, flights, paper),
        little=_attributes(train.sample(LITTLE_DATA, 0), test, flights, paper),
        raw=_attributes(train, test, raw, paper),
        lumpy=_attributes(train, test, flights, paper, lumpy=True),
        set=_attributes(train, test, flights, VARIANTS["paper_set"]),
    )


def _speech(folder: Path, parser: Parser) -> Figures:
    """Named for the text that is trained on, then the text that is tested."""
    columns = {"typed": "text", "recognised": "asr"}
    variants = {name: VARIANTS[name] for name in ("paper", "default")}
    parts = {}
    for first, second in (("typed", "typed"), ("typed", "recognised"), ("recognised",) * 2):
        train = read_csv(folder, "train", column=columns[first])
        test = read_csv(folder, "test", column=columns[second])
        parts[f"{first}_{second}"] = _types(train, test, parser, variants)
    return _flat(**parts)


def _context(folder: Path, parser: Parser) -> Figures:
    """First turn or follow-up. Every other database is tested, so no topic is on both sides."""
    names = ("sparc_dev", "cosql_dev")
    turns, databases = read_csv(folder, *names), read_csv(folder, *names, column="database").texts
    side = np.unique_inverse(databases).inverse_indices % 2
    train, test = (
        Labelled([turns.texts[row] for row in rows], [turns.labels[row] for row in rows])
        for rows in (np.flatnonzero(side == 0), np.flatnonzero(side == 1))
    )
    variants = {name: VARIANTS[name] for name in ("paper", "default")}
    majority = _percent(["followup"] * len(test.labels), test.labels)
    return _types(train, test, parser, variants) | {"always_followup_accuracy": majority}


Measure = Callable[[Sequence[Annotated], Sequence[Annotated], TreeSettings], Figures]


def _each_method(measure: Measure, train: list[Annotated], test: list[Annotated]) -> Figures:
    def scored(settings: TreeSettings) -> Figures:
        return _over_seeds(lambda seed: measure(train, test, replace(settings, seed=seed)))

    return _flat(paper=scored(VARIANTS["paper"]), default=scored(VARIANTS["default"]))


def _found_and_true(
    train: Sequence[Annotated], test: Sequence[Annotated], settings: TreeSettings
) -> tuple[set[tuple[int, int, int, str]], set[tuple[int, int, int, str]]]:
    """The (sentence, start, end, role) that a matcher finds, and those that are annotated."""
    matcher, found, true = train_matcher(train, settings), set(), set()
    for row, example in enumerate(test):
        constraints = matcher.constraints(example.sentence, matcher.attributes(example.sentence))
        found |= {(row, c.start, c.end, c.role) for c in constraints.values()}
        true |= {(row, span.start, span.end, span.role) for span in example.spans or ()}
    return found, true


def _slots(
    train: Sequence[Annotated], test: Sequence[Annotated], settings: TreeSettings
) -> Figures:
    found, true = _found_and_true(train, test, settings)
    return {"f1": 200 * len(found & true) / (len(found) + len(true))}


def _city_roles(
    train: Sequence[Annotated], test: Sequence[Annotated], settings: TreeSettings
) -> Figures:
    found, true = _found_and_true([*map(_with_cities, train)], [*map(_with_cities, test)], settings)
    return {"accuracy": 100 * len(found & true) / len(true)}


def _with_cities(example: Annotated) -> Annotated:
    """With the annotated cities, and nothing else, given as parsed phrases."""
    text = example.sentence.text
    spans = [span for span in example.spans or () if span.role.endswith("city_name")]
    words = [(text[p.start : p.end], p.start, p.end) for p in example.sentence.phrases]
    cities = [("city_name", text[span.start : span.end], span.start, span.end) for span in spans]
    return replace(example, sentence=parse(text, words, cities), spans=spans)


def _speed(train: Labelled, parser: Parser) -> Figures:
    """One tree on one thread, warm: the peer from texts, and Sayso from parsed sentences."""
    whole, _ = train.as_types(parser)
    tenth, _ = train.sample(len(train.texts) // 10, 0).as_types(parser)
    figures = {"peer_seconds": _seconds(_fit_peer, train, 0)}
    for (name, settings), (part, examples) in product(
        VARIANTS.items(), (("", whole), ("_tenth", tenth))
    ):
        figures[f"{name}{part}_seconds"] = _seconds(fit, examples, settings)
    for name in VARIANTS:
        seconds = figures[f"{name}_seconds"]
        figures[f"{name}_over_peer"] = seconds / figures["peer_seconds"]
        figures[f"{name}_tenfold"] = seconds / figures[f"{name}_tenth_seconds"]
    return figures


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    """The least CPU time of TIMED_RUNS."""
    times = []
    for _ in range(TIMED_RUNS):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)
