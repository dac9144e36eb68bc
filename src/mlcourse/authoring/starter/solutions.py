"""The reference solutions of starter. `mlcourse build` copies them into the notebook."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def weighted_mean(x: Array, sigma: Array) -> float:
    """Return the best estimate from measurements x (N,) with standard errors sigma (N,)."""
    weights = 1 / sigma**2
    return float(np.sum(weights * x) / np.sum(weights))
