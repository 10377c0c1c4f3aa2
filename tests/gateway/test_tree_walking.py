from pathlib import Path

import pytest

from sayso_core.errors import NotFoundError

SENTENCES = Path(__file__).parents[2] / "examples/flights/sentences.jsonl"


def test_a_rules_examples_are_those_whose_predictions_take_its_path(project):
    project.import_files(SENTENCES)
    project.update(multi_label=False)
    project.start_grammars()
    project.train(kind="sct", matcher=True)
    outline = project.outline(1)
    leaves = [branch.leaf for branch in outline.branches if branch.leaf is not None]
    assert len(leaves) > 2
    for leaf in leaves:
        rule = project.rule(1, leaf)
        assert rule.examples
        answers = project.predict([example.text for example in rule.examples]).items
        for example, answer in zip(rule.examples, answers, strict=True):
            assert (answer.path, answer.matched) == (rule.path, example.matched)
            assert outline.leaf_after(answer.path) == leaf

    titles = project.outline(1, matcher=True).titles
    tree = next(n for n, title in enumerate(titles) if "role of" in title and "city" in title)
    branches = project.outline(1, tree, matcher=True).branches
    origin = max((b for b in branches if b.answer == "origin.city"), key=lambda b: b.agree)
    example = project.rule(1, origin.leaf, tree, matcher=True).examples[0]
    assert f"from {example.matched[0].text}" in example.text

    with pytest.raises(NotFoundError, match="no leaf 0"):
        project.rule(1, 0)
    with pytest.raises(NotFoundError, match="no tree 1"):
        project.outline(1, 1)


def test_utterances_without_annotations_are_listed_on_request(corpus):
    corpus.annotate(2, dependent=True)
    assert [each.utterance for each in corpus.annotations()] == [2]
    found = corpus.annotations(every=True, q="LOST my card")
    assert [(each.utterance, each.dependent) for each in found] == [(1, None), (2, True), (3, None)]
