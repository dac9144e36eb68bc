"""Problem 5: a density's integral by the trapezoid rule."""

import math
from functools import partial

import numpy as np
from scipy import integrate
from scipy.stats import norm

from mlcourse.authoring.tasks import Case, Generated, Property, Task

SETUP = '''
import copy
import functools

import pandas as pd
from hw02_data import locate_data
from sklearn.neighbors import KernelDensity

@functools.cache
def fitted(samples, bandwidth, kernel):
    return KernelDensity(bandwidth=bandwidth, kernel=kernel).fit(np.reshape(samples, (-1, 1)))

def kde(samples, bandwidth, kernel="gaussian"):
    """Return a density estimate of a few samples on a line."""
    return copy.copy(fitted(tuple(samples), bandwidth, kernel))

class OneBump(KernelDensity):
    """The estimate for a single sample at 0, which is quick to score even point by point."""

    def score_samples(self, X):
        z = np.asarray(X)[:, 0] / self.bandwidth
        return -(z**2) / 2 - np.log(self.bandwidth * np.sqrt(2 * np.pi))

@functools.cache
def blobs():
    return pd.read_hdf(locate_data("blobs_data.hf5"))
'''


def call(fit, arguments):
    return f"fit = kde({fit})\ncheck_grid_normalization(fit, {arguments})"


def grid(claim, fit, arguments, **options):
    return Case(claim, call(fit, arguments), **options)


def small_grid(rng, size):
    """Return a call whose density may be 0 on part of the grid. Whole limits are integers."""
    xlo, xhi = np.sort(rng.choice([-2, -1.5, 0, 1.5, 2], 2, replace=False))
    samples = [round(rng.uniform(-2, -0.5), 1), round(rng.uniform(0.5, 2), 1)]
    kernel = rng.choice(["gaussian", "linear"])
    return call(f'{samples}, 0.65, "{kernel}"', f"{xlo:g}, {xhi:g}, {size}")


def sweep(claim, fit, limits, sizes):
    return Case(
        claim, f"fit = {fit}\n[check_grid_normalization(fit, {limits}, n) for n in {sizes}]"
    )


def on_blobs(column, limits):
    claim = f"column {column} of the blobs, on four grids"
    return sweep(claim, f'kde(blobs()["{column}"].to_numpy(), 0.1)', limits, (5, 10, 20, 100))


def converges(claim, mean, xlo, xhi, hidden=False):
    """Return a case on one unit Gaussian that any sound rule passes."""
    ngrid = 12
    # Rectangles in place of trapezoids err by less than one step times the peak's height.
    error = (xhi - xlo) / (ngrid - 1) * norm.pdf(0)
    return grid(
        claim,
        f"[{mean}], 1.0",
        f"{xlo}, {xhi}, {ngrid}",
        expected=norm.cdf(xhi, mean) - norm.cdf(xlo, mean),
        atol=math.ceil(1e4 * error) / 1e4,
        hidden=hidden,
    )


FEW = "[0.3, 1.1, 2.6], 0.7"
OTHERS = "[-4.2, -3.1, -2.9, -0.4], 0.45"

TASK = Task(
    "check_grid_normalization",
    setup=SETUP,
    hints=[
        "There are three steps: lay out the grid, find the density on it, and add up the areas.",
        "score_samples wants one row for each point, so shape (ngrid, 1), and it returns the "
        "logarithm of the density.",
        "np.linspace gives ngrid equally spaced points that include both limits. Score them as a "
        "column, which reshape(-1, 1) makes, and undo the logarithm with np.exp. Give "
        "np.trapezoid the densities first and the 1-D grid second.",
    ],
    properties=[
        # The density vanishes at these limits, so a slip in the end terms costs nothing here.
        Property(
            "integrates a density that lies within the limits",
            [
                grid("a coarse grid", FEW, "-5.5, 9.0, 7"),
                grid(
                    "a fine grid",
                    FEW,
                    "-5.5, 9.0, 24",
                    advice="A coarse grid is right, and this finer one is not. Return the "
                    "integral as it comes out, however close to 1.",
                ),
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
                grid("a tail that holds little probability", "[0.0], 1.0", "6.0, 7.5, 4", atol=0),
                grid(
                    "another kernel",
                    '[0.3, 1.1, 2.6], 0.9, "epanechnikov"',
                    "0.1, 4.0, 8",
                    advice="This fit's kernel is not Gaussian. Take the density from "
                    "fit.score_samples.",
                ),
                grid(
                    "negative limits",
                    "[-2.3, -1.2], 0.6",
                    "-2.75, -0.5, 4",
                    advice="Here both limits are negative. The width is still xhi - xlo, with no "
                    "absolute values.",
                ),
                grid(
                    "the same grid on another fit",
                    "[0.8, 1.4], 0.5",
                    "-0.4, 1.7, 5",
                    advice="This grid was right with an earlier fit. Does your function keep "
                    "anything from one call to the next?",
                ),
                sweep(
                    "grids of 3 to 14 points",
                    "OneBump(bandwidth=0.7).fit([[0.0]])",
                    "0.1, 1.0",
                    "range(3, 15)",
                ),
                on_blobs("x0", "0, 15"),
                grid("limits that hold no density", '[0.0], 1.0, "linear"', "2.0, 3.5, 3"),
                Generated("small grids", small_grid, visible=6, hidden=2, sizes=range(2, 10)),
                grid("a far tail", "[1.0], 0.5", "-2.9, -2.2, 3", atol=0, hidden=True),
                Case(
                    "1,201 points",
                    "fit = OneBump(bandwidth=0.02).fit([[0.0]])\n"
                    "check_grid_normalization(fit, -0.01, 30.2, 1201)",
                    advice="This grid has many points. Is there a limit on ngrid?",
                ),
            ],
        ),
        Property(
            "comes close to a known integral",
            [
                converges("the middle of a Gaussian", 3.4, 2.5, 4.6),
                converges("one flank of a Gaussian", -2.0, -1.7, -0.9),
                converges("another part of a Gaussian", 5.0, 3.9, 5.2, hidden=True),
            ],
        ),
        # Each grid on the 2,000 blobs is slow to score, and the one along x0 is graded above.
        Property(
            "integrates the blobs along x1 and x2",
            [
                on_blobs("x1", "-4, 12"),
                on_blobs("x2", "2, 18"),
            ],
            practice=True,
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
    "mean density",
    new="y.mean()",
    advice="This is the mean of the density. An area also needs the width of each step.",
)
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
area(
    "ends left out",
    new="y[1:-1].sum() * (x[1] - x[0])",
    advice="The two end points are left out. In the trapezoid rule they count half.",
)
area(
    "heights not averaged",
    new="2 * np.trapezoid(y, x)",
    advice="Your result is twice too large. A trapezoid's height is the mean of its two sides.",
)
area(
    "floor division",
    new="np.trapezoid(y, dx=(xhi - xlo) // (ngrid - 1))",
    advice="Your spacing is rounded down. Look for // where / is meant.",
)
area(
    "return inside the loop",
    new="np.trapezoid(y[:2], x[:2])",
    advice="Only the first trapezoid counts. Is your `return` indented inside the loop?",
)
area(
    "total overwritten",
    new="np.trapezoid(y[-2:], x[-2:])",
    advice="Only the last trapezoid counts. Add each one to the total.",
)
points(
    "limits cut to whole numbers",
    new="np.linspace(int(xlo), int(xhi), ngrid)",
    advice="The limits lose their fractions. Use them as they are given.",
)
TASK.slip(
    "fitted again",
    trapezoid,
    "    y = np.exp(",
    "    fit = type(fit)(bandwidth=0.1).fit(np.asarray(fit.tree_.data))\n    y = np.exp(",
    "You use a bandwidth of 0.1, whatever the fit's own is. Use `fit` as it is given.",
)
area(
    "snapped to one",
    new="1 if abs(np.trapezoid(y, x) - 1) < 1e-3 else np.trapezoid(y, x)",
    advice="A result close to 1 is replaced by 1. Return the integral as it comes out.",
)


@TASK.mistake("This is Simpson's rule. The problem asks for the trapezoid rule.")
def simpson_rule(fit, xlo, xhi, ngrid):
    x = np.linspace(xlo, xhi, ngrid)
    return integrate.simpson(np.exp(fit.score_samples(x[:, None])), x=x)


@TASK.mistake("This is the midpoint rule. The trapezoid rule uses the grid points themselves.")
def midpoint_rule(fit, xlo, xhi, ngrid):
    x, step = np.linspace(xlo, xhi, ngrid, retstep=True)
    return step * np.exp(fit.score_samples(x[:-1, None] + step / 2)).sum()
