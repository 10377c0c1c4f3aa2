"""Each fused kernel against the textbook formula, in float64."""

import itertools

import numpy as np
import pytest
from scipy import special

from sayso_reducer.encoder import kernels
from sayso_reducer.encoder.kernels import HEADS, WIDTH
from sayso_reducer.encoder.network import Linear

BOUNDS = np.array([0, 1, 3, 20, 90], np.int32)
TOKENS = BOUNDS[-1]


@pytest.fixture(params=[0.1, 1, 4])
def dense(request):
    """The arguments that a kernel gets after a random dense layer, and that layer's true output."""
    rng = np.random.default_rng(0)

    def build(outputs):
        codes = rng.integers(0, 256, (TOKENS, 64), np.uint8)
        grids = (rng.uniform(0.8, 1.2, (TOKENS, 2)) * [1 / 128, -1]).astype(np.float32)
        weights = rng.integers(-64, 65, (64, outputs), np.int8)
        scales = rng.uniform(0.5, 1.5, outputs) * request.param / 170
        bias = rng.normal(size=outputs)
        layer = Linear(weights, scales, bias)
        output = values(codes, grids) @ (weights * scales) + bias
        return layer.multiply(codes), layer.columns, grids, output

    return build


def values(codes, grids):
    return codes * grids[:, :1].astype(float) + grids[:, 1:]


def assert_quantises(codes, grids, expected):
    half_step = np.ptp(expected, axis=1, keepdims=True) / 255 / 2
    assert (abs(values(codes, grids) - expected) <= half_step + 1e-3).all()


def test_attention_stays_within_each_text(dense):
    products, columns, grids, output = dense(3 * WIDTH)
    expected = []
    for start, end in itertools.pairwise(BOUNDS):
        query, key, value = output[start:end].reshape(-1, 3, HEADS, 32).transpose(1, 2, 0, 3)
        mixed = special.softmax(query @ key.transpose(0, 2, 1), axis=2) @ value
        expected.append(mixed.transpose(1, 0, 2).reshape(-1, WIDTH))
    codes = np.empty((TOKENS, WIDTH), np.uint8)
    kernels.attend(products, columns, BOUNDS, codes, grids)
    assert_quantises(codes, grids, np.vstack(expected))


def test_activation_is_gelu(dense):
    products, columns, grids, output = dense(4 * WIDTH)
    codes = np.empty(products.shape, np.uint8)
    kernels.activate(products, columns, codes, grids)
    assert_quantises(codes, grids, output * special.ndtr(output))


def test_the_residual_sum_is_normalised(dense):
    products, columns, grids, output = dense(WIDTH)
    rng = np.random.default_rng(1)
    state = rng.standard_normal(output.shape, np.float32)
    norm = rng.standard_normal((2, WIDTH), np.float32)
    total = output + state
    standard = (total - total.mean(axis=1, keepdims=True)) / total.std(axis=1, keepdims=True)
    expected = standard * norm[0] + norm[1]
    codes = np.empty(products.shape, np.uint8)
    kernels.add_and_normalize(products, columns, norm, state, codes, grids)
    np.testing.assert_allclose(state, expected, atol=1e-4)
    assert_quantises(codes, grids, expected)


@pytest.mark.parametrize("weight", [-64, 64])
def test_the_largest_products_do_not_saturate(weight):
    layer = Linear(np.full((4 * WIDTH, 16), weight, np.int8), np.ones(16), np.zeros(16))
    products = layer.multiply(np.full((5, 4 * WIDTH), 255, np.uint8))
    assert (products == 4 * WIDTH * 255 * weight).all()
