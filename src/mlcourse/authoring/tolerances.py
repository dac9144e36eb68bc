"""Derive what a random result may be, so that a right answer next to never fails."""

from statistics import NormalDist
from typing import Any

import numpy as np

from mlcourse.checker.kinds.numbers import as_numbers
from mlcourse.checker.kinds.samples import Draws
from mlcourse.errors import UsageError

FALSE_ALARM = 1e-9  # For one case. So a thousand of them fail a right answer once in a million.
FEWEST_DRAWS = 200
LEVELS = [0, 0.001, 0.003, 0.01, 0.02, *np.linspace(0.05, 0.95, 19), 0.98, 0.99, 0.997, 0.999, 1]


def tolerance(standard_error: Any, value: Any, exact: bool) -> float:
    """Return how far normal estimates may lie from `value`, itself an estimate unless exact."""
    numbers = as_numbers(value)
    if numbers is None or not isinstance(standard_error, int | float) or not standard_error > 0:
        raise UsageError("needs one positive `standard_error`, and numbers as its result")
    sigmas = -NormalDist().inv_cdf(FALSE_ALARM / 2 / max(numbers.size, 1))
    return float(f"{1.005 * sigmas * standard_error * (1 if exact else 2**0.5):.3g}")


def draws_from(distribution: Any, sample: Any) -> Draws:
    """Return the bounds on independent draws, at marks spread over the reference's sample."""
    from scipy.stats import binom

    cdf, draws = getattr(distribution, "cdf", distribution), as_numbers(sample)
    if not callable(cdf):
        raise UsageError("needs as its `distribution` one of SciPy's, or a function for the CDF")
    if draws is None or draws.size < FEWEST_DRAWS or not np.isfinite(draws).all():
        raise UsageError(f"must give at least {FEWEST_DRAWS} finite draws to test a distribution")
    marks = list(np.quantile(draws, LEVELS, method="inverted_cdf"))
    try:
        if hasattr(distribution, "support"):  # Just outside it, there may be no draw at all.
            low, high = distribution.support()
            marks += [low - 1e-6 * (abs(low) + draws.std()), high + 1e-6 * abs(high)]
        marks = sorted({float(f"{mark:.8g}") for mark in marks if np.isfinite(mark)})
        shares = np.array([float(cdf(mark)) for mark in marks]).round(12)
    except Exception as error:
        raise UsageError(f"has a `distribution` that cannot be evaluated: {error!r}") from None
    if not np.all((shares >= 0) & (shares <= 1)) or np.any(np.diff(shares) < 0):
        raise UsageError("has a `distribution` that does not rise from 0 to 1, as a CDF does")
    tail = FALSE_ALARM / 2 / len(marks)
    fewest, most = binom.ppf(tail, draws.size, shares), binom.isf(tail, draws.size, shares)
    counts = (bound.astype(int).tolist() for bound in (fewest, most))
    return Draws(list(draws.shape), marks, shares.round(4).tolist(), *counts)
