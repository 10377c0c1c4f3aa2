import json
import random
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from sayso_core.errors import ConflictError, InvalidInputError
from sayso_reducer.defaults import default_rules
from sayso_sct import learning
from sayso_sct.drawing import to_svg
from sayso_sct.export import to_json, to_regexes, to_text
from sayso_sct.intents import TreeModel, Words, fit, train
from sayso_sct.learning import TreeSettings
from sayso_sct.sentence import inputs_of
from sayso_sct.type_sets import TypeSets

CUES = [["lost", "stolen", "missing"], ["balance", "funds"], ["pin", "passcode"]]
NAMES = ["card", "balance", "pin"]
EVERY_SETTING = [TreeSettings(k, m) for k in ("sct", "sct-set") for m in ("default", "paper")]


def around(rng, *cues):
    before, after = (rng.choices(["my", "the", "so", "is", "now"], k=2) for _ in range(2))
    return " ".join([*before, *cues, *after])


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(0)
    return [(around(rng, rng.choice(CUES[number % 3])), [number % 3]) for number in range(150)]


@pytest.fixture(scope="module")
def model(rows, examples_of):
    return fit(examples_of(rows))


@pytest.mark.parametrize("settings", EVERY_SETTING)
def test_every_row_is_scored_by_a_tree_that_learned_the_cues(rows, examples_of, settings):
    calls = []
    examples = examples_of(rows)
    trained = train(examples, settings, progress=lambda *call: calls.append(call))
    assert trained.held_out.rows.tolist() == list(range(150))
    assert trained.held_out.scores.probabilities.argmax(axis=1).tolist() == [0, 1, 2] * 50
    assert trained.model == fit(examples, settings)
    assert calls[-1] == (6, 6)


def test_the_papers_split_holds_out_a_fifth(rows, examples_of):
    assert len(train(examples_of(rows), split="80/20").held_out.rows) == 30


def test_a_family_is_never_scored_by_a_tree_that_saw_it(examples_of):
    rows = [(f"w{n // 4} x", [n // 4 % 2]) for n in range(200)]
    apart = train(examples_of(rows)).held_out.scores.probabilities.argmax(axis=1)
    together = train(examples_of(rows, groups=np.arange(200) // 4)).held_out.scores
    truth = np.arange(200) // 4 % 2
    assert (apart == truth).mean() > 0.9
    assert (together.probabilities.argmax(axis=1) == truth).mean() < 0.7


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_set_tree_gathers_synonyms(rows, examples_of, method):
    [tree] = fit(examples_of(rows), TreeSettings("sct-set", method)).trees
    sets = [set(node.terms) for node in tree.nodes if hasattr(node, "terms")]
    assert len(sets) == 2
    assert all(terms in map(set, CUES) for terms in sets)


def test_pruning_removes_what_only_fits_noise(rows, examples_of):
    rng = random.Random(1)
    noisy = [
        (f"{text} n{rng.randrange(400)}", types if rng.random() > 0.15 else [rng.randrange(3)])
        for text, types in rows * 3
    ]
    model = fit(examples_of(noisy))
    assert len(model.trees[0].nodes) < 20
    assert 0.8 < model.scores(examples_of(rows).inputs).confidence.mean() < 0.95


def test_one_example_of_each_type_is_still_learned(examples_of):
    examples = examples_of([("lost card", [0]), ("my balance", [1]), ("new pin", [2])])
    assert train(examples).model.scores(examples.inputs).probabilities.argmax(1).tolist() == [
        0,
        1,
        2,
    ]


def test_word_order_and_endings_can_be_learned(examples_of, sentence_of):
    rows = [("move savings to checking", [0]), ("move checking to savings", [1])]
    rows += [(f"{word} it", [2]) for word in ("activate", "activated", "activating")]
    model = fit(examples_of(rows * 4))
    texts = ["move savings to checking", "move checking to savings", "activation"]
    assert model.scores(inputs_of([*map(sentence_of, texts)])).probabilities.argmax(1).tolist() == [
        0,
        1,
        2,
    ]


def test_counts_settle_a_text_with_two_labels(examples_of):
    examples = examples_of([("a", [0]), ("a", [1]), ("b", [0])], counts=[1, 9, 5], groups=[0, 0, 1])
    assert fit(examples).probabilities([("a",)]).argmax() == 1


def test_none_of_them_is_learned_and_empty_text_has_no_confidence(rows, examples_of, sentence_of):
    model = fit(examples_of(rows + [("hello there", [])] * 20))
    scores = model.scores(inputs_of([*map(sentence_of, ["hello there", "", "my pin"])]))
    assert scores.probabilities.shape == (3, 3)
    assert scores.confidence[0] < 0.1
    assert scores.confidence[1] == 0
    assert scores.confidence[2] > 0.9
    assert model.scores(inputs_of([])).probabilities.shape == (0, 3)


def test_an_answer_gives_its_path_and_the_words_as_typed(examples_of, parser_for):
    both = [("card lost", [0]), ("lost card", [0])]
    model = fit(
        examples_of(
            [*both, ("card", [1]), ("card card", [1]), ("lost", [1]), ("lost lost", [1])] * 5
        )
    )
    explanation = model.explain(parser_for(default_rules())("Um, 😀 I LOST my Card!"), 0)
    assert {(s.question, s.answer) for s in explanation.path} == {
        ("has lost", True),
        ("has card", True),
    }
    assert explanation.matched == (Words("LOST", 8, 12), Words("Card", 16, 20))


def test_a_forest_gives_several_types_whatever_the_threads(examples_of, sentence_of, monkeypatch):
    rng = random.Random(2)
    sets = [rng.sample(range(3), rng.randint(0, 2)) for _ in range(200)]
    rows = [(around(rng, *(CUES[number][0] for number in types)), types) for types in sets]
    models = []
    for threads in (1, 4):
        monkeypatch.setattr(learning, "cpu_threads", lambda threads=threads: threads)
        models.append(train(examples_of(rows, multi_label=True)).model)
    assert models[0] == models[1] == TreeModel.from_arrays(models[0].to_arrays())
    found = models[0].applicable(models[0].probabilities([("lost", "pin"), ("so",)]))
    assert found.tolist() == [[True, False, True], [False] * 3]
    assert models[0].explain(sentence_of("lost pin"), 2).matched == (Words("pin", 5, 8),)


def test_a_row_never_judged_for_a_type_is_only_a_weak_no(examples_of):
    rows = [("lost pin", [0])] * 4 + [("lost pin", [1])] * 8 + [("pin", [1]), ("lost", [0])] * 6
    partial = fit(examples_of(rows, multi_label=True, complete=[False] * len(rows)))
    found = partial.applicable(partial.probabilities([("lost", "pin"), ("pin",)]))
    assert found.tolist() == [[True, True], [False, True]]
    assert fit(examples_of(rows, multi_label=True)).probabilities([("lost", "pin")])[0, 0] < 0.5


def test_a_set_never_seen_needs_the_trees_to_be_sure():
    sets = TypeSets.of([[0]] * 50 + [[1]] * 50, 2)
    found = sets.choose(np.array([[0.9, 0.6], [0.2, 0.4], [0.999, 0.999]], np.float32))
    assert found.tolist() == [[True, False], [False, True], [True, True]]


def test_an_exception_from_progress_stops_the_training(rows, examples_of):
    def cancel(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        train(examples_of(rows), progress=cancel)


def test_bad_requests_are_explained(examples_of):
    with pytest.raises(ConflictError, match="Only one type"):
        train(examples_of([("a", [0]), ("b", [0])]))
    with pytest.raises(InvalidInputError, match="'best' is no method of tree"):
        TreeSettings(method="best")
    with pytest.raises(InvalidInputError, match="seed is -1"):
        TreeSettings(seed=-1)


def test_a_model_saved_by_the_first_release_loads_and_answers():
    saved = b"""{"multi_label": false, "sets": {"sets": [], "counts": [], "types": 0}, "trees": [
        {"classes": 3, "has_target": false, "doubt": 0.0, "nodes": [
            {"form": 2, "gap": 0, "terms": ["<money>", "fee*"]},
            {"classes": [0], "counts": [3]}, {"classes": [1], "counts": [1]}]}]}"""
    model = TreeModel.from_arrays({"json": np.frombuffer(saved, np.uint8)})
    found = model.probabilities([("pay", "<money=5_USD>"), ("the", "fees"), ("fees",)])
    assert found.tolist() == [[0.9375, 0.0625], [0.9375, 0.0625], [0.375, 0.625]]
    assert to_text(model.titled(["cost", "other"])) == (
        "# type\nif matches + {<money> | fee*}: cost (3 of 3)\nelse: other (1 of 1)\n"
    )


def test_the_json_export_can_be_walked_to_the_models_answer(model):
    nodes = json.loads(to_json(model.titled(NAMES)))["trees"][0]["nodes"]
    for name, cues in zip(NAMES, CUES, strict=True):
        node = nodes[0]
        while "question" in node:
            node = nodes[node["yes" if cues[0] in node["terms"] else "no"]]
        assert node["answer"] == name
        assert node["probability"] == pytest.approx(model.probabilities([cues[:1]]).max(), abs=1e-4)


def test_markup_in_words_and_names_stays_text_in_the_svg(examples_of):
    model = fit(examples_of([("<script>&\x00", [0]), ("<script>&\x00 b\x01", [1])] * 3))
    picture = ElementTree.fromstring(to_svg(model.titled(['</text><a href="x">', "\x0b]]>"])))
    assert {node.tag.rpartition("}")[2] for node in picture.iter()} == {
        "svg",
        "rect",
        "text",
        "path",
    }
    assert '</text><a href="x"> (3 of 3)' in picture.itertext()


def test_a_tree_deeper_than_the_recursion_limit_does_everything(examples_of, sentence_of):
    depth = sys.getrecursionlimit() + 100
    rows = [(f"w{number}", [number % 2]) for number in range(2 * depth)] * 2
    model = TreeModel.from_arrays(fit(examples_of(rows)).to_arrays())
    assert len(model.explain(sentence_of("unknown"), 0).path) == depth
    for export in (to_text, to_json, to_regexes, to_svg):
        assert export(model.titled(["even", "odd"])).count("w") >= depth


@pytest.mark.parametrize("settings", EVERY_SETTING)
@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("text", ["", "same"])
def test_one_family_with_two_labels_still_trains(examples_of, settings, multi_label, text):
    examples = examples_of([(text, [0]), (text, [1])], groups=[5, 5], multi_label=multi_label)
    trained = train(examples, settings)
    assert trained.model.scores(examples.inputs).probabilities.tolist() == [[0.5, 0.5]] * 2
    assert np.isfinite(trained.held_out.scores.probabilities).all()
