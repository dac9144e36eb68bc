"""Functions to integrate in Problem 4, each with its exact integral."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

POLE, HALF_WIDTH = 0.62, 0.004
LINE_SHAPE_INTEGRAL = (
    POLE * (np.arctan((1 - POLE) / HALF_WIDTH) + np.arctan(POLE / HALF_WIDTH))
    + HALF_WIDTH * np.log(np.hypot(1 - POLE, HALF_WIDTH) / np.hypot(POLE, HALF_WIDTH))
) / np.pi


def product(u: Array) -> Array:
    """Return the product of each row of u (n, D). Its integral over the unit cube is 2**-D."""
    return np.prod(u, axis=-1)


def boltzmann(u: Array) -> Array:
    """Return exp(-sum of each row of u). Its integral over the unit cube is (1 - 1/e)**D."""
    return np.exp(-np.sum(u, axis=-1))


def wave(u: Array) -> Array:
    """Return cos(u_1 + 2 u_2 + ... + D u_D) for each row of u (n, D).

    Its integral over the unit cube is cos(D (D + 1) / 4) times the product of sin(d/2) / (d/2).
    """
    return np.cos(u @ np.arange(1, np.shape(u)[-1] + 1))


def line_shape(x: Array) -> Array:
    """Return x times a narrow Breit-Wigner peak for x in [0, 1], and 0 for any other x."""
    peak = HALF_WIDTH / np.pi / ((x - POLE) ** 2 + HALF_WIDTH**2)
    return np.where((x >= 0) & (x <= 1), x * peak, 0.0)
