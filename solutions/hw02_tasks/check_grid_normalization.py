"""Problem 5: a density's integral by the trapezoid rule."""

import math
from functools import partial

import numpy as np
from scipy import integrate

from mlcourse.authoring.tasks import Case, Property, Task

SETUP = '''
import functools

import pandas as pd
from hw02_data import locate_data
from sklearn.neighbors import KernelDensity

def kde(samples, bandwidth, kernel="gaussian"):
    """Return a density estimate of a few samples on a line."""
    return KernelDensity(bandwidth=bandwidth, kernel=kernel).fit(np.reshape(samples, (-1, 1)))

@functools.cache
def blobs():
    return pd.read_hdf(locate_data("blobs_data.hf5"))
'''


def grid(claim, fit, arguments, **options):
    return Case(claim, f"fit = kde({fit})\ncheck_grid_normalization(fit, {arguments})", **options)


def sweep(claim, fit, limits, sizes, **options):
    code = f"fit = kde({fit})\n[check_grid_normalization(fit, {limits}, n) for n in {sizes}]"
    return Case(claim, code, **options)


def on_blobs(column, limits):
    claim = f"column {column} of the blobs, on four grids"
    return sweep(claim, f'blobs()["{column}"].to_numpy(), 0.1', limits, (5, 10, 20, 100))


FEW = "[0.3, 1.1, 2.6], 0.7"
OTHERS = "[-4.2, -3.1, -2.9, -0.4], 0.45"

TASK = Task(
    "check_grid_normalization",
    setup=SETUP,
    hints=[
        "There are three steps: lay out the grid, find the density on it, and add up the areas.",
        "score_samples wants one row for each point, so shape (ngrid, 1), and it returns the "
        "logarithm of the density.",
        "Take ngrid equally spaced points that include both limits, score them as a column, and "
        "undo the logarithm. Give np.trapezoid the densities first and the 1-D grid second.",
    ],
    properties=[
        # The density vanishes at these limits, so a slip in the end terms costs nothing here.
        Property(
            "integrates a density that lies within the limits",
            [
                grid("a coarse grid", FEW, "-5.5, 9.0, 7"),
                grid("a fine grid", FEW, "-5.5, 9.0, 60"),
                grid("a narrow peak, with densities above 1", "[0.52], 0.04", "0.1, 0.9, 8"),
                grid("negative samples", OTHERS, "-8.5, 3.25, 11", hidden=True),
                grid("a narrow pair", "[7.03, 7.1], 0.03", "6.7, 7.4, 9", hidden=True),
            ],
        ),
        Property(
            "applies the trapezoid rule between any limits",
            [
                grid("a single trapezoid", FEW, "0.5, 2.25, 2"),
                grid("limits that cut through the density", FEW, "-0.4, 1.7, 5"),
                grid("whole numbers as limits", FEW, "-1, 2, 6"),
                grid("a tail that holds little probability", "[0.0], 1.0", "6.0, 7.5, 4", atol=0),
                grid("another kernel", '[0.3, 1.1, 2.6], 0.9, "epanechnikov"', "0.1, 4.0, 8"),
                sweep("grids of 3 to 14 points", FEW, "0.1, 1.0", "range(3, 15)"),
                grid("301 points", FEW, "0.6, 9.5, 301"),
                on_blobs("x0", "0, 15"),
                on_blobs("x1", "-4, 12"),
                on_blobs("x2", "2, 18"),
                sweep("part of the density", OTHERS, "-3, 0", "range(2, 12)", hidden=True),
                grid("a far tail", "[1.0], 0.5", "-2.9, -2.2, 3", atol=0, hidden=True),
                grid("a fine grid", '[0.2, 0.9], 0.6, "linear"', "0.35, 1.8, 257", hidden=True),
            ],
        ),
    ],
)


@TASK.style
def trapezoid(fit, xlo, xhi, ngrid):
    x = np.linspace(xlo, xhi, ngrid)
    y = np.exp(fit.score_samples(x.reshape(-1, 1)))
    return np.trapezoid(y, x)


@TASK.style
def with_scipy(fit, xlo, xhi, ngrid):
    column, step = np.linspace([xlo], [xhi], ngrid, retstep=True)
    return integrate.trapezoid(np.e ** fit.score_samples(column), dx=step[0])


@TASK.style
def point_by_point(fit, xlo, xhi, ngrid):
    step = (xhi - xlo) / (ngrid - 1)
    y = [math.exp(fit.score_samples([[xlo + i * step]])[0]) for i in range(ngrid)]
    return sum(step * (y[i] + y[i + 1]) / 2 for i in range(ngrid - 1))


@TASK.style
def weighted_sum(fit, xlo, xhi, ngrid):
    x = xlo + (xhi - xlo) * np.arange(ngrid) / (ngrid - 1)
    weights = np.r_[0.5, np.ones(ngrid - 2), 0.5]
    return float((xhi - xlo) * np.average(np.exp(fit.score_samples(x[:, None])), weights=weights))


points = partial(TASK.slip, style=trapezoid, old="np.linspace(xlo, xhi, ngrid)")
points(
    "upper limit left out",
    new="np.linspace(xlo, xhi, ngrid, endpoint=False)",
    advice="Your grid stops one step short of xhi. It should include both limits.",
)
points(
    "one point too many",
    new="np.linspace(xlo, xhi, ngrid + 1)",
    advice="Your grid has ngrid intervals. It should have ngrid points.",
)
points(
    "one point too few",
    new="np.linspace(xlo, xhi, ngrid - 1)",
    advice="Your grid has one point fewer than ngrid.",
)
points(
    "last point dropped",
    new="np.linspace(xlo, xhi, ngrid)[:-1]",
    advice="The last trapezoid is missing. Check where your grid or your loop ends.",
)
points(
    "ngrid ignored",
    new="np.linspace(xlo, xhi)",
    advice="Your grid has 50 points, whatever ngrid is.",
)
points(
    "ngrid as the step",
    new="np.arange(xlo, xhi, ngrid)",
    advice="ngrid is the number of points. The third argument of np.arange is a step.",
)
points(
    "starts at zero",
    new="np.linspace(0, xhi, ngrid)",
    advice="Your grid starts at 0, whatever xlo is.",
)
points(
    "whole numbers",
    new="np.linspace(xlo, xhi, ngrid, dtype=int)",
    advice="Your grid points are cut to whole numbers. Keep them as floats.",
)
points(
    "fractional arange",
    new="np.arange(xlo, xhi + (xhi - xlo) / (ngrid - 1), (xhi - xlo) / (ngrid - 1))",
    advice="For some ngrid your grid runs past xhi, as when rounding fools np.arange with a "
    "fractional step. Fix the number of points, not the step.",
)

density = partial(TASK.slip, style=trapezoid, old="np.exp(fit.score_samples(x.reshape(-1, 1)))")
density(
    "log density",
    new="fit.score_samples(x.reshape(-1, 1))",
    advice="You integrate the logarithm of the density, which is what score_samples returns.",
)
density(
    "base ten",
    new="10 ** fit.score_samples(x.reshape(-1, 1))",
    advice="score_samples returns a natural logarithm, not one to base 10.",
)
density(
    "grid not a column",
    new="np.exp(fit.score_samples(x))",
    advice="score_samples wants one row for each point: shape (ngrid, 1).",
)
density(
    "density capped",
    new="np.exp(fit.score_samples(x.reshape(-1, 1))).clip(0, 1)",
    advice="You cap the density at 1. Unlike a probability, a density may be larger.",
)

area = partial(TASK.slip, style=trapezoid, old="np.trapezoid(y, x)")
area(
    "trapz",
    new="np.trapz(y, x)",
    advice="NumPy has no such function. The old np.trapz is now called np.trapezoid.",
)
area(
    "spacing left out",
    new="np.trapezoid(y)",
    advice="Your trapezoids are 1 wide. The rule needs the grid, or its spacing.",
)
area(
    "arguments swapped",
    new="np.trapezoid(x, y)",
    advice="You integrate x over the density. np.trapezoid takes the heights first.",
)
area(
    "spacing from ngrid",
    new="np.trapezoid(y, dx=(xhi - xlo) / ngrid)",
    advice="Your spacing is too small: ngrid points have ngrid - 1 intervals between them.",
)
area(
    "ends at full weight",
    new="y.sum() * (x[1] - x[0])",
    advice="You add up rectangles. In the trapezoid rule the two end points count half.",
)
area(
    "left rectangles",
    new="y[:-1].sum() * (x[1] - x[0])",
    advice="You use the height at the left of each interval. A trapezoid averages both sides.",
)
area(
    "right rectangles",
    new="y[1:].sum() * (x[1] - x[0])",
    advice="You use the height at the right of each interval. A trapezoid averages both sides.",
)
area(
    "mean height",
    new="y.mean() * (xhi - xlo)",
    advice="You take the mean height times the width. The trapezoid rule counts the ends half.",
)
area(
    "exponential taken last",
    new="np.exp(np.trapezoid(np.log(y), x))",
    advice="You exponentiate after integrating. Undo the logarithm first.",
)
area(
    "distance from one",
    new="abs(np.trapezoid(y, x) - 1)",
    advice="You return how far the integral is from 1. Return the integral itself.",
)
area(
    "normalised",
    new="np.trapezoid(y / np.trapezoid(y, x), x)",
    advice="Your result is always 1. Return the integral as it comes out on this grid.",
)
area(
    "rounded",
    new="round(np.trapezoid(y, x), 3)",
    advice="Your result is rounded. Return it in full.",
)
area(
    "grid as a column",
    new="np.trapezoid(y, x.reshape(-1, 1))",
    advice="np.trapezoid gets the grid as a column. Only score_samples wants it that way.",
)


@TASK.mistake("This is Simpson's rule. The problem asks for the trapezoid rule.")
def simpson_rule(fit, xlo, xhi, ngrid):
    x = np.linspace(xlo, xhi, ngrid)
    return integrate.simpson(np.exp(fit.score_samples(x[:, None])), x=x)


@TASK.mistake("This is the midpoint rule. The trapezoid rule uses the grid points themselves.")
def midpoint_rule(fit, xlo, xhi, ngrid):
    x, step = np.linspace(xlo, xhi, ngrid, retstep=True)
    return step * np.exp(fit.score_samples(x[:-1, None] + step / 2)).sum()
