"""Platt's map from SVM margins to probabilities, with a prior so that one label is enough."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Floats = NDArray[np.float32]

NEWTON_STEPS = 30
MIN_SLOPE = 0.5  # contradictory labels may flatten the ranking's probabilities, but not reverse it


class Sigmoid(NamedTuple):
    """P(member) = 1 / (1 + exp(−(slope·margin + offset)))."""

    slope: float
    offset: float

    def log_odds(self, margins: Floats) -> Floats:
        return margins * np.float32(self.slope) + np.float32(self.offset)


def fit_sigmoid(
    margins: Floats, members: NDArray[np.bool_], weights: Floats, prior: Sigmoid, spread: Sigmoid
) -> Sigmoid:
    """The most probable sigmoid for held-out margins, under independent normal priors."""
    design = np.column_stack([margins, np.ones(len(margins))])
    mean, precision = np.array(prior), 1 / np.square(spread)

    def loss(at: NDArray[np.float64]) -> float:
        odds = design @ at
        misfit = weights @ (np.logaddexp(0, odds) - members * odds)
        return float(misfit + precision @ (at - mean) ** 2 / 2)

    at, lowest = mean, loss(mean)
    for _ in range(NEWTON_STEPS):
        chance = expit(design @ at)
        gradient = design.T @ (weights * (chance - members)) + precision * (at - mean)
        curvature = (design.T * (weights * chance * (1 - chance))) @ design + np.diag(precision)
        step = np.linalg.solve(curvature, gradient)
        while np.abs(step).max() > 1e-3 and (reached := loss(at - step)) > lowest:
            step /= 2
        if np.abs(step).max() <= 1e-3:
            break
        at, lowest = at - step, reached
    return Sigmoid(max(float(at[0]), MIN_SLOPE), float(at[1]))
