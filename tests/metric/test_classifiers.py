"""Both classifiers, their thresholds and diagnosis, on made-up topics."""

import io
import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sayso_core.errors import ConflictError, TooLargeError
from sayso_core.examples import (
    Examples,
    HeldOut,
    Inputs,
    Labels,
    Scores,
    held_out_folds,
    no_progress,
)
from sayso_core.models import thresholds
from sayso_metric import boostexter, expert, hybrid, regions, ridge, routing, surplus, type_names
from sayso_metric.classifiers import LOADERS, TRAINERS
from sayso_metric.diagnosis import diagnose
from sayso_metric.nlu_metric import evaluate, evaluate_held_out

SAVED = Path(__file__).with_name("saved_models.json")
each_kind = pytest.mark.parametrize("kind", TRAINERS)


def inputs_of(texts):
    """A stand-in for the encoder: the sum of a fixed vector for each word and for its topic."""
    vectors = np.zeros((len(texts), 64), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for word in text.split():
            for part in (word, word.split("_")[0]):
                vector += np.random.default_rng(zlib.crc32(part.encode())).normal(size=64)
        vector /= max(np.linalg.norm(vector), 1e-9)
    return Inputs(texts, [text.split() for text in texts], vectors)


def about(topics, seed=0):
    """For each list of topics, a text with three words of each, and a filler."""
    random = np.random.default_rng(seed)
    words = [[f"t{t}_{w}" for t in own for w in random.choice(8, 3, False)] for own in topics]
    return inputs_of([" ".join([*own, f"filler{random.integers(30)}"]) for own in words])


def examples_of(topics, yes=None, *, multi_label=False, types=None, **judged):
    yes = topics if yes is None else yes
    labels = Labels.from_lists(types or 1 + max(max(own, default=0) for own in yes), yes, **judged)
    n = len(topics)
    return Examples(about(topics), labels, np.arange(n), np.ones(n, int), multi_label)


def each(topics, times):
    return [[topic] for topic in range(topics) for _ in range(times)]


def train(kind, examples, split="cross-validation"):
    return TRAINERS[kind](examples, split, no_progress)


def assert_same(one, other):
    np.testing.assert_array_equal(one.probabilities, other.probabilities)
    np.testing.assert_array_equal(one.confidence, other.confidence)


@each_kind
@pytest.mark.parametrize(("split", "tested"), [("cross-validation", 100), ("80/20", 20)])
def test_learns_topics_and_reports_progress(kind, split, tested):
    examples, reports = examples_of(each(4, 25)), []
    trained = TRAINERS[kind](examples, split, lambda done, total: reports.append(done / total))
    found = evaluate_held_out(examples, trained.held_out)
    assert found.tests == tested
    assert found.metric > 0.8
    assert evaluate(examples.labels, trained.model.scores(about(each(4, 25), 1))).accuracy > 0.95
    assert reports == sorted(reports)
    assert reports[-1] == 1


@each_kind
@pytest.mark.parametrize("split", ["cross-validation", "80/20"])
def test_clones_cannot_vouch_for_each_other(kind, split):
    families = examples_of([[topic] for topic in range(120)], [[t % 4] for t in range(120)])
    examples = families.take(np.arange(120).repeat(3))
    assert evaluate_held_out(examples, train(kind, examples, split).held_out).accuracy < 0.5


@each_kind
def test_an_answer_is_the_same_alone_in_a_batch_and_after_saving(kind):
    model, asked = train(kind, examples_of(each(5, 20))).model, about(each(7, 20), seed=1)
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **model.to_arrays())
    assert [name for name, a in model.to_arrays().items() if a.dtype.kind in "US"] == ["format"]
    file.seek(0)
    loaded, together = LOADERS[kind](dict(np.load(file))), model.scores(asked)
    for row in np.arange(len(asked))[:, None]:
        assert_same(loaded.scores(asked.take(row)), together.take(row))
    assert model.scores(inputs_of([])).probabilities.shape == (0, 5)


@each_kind
def test_a_model_saved_by_the_first_release_gives_its_answers(kind):
    saved = json.loads(SAVED.read_text())[kind]
    arrays = {name: np.array(values, dtype) for name, (dtype, values) in saved["arrays"].items()}
    asked = Inputs(
        saved["texts"], [t.split() for t in saved["texts"]], np.float32(saved["vectors"])
    )
    scores = LOADERS[kind](arrays).scores(asked)
    np.testing.assert_allclose(scores.probabilities, saved["probabilities"], atol=1e-5)
    np.testing.assert_allclose(scores.confidence, saved["confidence"], atol=1e-5)
    with pytest.raises(ConflictError, match="upgrade"):
        LOADERS[kind]({**arrays, "format": np.array(f"{kind}/99")})


@each_kind
def test_threads_do_not_change_a_model(kind, monkeypatch):
    monkeypatch.setattr(ridge, "PANEL", 16)
    found = []
    for threads in (1, 3):
        for module in (hybrid, boostexter):
            monkeypatch.setattr(module, "cpu_threads", lambda threads=threads: threads)
        found.append(train(kind, examples_of(each(4, 20))).held_out.scores)
    assert_same(*found)


@each_kind
@pytest.mark.parametrize("split", ["cross-validation", "80/20"])
@pytest.mark.parametrize("times", [1, 2, 30])
def test_nonsense_is_declined_and_training_sentences_are_not(kind, split, times):
    examples = examples_of(each(2, times), types=3)
    trained = train(kind, examples, split)
    threshold = thresholds.threshold(examples, trained.held_out)
    own = trained.model.scores(examples.inputs)
    assert own.confidence.min() >= threshold
    assert evaluate(examples.labels, own).accuracy == 1
    assert not own.probabilities[:, 2].any()
    assert trained.model.scores(inputs_of(["", "zebra quartz"])).confidence.max() < threshold


@each_kind
def test_a_type_with_two_examples_survives_beside_a_large_one(kind):
    examples = examples_of([[0]] * 300 + [[1]] * 2)
    scores = train(kind, examples).model.scores(examples.inputs)
    assert evaluate(examples.labels, scores).accuracy == 1


@each_kind
def test_the_commoner_label_of_a_repeated_text_wins(kind):
    examples = examples_of(each(2, 10)).take(np.array([0, *range(20)]))
    labels = Labels.from_lists(2, [[1], *each(2, 10)])
    examples = replace(examples, labels=labels, counts=np.array([900] + [1] * 20))
    assert train(kind, examples).model.scores(examples.inputs).probabilities[0].argmax() == 1


@each_kind
def test_never_judged_is_not_a_no(kind):
    topics = [[row % 3, 3] if row % 2 else [row % 3] for row in range(240)]
    yes = [own if row % 10 in (1, 3) else own[:1] for row, own in enumerate(topics)]
    chances, asked = [], about([[2, 3]] * 20, seed=1)
    for complete in (False, True):
        examples = examples_of(topics, yes, multi_label=True, complete=[complete] * 240)
        model = train(kind, examples).model
        chances.append(model.scores(asked).probabilities[:, 3].mean())
        assert model.scores(about([[2]] * 20, seed=1)).probabilities[:, 3].mean() < 0.2
    assert chances[0] > max(0.5, chances[1] + 0.05)


@each_kind
def test_multi_label_rows_get_all_their_types(kind):
    topics = [[row % 3, 3 + row % 2] if row % 5 else [row % 3] for row in range(150)]
    examples = examples_of(topics, multi_label=True)
    held_out = train(kind, examples).held_out
    threshold = thresholds.decision_threshold(examples, held_out)
    assert evaluate_held_out(examples, held_out, threshold).micro_f1 > 0.95


@each_kind
@pytest.mark.parametrize(("yes", "missing"), [([[], []], "No utterance"), ([[0], []], "Only one")])
def test_too_few_types_are_explained(kind, yes, missing):
    with pytest.raises(ConflictError, match=missing):
        train(kind, examples_of(each(2, 1), yes, types=2))


def test_boostexter_refuses_what_it_cannot_hold(monkeypatch):
    monkeypatch.setattr(boostexter, "MAX_CELLS", 7)
    with pytest.raises(TooLargeError, match="hybrid"):
        boostexter.train(examples_of(each(2, 2)))


def test_the_opening_tells_apart_requests_of_the_same_words():
    def asking(seed):
        rests = about(each(2, 20), seed).texts
        return inputs_of(
            [f"{a} {rest} {b}" for a, b in (("fare", "seat"), ("seat", "fare")) for rest in rests]
        )

    examples = replace(examples_of(each(2, 40)), inputs=asking(0))
    scores = hybrid.train(examples).model.scores(asking(1))
    assert evaluate(examples.labels, scores).accuracy == 1


def test_only_a_smaller_type_gets_the_benefit_of_the_doubt(monkeypatch):
    mixed = about([[0, 1]] * 100, seed=1)

    def given_to_the_second(size):
        model = hybrid.train(examples_of([[0]] * 100 + [[1]] * size)).model
        return model.scores(mixed).probabilities.argmax(axis=1).sum()

    small, equal = given_to_the_second(10), given_to_the_second(100)
    monkeypatch.setattr(expert, "SIZE_POWER", 0)
    assert small > given_to_the_second(10)
    assert equal == given_to_the_second(100)


def test_known_out_of_scope_rows_are_learned_and_never_explain_an_answer():
    examples = examples_of(each(3, 20), each(2, 20) + [[]] * 20)
    trained = hybrid.train(examples)
    threshold = thresholds.threshold(examples, trained.held_out)
    assert trained.model.scores(about([[2]] * 9, seed=1)).confidence.max() < threshold
    rows, similarity = trained.model.nearest(examples.inputs, 41)
    assert rows[:40, 0].tolist() == list(range(40))
    assert similarity[:40, 0] == pytest.approx(1, abs=1e-5)
    assert (rows.max(), set(rows[:, -1])) == (39, {-1})


@pytest.mark.parametrize("split", ["cross-validation", "80/20"])
def test_names_teach_small_types_but_are_neither_tested_nor_shown(split):
    examples = examples_of([[10 + row] for row in range(6)], each(3, 2), types=4)
    names, asked = about(each(4, 1), seed=1), about(each(3, 10), seed=2)
    trained = hybrid.train(examples, split, names=names)
    truth = Labels.from_lists(4, each(3, 10))
    assert evaluate(truth, hybrid.train(examples).model.scores(asked)).accuracy < 0.7
    assert evaluate(truth, trained.model.scores(asked)).accuracy > 0.9
    assert len(trained.held_out.scores.confidence) == len(trained.held_out.rows) <= 6
    assert trained.model.nearest(names, 9).rows.max() == 5
    assert not trained.model.scores(names).probabilities[:, 3].any()


def test_names_do_not_change_a_model_with_many_examples():
    examples = examples_of(each(2, type_names.FEW + 1))
    named = hybrid.train(examples, names=about([[1], [0]]))
    assert_same(named.held_out.scores, hybrid.train(examples).held_out.scores)


@pytest.mark.parametrize("seed", range(6))
def test_the_decision_threshold_is_the_best_for_the_types_that_callers_get(seed):
    random, always_typed = np.random.default_rng(seed), seed % 2
    yes = random.random((80, 3)) < 0.2
    yes[:, 0] |= bool(always_typed) & ~yes.any(axis=1)
    chances = (0.25 * yes + 0.7 * random.random(yes.shape)).astype(np.float32)
    examples = examples_of(each(1, 80), list(map(np.flatnonzero, yes)), multi_label=True, types=3)
    best = (chances == chances.max(axis=1, keepdims=True)) & bool(always_typed)

    def merit(cut):
        chosen, pull = (chances >= cut) | best, thresholds.DECISION_PULL * (cut - 0.5) ** 2
        f1 = (2 * (chosen & yes).sum() - pull) / (chosen.sum() + yes.sum())
        return f1 + (chosen == yes).all(axis=1).mean()

    held_out = HeldOut(np.arange(80), Scores(chances, np.ones(80, np.float32)))
    cuts = np.arange(1, thresholds.DECISION_STEPS) / thresholds.DECISION_STEPS
    assert thresholds.decision_threshold(examples, held_out) == max(cuts, key=merit)


@pytest.mark.parametrize("copies", [0, 400])
def test_a_large_set_is_fitted_in_bounded_regions(copies, monkeypatch):
    monkeypatch.setattr(regions, "EXACT_ROWS", 250)
    monkeypatch.setattr(regions, "CORE_ROWS", 60)
    examples = examples_of(each(20, 25)).take(np.array([*range(500)] + [0] * copies))
    examples = replace(examples, groups=np.arange(len(examples)))
    trained, asked = hybrid.train(examples), about(each(20, 25), seed=1)
    assert max(len(expert.rows) for expert in trained.model.panel.experts) <= 250
    assert evaluate_held_out(examples, trained.held_out).accuracy > 0.97
    together = trained.model.scores(asked)
    assert evaluate(Labels.from_lists(20, each(20, 25)), together).accuracy > 0.97
    assert_same(trained.model.scores(asked.take(np.array([77]))), together.take(np.array([77])))


def test_a_huge_family_is_learned_from_in_part_and_tested_in_full(monkeypatch):
    monkeypatch.setattr(surplus, "MOST_CLONES", 5)
    examples = examples_of(each(3, 30) + [[0]] * 100 + [[2]] * 2)
    groups, counts = np.arange(192).clip(max=90), np.where(np.arange(192) == 150, 9, 1)
    examples = replace(examples, groups=groups, counts=counts)
    trained = hybrid.train(examples)
    [learned] = trained.model.panel.experts
    assert sorted(learned.rows) == [*range(94), 150, 190, 191]
    assert evaluate_held_out(examples, trained.held_out).correct == counts.sum()


def test_probabilities_follow_the_share_of_right_answers():
    random = np.random.default_rng(0)
    noisy = [[t if random.random() < 0.7 else random.integers(5)] for (t,) in each(5, 200)]
    model = hybrid.train(examples_of(each(5, 200), noisy)).model
    chances = model.scores(about(each(5, 200), seed=1)).probabilities
    right = np.where(chances.argmax(axis=1) == np.ravel(each(5, 200)), 0.76, 0.06)
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.04)


@pytest.mark.parametrize("multi_label", [False, True])
def test_one_large_family_sways_neither_probabilities_nor_the_threshold(multi_label):
    plain, found = examples_of([*each(3, 20), [9]], [*each(3, 20), [0]]), []
    for copies in (1, 400):
        examples = replace(plain, multi_label=multi_label).take(np.r_[:60, [60] * copies])
        trained = hybrid.train(examples)
        slope = trained.model.calibration.slope
        found.append((slope, thresholds.threshold(examples, trained.held_out)))
    assert found[1] == pytest.approx(found[0], rel=0.15)


def test_folds_keep_families_whole_and_spread_small_types():
    examples = examples_of(each(9, 2)).take(np.arange(18).repeat(2))
    folds = held_out_folds(examples, "cross-validation")
    assert sorted(np.concatenate(folds)) == list(range(36))
    for fold in folds:
        assert set(np.bincount(examples.groups[fold])) <= {0, 2}
        assert np.bincount(examples.labels.single_types()[fold]).max() == 2


def test_the_threshold_declines_few_and_the_table_shows_the_trade():
    examples = examples_of(each(2, 100))
    confidence = np.linspace(0.4, 1, 200, dtype=np.float32)
    best = np.where(np.arange(200) < 20, 1, examples.labels.single_types())
    scores = Scores(np.eye(2, dtype=np.float32)[best], confidence)
    threshold = thresholds.threshold(examples, HeldOut(np.arange(200), scores))
    table = routing.routing_table(examples.labels, scores, threshold)
    (chosen,) = (line for line in table if line.threshold == threshold)
    assert (chosen.routed, chosen.wrong) == pytest.approx((196 / 200, 16 / 196))
    assert (table[0].routed, table[0].wrong, table[-1].wrong) == (1, 0.1, 0)


def diagnosis_of(examples):
    held_out = hybrid.train(examples).held_out
    return diagnose(examples, held_out, evaluate_held_out(examples, held_out))


def test_a_sound_taxonomy_has_no_findings():
    assert not any(vars(diagnosis_of(examples_of(each(4, 40)))).values())


def test_one_topic_under_two_types_is_the_top_confusion():
    found = diagnosis_of(examples_of(each(3, 40), each(2, 40) + [[2], [3]] * 20)).confusions[0]
    assert (found.first, found.second) == (2, 3)
    assert len(found.rows) == found.first_as_second + found.second_as_first
    assert min(found.rows) >= 80
    assert found.metric < 0.3 < 0.7 < found.merged_metric


def test_two_topics_under_one_type_are_told_apart():
    (found,) = diagnosis_of(examples_of(each(3, 30), each(2, 30) + [[1]] * 30)).divisions
    assert found.type == 1
    assert sorted(map(sorted, (found.first, found.second))) == [[*range(30, 60)], [*range(60, 90)]]


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_wrong_label_is_suspected_and_a_lone_example_is_not(multi_label):
    topics = [*each(3, 30), [3]]
    found = diagnosis_of(examples_of(topics, [[2], *topics[1:]], multi_label=multi_label))
    assert [(s.row, s.labelled, s.suggested) for s in found.suspects] == [(0, 2, 0)]
    assert [(short.type, short.families) for short in found.shortages] == [(3, 1)]
