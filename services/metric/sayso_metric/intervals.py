"""95% intervals for shares, which stay sound with few tests and near 0 or 1."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Z = 1.959964  # the normal distribution's 97.5% point


class Interval(NamedTuple):
    low: float
    high: float


def wilson(correct: float, tests: float) -> Interval:
    """Wilson's score interval, as for the accuracy of a random audit sample. No tests: 0 to 1."""
    if not 0 <= correct <= tests:
        raise ValueError(f"{correct} correct is impossible with {tests} tests")
    if not tests:
        return Interval(0.0, 1.0)
    centre = correct + Z**2 / 2
    reach = Z * math.sqrt(correct * (tests - correct) / tests + Z**2 / 4)
    low = (centre - reach) / (tests + Z**2) if correct else 0.0
    high = (centre + reach) / (tests + Z**2) if correct < tests else 1.0
    return Interval(low, high)


def clustered_share(
    values: NDArray[np.floating] | NDArray[np.bool_],
    counts: NDArray[np.integer],
    groups: NDArray[np.integer],
) -> Interval:
    """An interval for the mean of `values` from 0 to 1, each counted `counts` times.

    Clones succeed or fail together, so a family is one observation, and uneven families count as
    fewer (Kish's effective sample size). Values inside the range vary less than noughts and ones,
    which narrows the interval, but only as far as there are families to show it.
    """
    family = np.unique_inverse(groups).inverse_indices
    weights = np.bincount(family, counts)
    means = np.bincount(family, counts * values.astype(float)) / weights
    mean = min(1.0, float(np.average(means, weights=weights)))
    size = float(weights.sum() ** 2 / (weights @ weights))
    variance = float(np.average((means - mean) ** 2, weights=weights))
    # As Wilson's interval does, allow for Z² unseen families, half at each end of the range.
    unseen = Z**2 / 4
    size *= (size * mean * (1 - mean) + unseen) / (size * variance + unseen)
    return wilson(mean * size, size)
