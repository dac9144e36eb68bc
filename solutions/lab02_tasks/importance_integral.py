"""Problem 4b: an integral by importance sampling, with its error."""

import math
from functools import partial

import numpy as np
from scipy import stats

from mlcourse.authoring.tasks import Case, Code, Generated, Property, Task

SETUP = '''
from lab02_integrands import line_shape
from scipy import stats

def uniforms(n, seed):
    """Return n uniform random numbers."""
    return np.random.RandomState(seed).uniform(size=n)
'''


def case(claim, f, q, u, **options):
    numbers = u if isinstance(u, str) else f"np.array({u})"
    return Case(claim, f"u = {numbers}\nimportance_integral({f}, stats.{q}, u)", **options)


def few_points(rng, size):
    """Return arguments with repeated u, some far in a tail, and proposals of any width."""
    f = rng.choice(["np.arctan", "np.exp2", "np.tanh"])
    q = rng.choice(["norm(-1, 2)", "laplace(0.5, 3)", "uniform(-4, 5)", "logistic(0, 0.001)"])
    u = [0.35, *rng.choice([1e-7, 0.1, 0.8, 0.8, 0.99999], size)]  # Never all equal.
    return Code(f), Code(f"stats.{q}"), np.array(u)


def cases(part):
    """Return the same inputs for each result, so that a slip in one costs only its own points."""
    both = partial(case, only=[part])
    return [
        both("a uniform proposal", "np.square", "uniform(1, 2.5)", [0.2, 0.9]),
        both("a rising proposal", "np.sqrt", "powerlaw(2.3)", [0.71, 0.08, 0.44]),
        both("a function of both signs", "np.cos", "beta(1.2, 1.7, -1, 5)", "uniforms(7, seed=1)"),
        both("a narrow resonance", "line_shape", "cauchy(0.61, 0.007)", "uniforms(300, seed=2)"),
        # These results are far below the default atol, and nothing in them cancels.
        both("a tail beyond 8 sigma", "stats.norm().pdf", "expon(8, 0.2)", [0.6, 0.1, 0.8], atol=0),
        Generated(
            f"the {part} from a few points",
            few_points,
            visible=5,
            hidden=3,
            sizes=range(1, 5),
            only=[part],
        ),
        both("a wide proposal", "line_shape", "cauchy(0.6, 0.05)", "uniforms(90, 11)", hidden=True),
        both("9 sigma", "stats.norm().pdf", "expon(9, 0.3)", [0.3, 0.7], atol=0, hidden=True),
    ]


TASK = Task(
    "importance_integral",
    setup=SETUP,
    returns=["estimate", "error"],
    hints=[
        "The numbers u are not the points. They only say which quantiles of q to take.",
        "Both f and the density of q are evaluated at the points x. Once you have their ratio, "
        "you need nothing else: no volume, and no random numbers of your own.",
        "Pass u through q.ppf, the inverse CDF. Divide f by q.pdf at each resulting point. Return "
        "the mean of the ratios, and their standard deviation divided by the square root of n. "
        "Give np.std the option ddof=1, which puts n - 1 in its denominator.",
    ],
    properties=[
        Property(
            "averages the weights and leaves its arguments unchanged",
            cases("estimate"),
            keeps_arguments=True,
        ),
        Property("finds the error from the scatter of the weights", cases("error")),
    ],
)


@TASK.style
def whole_arrays(f, q, u):
    x = q.ppf(u)
    weights = f(x) / q.pdf(x)
    return np.mean(weights), np.std(weights, ddof=1) / np.sqrt(len(u))


@TASK.style
def running_sums(f, q, u):
    n, total, squares = len(u), 0.0, 0.0
    for number in u:
        point = q.ppf(number)
        weight = float(f(point) / q.pdf(point))
        total += weight
        squares += weight**2
    return [total / n, math.sqrt((squares - total**2 / n) / (n * (n - 1)))]


@TASK.style
def through_logarithms(f, q, u):
    x = q.isf(1 - u)
    weights = f(x) * np.exp(-q.logpdf(x))
    return weights.mean(), stats.sem(weights)


@TASK.style
def as_a_dot_product(f, q, u):
    x = q.ppf(np.sort(u))
    lengths = 1 / (u.size * q.pdf(x))
    return np.array([f(x) @ lengths, np.sqrt(u.size * np.cov(f(x) * lengths))])


slip = partial(TASK.slip, style=whole_arrays)
points = partial(slip, old="q.ppf(u)")
points("u for the points", new="u", advice="You use u as the points. Turn them into samples of q.")
points(
    "CDF for its inverse",
    new="q.cdf(u)",
    advice="You pass u through the CDF. Sampling needs its inverse.",
)
points(
    "quantiles from the top",
    new="q.ppf(1 - u)",
    advice="You take the quantiles of 1 - u. That is sound, but the checks need those of u.",
)
slip(
    "u overwritten",
    old="x = q.ppf(u)",
    new="x = u\n    x[:] = q.ppf(u)",
    advice="You store the points in the caller's u. Give them an array of their own.",
)
weights = partial(slip, old="f(x) / q.pdf(x)")
weights(
    "not weighted",
    new="f(x)",
    advice="This is the mean of f under q. Undo the crowding of the points: divide by q.",
)
weights(
    "multiplied by the density",
    new="f(x) * q.pdf(x)",
    advice="You multiply by the density. Crowded points should count less, not more.",
)
weights("ratio upside down", new="q.pdf(x) / f(x)", advice="Your ratio is q over f. Turn it over.")
weights(
    "density at u",
    new="f(x) / q.pdf(u)",
    advice="You take the density at u. Take it at the points x.",
)
weights("integrand at u", new="f(u) / q.pdf(x)", advice="You take f at u. Take it at the points x.")
weights(
    "divided by the CDF",
    new="f(x) / q.cdf(x)",
    advice="You divide by the CDF of q. Divide by its density.",
)
weights(
    "absolute value",
    new="np.abs(f(x)) / q.pdf(x)",
    advice="You drop the sign of f. A weight may be negative.",
)
estimate = partial(slip, old="np.mean(weights)")
estimate("weights summed", new="np.sum(weights)", advice="You add up the weights. Take their mean.")
estimate(
    "ratio of means",
    new="np.mean(f(x)) / np.mean(q.pdf(x))",
    advice="You divide one mean by another. Divide point by point, and then average.",
)
estimate(
    "self-normalised",
    new="np.sum(weights) / np.sum(1 / q.pdf(x))",
    advice="You divide by the sum of 1/q, which gives an average of f. For its integral, use n.",
)
error = partial(slip, old="np.std(weights, ddof=1) / np.sqrt(len(u))")
error(
    "n in the variance",
    new="np.std(weights) / np.sqrt(len(u))",
    advice="Your variance is divided by n, NumPy's default. The formula has n - 1.",
)
error(
    "scatter of one weight",
    new="np.std(weights, ddof=1)",
    advice="This is the scatter of a single weight. The mean of n weights is more precise.",
)
error(
    "error divided by n",
    new="np.std(weights, ddof=1) / len(u)",
    advice="You divide the scatter by n. An error falls as the square root of n.",
)
error(
    "scatter of the integrand",
    new="np.std(f(x), ddof=1) / np.sqrt(len(u))",
    advice="You use the scatter of f. It is the weights, f over q, that you average.",
)
error(
    "squared error",
    new="np.var(weights, ddof=1) / len(u)",
    advice="This is the variance of the estimate. The error is its square root.",
)
