"""Sentences and examples from plain strings, and the reducer's parsing where a test needs it."""

import numpy as np
import pytest

from sayso_core.examples import Examples, Labels
from sayso_reducer.analysis import Analyzer
from sayso_sct.sentence import inputs_of, parse


@pytest.fixture(scope="session")
def sentence_of():
    def split(text):
        tokens, start = [], 0
        for word in text.split(" "):
            tokens.append((word, start, start + len(word)))
            start += len(word) + 1
        return parse(text, tokens)

    return split


@pytest.fixture(scope="session")
def examples_of(sentence_of):
    def build(rows, *, multi_label=False, groups=None, counts=None, **labels):
        """From (text, type numbers) pairs."""
        yes = [types for _, types in rows]
        return Examples(
            inputs_of([sentence_of(text) for text, _ in rows]),
            Labels.from_lists(1 + max(max(types, default=0) for types in yes), yes, **labels),
            np.arange(len(rows)) if groups is None else np.array(groups),
            np.ones(len(rows), int) if counts is None else np.array(counts),
            multi_label,
        )

    return build


@pytest.fixture(scope="session")
def parser_for():
    def build(rules):
        analyzer = Analyzer(rules)

        def parsed(text):
            found = analyzer.analyze(text)
            entities = [(e.kind, e.value, e.start, e.end) for e in found.entities]
            return parse(text, [(t.text, t.start, t.end) for t in found.tokens], entities)

        return parsed

    return build
