"""Everything in a BERT layer but its matrix products, fused into one pass between each two.

A batch is its texts' tokens end to end, without padding; text i owns the rows from `bounds[i]` to
`bounds[i + 1]`. Each row is quantised on a grid of its own, and only attention reads other rows,
those of the same text. That is why a vector cannot depend on its batch.

The arrays that recur:

- `codes`, uint8 (tokens, inputs), and `grids`, float32 (tokens, 2): a row's values are
  `codes * step + low`, and its grid is (step, low). A kernel overwrites both for the next product.
- `products`, int32 (tokens, outputs): the codes times a layer's int8 weights.
- `columns`, float32 (3, outputs): each weight column's scale, its real sum, and its bias.
- `norm`, float32 (2, width): a layer normalisation's gain and bias.
- `state`, float32 (tokens, width): the residual stream.
"""

import numpy as np
from numba import njit
from numpy import float32
from numpy.typing import NDArray

from sayso_reducer.encoder.simd import HEAD_WIDTH, add_scaled, dot

Floats = NDArray[np.float32]
Codes = NDArray[np.uint8]
Integers = NDArray[np.int32]

HEADS = 12
WIDTH = HEADS * HEAD_WIDTH
NORM_EPSILON = 1e-12

# (Φ(x) - 1/2) / x as a polynomial in x², highest power first, fitted by least squares up to the
# limit, where Φ is taken to be 1. GELU is then within 3e-4, far below a quantisation step.
_GELU_LIMIT = 4.0
_GELU_POLYNOMIAL = (
    2.15313468e-08,
    -1.52943873e-06,
    4.64571418e-05,
    -7.98010793e-04,
    8.68562373e-03,
    -6.43552661e-02,
    3.97698237e-01,
)

_kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
_inlined = njit(fastmath=True, error_model="numpy", forceinline=True)


@_kernel
def embed(
    words: Codes,
    scale: float,
    positions: Floats,
    bounds: Integers,
    norm: Floats,
    state: Floats,
    codes: Codes,
    grids: Floats,
) -> None:
    """Start `state` from each token's word embedding, `words * scale`, and its position's."""
    row = np.empty(WIDTH, float32)
    for text in range(len(bounds) - 1):
        for position in range(bounds[text + 1] - bounds[text]):
            token = bounds[text] + position
            for c in range(WIDTH):
                row[c] = float32(words[token, c]) * float32(scale) + positions[position, c]
            _normalize(row, norm, state[token])
            _quantize(state[token], codes[token], grids[token])


@_kernel
def attend(
    products: Integers, columns: Floats, bounds: Integers, codes: Codes, grids: Floats
) -> None:
    """Self-attention within each text, from products laid out as (scaled query, key, value)."""
    longest = 0
    for text in range(len(bounds) - 1):
        longest = max(longest, bounds[text + 1] - bounds[text])
    projected = np.empty((longest, 3 * WIDTH), float32)
    weights = np.empty(HEADS * longest, float32)
    totals = np.empty(HEADS, float32)
    row = np.empty(WIDTH, float32)
    for text in range(len(bounds) - 1):
        first, length = bounds[text], bounds[text + 1] - bounds[text]
        for i in range(length):
            _restore(products[first + i], grids[first + i], columns, projected[i])
        for i in range(length):
            _weigh_keys(projected, length, i, weights)
            _mix_values(projected, length, weights, totals, row)
            _quantize(row, codes[first + i], grids[first + i])


@_kernel
def activate(products: Integers, columns: Floats, codes: Codes, grids: Floats) -> None:
    """GELU."""
    row = np.empty(products.shape[1], float32)
    for token in range(len(products)):
        _restore(products[token], grids[token], columns, row)
        for c in range(len(row)):
            row[c] = _gelu(row[c])
        _quantize(row, codes[token], grids[token])


@_kernel
def add_and_normalize(
    products: Integers, columns: Floats, norm: Floats, state: Floats, codes: Codes, grids: Floats
) -> None:
    """Add a sublayer's output to `state`, and normalise the sum."""
    row = np.empty(WIDTH, float32)
    for token in range(len(products)):
        _restore(products[token], grids[token], columns, row)
        for c in range(WIDTH):
            row[c] += state[token, c]
        _normalize(row, norm, state[token])
        _quantize(state[token], codes[token], grids[token])


@_kernel
def pool(state: Floats, bounds: Integers, sums: Floats) -> None:
    """Add each text's rows to its row of `sums`."""
    for text in range(len(sums)):
        total = sums[text]
        for token in range(bounds[text], bounds[text + 1]):
            row = state[token]
            for c in range(WIDTH):
                total[c] += row[c]


@_inlined
def _weigh_keys(projected: Floats, length: int, query: int, weights: Floats) -> None:
    """Softmax numerators of one query, as (heads, length), flattened."""
    for head in range(HEADS):
        column = head * HEAD_WIDTH
        top = float32(-1e30)
        for key in range(length):
            score = dot(projected, query * 3 * WIDTH + column, (key * 3 + 1) * WIDTH + column)
            weights[np.uint64(head * length + key)] = score
            top = max(top, score)
        for key in range(length):
            weights[np.uint64(head * length + key)] -= top
    for i in range(HEADS * length):
        weights[i] = _exp(weights[i])


@_inlined
def _mix_values(
    projected: Floats, length: int, weights: Floats, totals: Floats, row: Floats
) -> None:
    """Each head's mean of the values under `weights`."""
    row[:] = 0
    totals[:] = 0
    for key in range(length):
        for head in range(HEADS):
            column = head * HEAD_WIDTH
            weight = weights[np.uint64(head * length + key)]
            add_scaled(row, column, weight, projected, (key * 3 + 2) * WIDTH + column)
            totals[head] += weight
    for head in range(HEADS):
        column = head * HEAD_WIDTH
        add_scaled(row, column, float32(1) / totals[head] - float32(1), row, column)


@_inlined
def _exp(x: float32) -> float32:
    """e^x for x ≤ 0, within 1e-5, as (e^(x/32))^32. A call to libm would not vectorise."""
    small = max(x, float32(-16)) * float32(1 / 32)
    power = float32(1 / 24)
    for coefficient in (1 / 6, 1 / 2, 1.0, 1.0):
        power = power * small + float32(coefficient)
    for _ in range(5):
        power *= power
    return power


@_inlined
def _gelu(x: float32) -> float32:
    clamped = min(max(x, float32(-_GELU_LIMIT)), float32(_GELU_LIMIT))
    ratio = float32(0)
    for coefficient in _GELU_POLYNOMIAL:
        ratio = ratio * (clamped * clamped) + float32(coefficient)
    return x * (float32(0.5) + clamped * ratio)


@_inlined
def _normalize(row: Floats, norm: Floats, out: Floats) -> None:
    mean = variance = float32(0)
    for c in range(WIDTH):
        mean += row[c]
    mean /= float32(WIDTH)
    for c in range(WIDTH):
        variance += (row[c] - mean) * (row[c] - mean)
    factor = float32(1) / np.sqrt(variance / float32(WIDTH) + float32(NORM_EPSILON))
    for c in range(WIDTH):
        out[c] = (row[c] - mean) * factor * norm[0, c] + norm[1, c]


@_inlined
def _restore(products: Integers, grid: Floats, columns: Floats, out: Floats) -> None:
    step, low = grid[0], grid[1]
    for c in range(len(out)):
        out[c] = float32(products[c]) * step * columns[0, c] + low * columns[1, c] + columns[2, c]


@_inlined
def _quantize(row: Floats, codes: Codes, grid: Floats) -> None:
    """Spread the 256 codes over the row's range, widened to include 0."""
    # A search for the extremes vectorises over integers but not over floats. Read as signed, the
    # greatest bits are the highest float's; read as unsigned, they are the most negative float's.
    high_bits, low_bits = np.int32(0), np.uint32(1 << 31)
    for c in range(len(row)):
        high_bits = max(high_bits, float32(row[c]).view(np.int32))
        low_bits = max(low_bits, float32(row[c]).view(np.uint32))
    high, low = np.int32(high_bits).view(float32), np.uint32(low_bits).view(float32)
    step = max(high - low, float32(1e-6)) / float32(255)
    inverse = float32(1) / step
    for c in range(len(row)):
        codes[c] = np.int32((row[c] - low) * inverse + float32(0.5))
    grid[0], grid[1] = step, low
