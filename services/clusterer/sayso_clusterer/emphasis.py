"""A linear map that makes sentence vectors say more of the request, and less of its details.

To a general encoder, "fares to Boston" is nearer to "flights to Boston" than to "fares to Rome",
and "cancel my order" is near "track my order". Sentences that differ in one respect show the
directions in which it keeps each difference, so those can be shrunk or stretched. No direction is
removed altogether, so details still count where nothing else differs.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.contrasts import SAME_INTENT, SAME_REQUEST
from sayso_core.neighbours import Vectors, serial_blas

# Half or twice either weight scores alike. Ten times REQUEST_WEIGHT lets the verb outweigh the
# topic, and loses on most corpora.
DETAIL_WEIGHT = 600
REQUEST_WEIGHT = 8


def emphasis(encode: Callable[[Sequence[str]], Vectors]) -> Vectors:
    """The square matrix by which to multiply the rows that `encode` gives."""
    details = [rows - rows.mean(axis=0) for rows in _encoded(SAME_INTENT, encode)]
    requests = np.stack([rows.mean(axis=0) for rows in _encoded(SAME_REQUEST, encode)])
    with serial_blas():
        shrink = _scaling(np.concatenate(details), DETAIL_WEIGHT, -0.5)
        stretch = _scaling(requests - requests.mean(axis=0), REQUEST_WEIGHT, 0.5)
        return (shrink @ stretch).astype(np.float32)


def _encoded(
    groups: Sequence[Sequence[str]], encode: Callable[[Sequence[str]], Vectors]
) -> list[Vectors]:
    vectors = encode([sentence for group in groups for sentence in group])
    return np.split(vectors, np.cumsum([len(group) for group in groups[:-1]]))


def _scaling(differences: Vectors, weight: float, power: float) -> NDArray[np.float64]:
    """Scales each principal axis of the rows by (1 + weight x its share of variance) ** power.

    Shares, unlike variances, do not depend on how widely an encoder spreads its vectors.
    """
    variances, axes = np.linalg.eigh((differences.T @ differences).astype(np.float64))
    scaling: NDArray[np.float64] = (
        axes * (1 + weight * variances / variances.sum()) ** power
    ) @ axes.T
    return scaling
