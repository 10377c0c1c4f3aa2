"""Each fast kernel against a slow, obvious twin."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from sayso_core.examples import Inputs
from sayso_metric import ridge
from sayso_metric.adaboost import Booster
from sayso_metric.grams import Shape, grams_of
from sayso_metric.similarity import MIX, OPENING_WORDS, SHAPES, WORD_GRAMS, Index

documents = st.lists(st.lists(st.text("ab卡\U0001f600", min_size=1, max_size=5), max_size=6))


def naive_grams(words, shape):
    sizes = range(shape.shortest, shape.longest + 1)
    if shape.of_words:
        runs = (words[i : i + n] for n in sizes for i in range(len(words) - n + 1))
        return {f" {' '.join(run)} " for run in runs}
    padded = [f" {word} " for word in words]
    return {word[i : i + n] for word in padded for n in sizes for i in range(len(word) - n + 1)}


def fnv(text):
    value = 0xCBF29CE484222325
    for character in text:
        value = (value ^ ord(character)) * 0x100000001B3 % 2**64
    return value


@settings(derandomize=True, deadline=None, max_examples=60)
@given(documents, st.sampled_from([*SHAPES, Shape(1, 3, True)]))
def test_grams_are_the_hashes_of_the_distinct_n_grams(tokens, shape):
    hashes, starts = grams_of(tokens, shape)
    for row, words in enumerate(tokens):
        found = hashes[starts[row] : starts[row + 1]].tolist()
        assert sorted(found) == sorted(map(fnv, naive_grams(words, shape)))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(documents.filter(len))
def test_similarity_is_a_mix_of_cosines(tokens):
    vectors = np.random.default_rng(0).normal(size=(len(tokens), 48)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    inputs, known = Inputs([""] * len(tokens), tokens, vectors), (len(tokens) + 1) // 2

    def cosines(texts, shape, by_rarity):
        sets = [naive_grams(words, shape) for words in texts]
        held = np.array([[gram in own for gram in set().union(*sets)] for own in sets], float)
        if by_rarity:
            held *= 1 + np.log((1 + known) / (1 + held[:known].sum(axis=0)))
        held /= np.maximum(np.linalg.norm(held, axis=1, keepdims=True), 1e-9)
        return held @ held[:known].T

    wording = np.mean([cosines(tokens, shape, True) for shape in SHAPES], axis=0)
    marked = [[f"^{word}" for word in words[:1]] + words[1:OPENING_WORDS] for words in tokens]
    literal = MIX.wording * wording + MIX.opening * cosines(marked, WORD_GRAMS, False)
    found = Index.of(inputs.take(np.arange(known))).similarity(inputs)
    overall = (1 - MIX.wording_share) * vectors @ vectors[:known].T + MIX.wording_share * wording
    np.testing.assert_allclose(found.literal, literal, atol=1e-5)
    np.testing.assert_allclose(found.overall, overall, atol=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_closed_forms_equal_fitting_again_without_the_rows(seed, monkeypatch):
    monkeypatch.setattr(ridge, "PANEL", 8)
    random = np.random.default_rng(seed)
    n = random.integers(10, 45)
    points, groups = random.normal(size=(n, 6)), np.sort(random.integers(n // 2, size=n))
    kernel = np.exp(-np.square(points[:, None] - points).sum(axis=2) / 8).astype(np.float32)
    noise = random.uniform(0.02, 0.2, n).astype(np.float32)
    targets = (random.random((n, 2)) < 0.4).astype(np.float32)

    def weights_from(kept, column):
        weights = np.zeros(n)
        system = (kernel + np.diag(noise))[np.ix_(kept, kept)].astype(float)
        weights[kept] = np.linalg.solve(system, targets[kept, column])
        return weights

    with ThreadPoolExecutor(2) as pool:
        factor = ridge.inverse_factor(lambda r, c: kernel[r, :c], noise, pool, lambda _: None)
        regression = ridge.Regression(factor, targets, groups, pool)
        for column, dropped in enumerate([groups < 0, groups % 3 == 0]):
            weights, held_out = regression.refit(column, np.flatnonzero(dropped))
            expected = [
                kernel[row] @ weights_from(~dropped & (groups != groups[row]), column)
                for row in range(n)
            ]
            np.testing.assert_allclose(weights, weights_from(~dropped, column), atol=1e-3)
            np.testing.assert_allclose(held_out, expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(15))
def test_boosting_agrees_with_naive_adaboost_mh(seed):
    random = np.random.default_rng(seed)
    n, types, smoothing = random.integers(5, 80), random.integers(2, 20), 1e-3
    holds = random.random((40, n)) < random.random((40, 1)) ** 3
    signs = np.where(random.random((n, types)) < 0.3, 1, -1)
    if seed % 3 == 0:  # terms that tell types perfectly drive the weights furthest apart
        signs = np.where(holds[:types].T, 1, -1)
    weights = random.uniform(0.1, 1, (n, types))
    booster = Booster(sparse.csr_array(holds), (signs * weights).astype(np.float32), smoothing)

    def sums(rows):
        return [(weights * (signs == sign))[rows].sum(axis=0) for sign in (1, -1)]

    for term, present, absent in zip(*booster.run(40), strict=True):
        weights /= weights.sum()
        z = [sum(np.sqrt(np.prod(sums(rows), axis=0)).sum() for rows in (h, ~h)) for h in holds]
        assert z[term] == pytest.approx(min(z), abs=1e-6)  # terms can tie
        for rows, votes in ((holds[term], present), (~holds[term], absent)):
            yes, no = sums(rows)
            expected = np.log((yes + smoothing) / (no + smoothing)) / 2
            np.testing.assert_allclose(votes, expected, atol=1e-4)
            weights[rows] *= np.exp(-signs[rows] * expected)
