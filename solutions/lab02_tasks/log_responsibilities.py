"""Problem 2a: the E-step in logarithms."""

import math
from functools import partial

import numpy as np
from scipy.special import log_softmax, logsumexp
from scipy.stats import norm

from mlcourse.authoring.tasks import Case, Generated, Property, Task

# log_p is a difference of logarithms as large as 2e4, each rounded to about 4e-12. Where that
# difference is 0, this allows 25 such roundings.
ATOL = 1e-10


def call(x, w, mu, sigma):
    return (
        f"x = np.array({x})\nw = np.array({w})\n"
        f"mu, sigma = np.array({mu}), np.array({sigma})\nlog_responsibilities(x, w, mu, sigma)"
    )


def case(claim, x, w, mu, sigma, **options):
    return Case(claim, call(x, w, mu, sigma), atol=ATOL, **options)


def small_mixture(rng, size, reach=1):
    """Return a call with so many components, which often tie, and points out to 1.5 * reach."""
    x, mu = (
        (1.5 * rng.integers(-1, 2, count)).astype(rng.choice(["int", "float"]))
        for count in (2, size)
    )
    w = rng.choice([0.25, 0.25, 0.0001], size - 1) / 2
    sigma = rng.choice([0.5, 2.0], size)
    return call(
        (x * [reach, 1]).tolist(),
        [*w.tolist(), round(1 - float(w.sum()), 6)],
        mu.tolist(),
        sigma.tolist(),
    )


def far_point(rng, size):
    return small_mixture(rng, size, reach=rng.choice([40, 300]))


def nearby(part):
    """Return the same inputs for each result, so that a slip in one costs only its own points."""
    near = partial(case, only=[part])
    return [
        near("three points, two components", [0.4, 1.1, 2.9], [0.3, 0.7], [0.1, 2.2], [0.8, 1.7]),
        near("one component", [-2.1, 0.3], [1.0], [0.7], [1.9]),
        near("as many points as components", [1.7, -0.2], [0.85, 0.15], [-0.9, 1.2], [1.4, 0.7]),
        near("whole numbers", [3, -1, 3, 0], [0.6, 0.4], [2, -2], [3, 2]),
        near("widths of a millionth", [1e-6, 4e-6], [0.1, 0.9], [2e-6, 3e-6], [7e-7, 2e-6]),
        Case(
            "every 40th of 400 points",
            "w, mu, sigma = np.array([[0.1, 0.2, 0.7], [-1.2, 0.3, 2.1], [1.3, 2.4, 1.6]])\n"
            "log_p, log_f = log_responsibilities(np.linspace(-3, 4, 400), w, mu, sigma)\n"
            "np.asarray(log_p)[..., ::40], np.asarray(log_f)[..., ::40]",
            only=[part],
            atol=ATOL,
        ),
        Generated(
            f"{part} of small mixtures",
            small_mixture,
            visible=4,
            hidden=4,
            sizes=range(2, 5),
            only=[part],
            atol=ATOL,
        ),
        near("one of each", [0.013], [1.0], [0.011], [0.004], hidden=True),
    ]


TASK = Task(
    "log_responsibilities",
    returns=["log_p", "log_f"],
    hints=[
        "Take the logarithm of w times G on paper. The exponential disappears, and what is left "
        "is harmless however far away the point lies.",
        "Build the table a, with a row for each component and a column for each point. Both "
        "results come from it. Each point needs its own largest term.",
        "Turn w, mu and sigma into columns, as in mu[:, np.newaxis], so that they broadcast "
        "against x to give a. A log-sum-exp down each column, which is axis=0, gives log_f. "
        "Dividing by f is then subtracting log_f from each row.",
    ],
    properties=[
        Property("finds the log density", nearby("log_f")),
        Property(
            "finds the log responsibilities and leaves its arguments unchanged",
            nearby("log_p"),
            keeps_arguments=True,
        ),
        Property(
            "stays exact far from every component",
            [
                case("a point 50 widths from both", [0.0], [0.2, 0.8], [-50.0, 50.0], [1.0, 1.0]),
                case("a near and a far point", [10.3, 25.0], [0.7, 0.3], [10.1, 10.6], [0.15, 0.2]),
                case("one component is far", [0.2, -0.5], [0.4, 0.6], [0.1, 93.0], [0.7, 1.3]),
                # These logarithms reach 4e5, twenty times as far as ATOL allows for.
                Generated(
                    "far points", far_point, visible=4, hidden=4, sizes=range(2, 5), atol=20 * ATOL
                ),
                case(
                    "far on either side",
                    [-71.0, 0.4, 58.0],
                    [0.35, 0.65],
                    [-0.8, 1.1],
                    [0.9, 0.6],
                    hidden=True,
                ),
                case("a narrow component", [1.0, 2.3], [1.0], [1.01], [0.02], hidden=True),
            ],
        ),
    ],
)


@TASK.style
def broadcast(x, w, mu, sigma):
    z = (x - mu[:, None]) / sigma[:, None]
    log_G = -0.5 * z**2 - np.log(sigma)[:, None] - 0.5 * np.log(2 * np.pi)
    a = np.log(w)[:, None] + log_G
    log_f = logsumexp(a, axis=0)
    return a - log_f, log_f


@TASK.style
def point_by_point(x, w, mu, sigma):
    log_p, log_f = [[] for _ in w], []
    for point in x:
        terms = [
            math.log(w[k] / math.sqrt(2 * math.pi * sigma[k] ** 2))
            - (point - mu[k]) ** 2 / (2 * sigma[k] ** 2)
            for k in range(len(w))
        ]
        top = max(terms)
        log_f.append(top + math.log(sum(math.exp(term - top) for term in terms)))
        for row, term in zip(log_p, terms, strict=True):
            row.append(term - log_f[-1])
    return [log_p, log_f]


@TASK.style
def all_from_scipy(x, w, mu, sigma):
    log_G = norm.logpdf(x[:, None], mu, sigma)
    return log_softmax(log_G + np.log(w), axis=1).T, logsumexp(log_G, b=w, axis=1)


@TASK.style
def running_total(x, w, mu, sigma):
    terms, total = [], np.full(len(x), -np.inf)
    for weight, mean, width in zip(w, mu, sigma, strict=True):
        terms.append(np.log(weight) + norm(mean, width).logpdf(x))
        total = np.logaddexp(total, terms[-1])
    return np.array([term - total for term in terms]), total


slip = partial(TASK.slip, style=broadcast)
weights = partial(slip, old="np.log(w)[:, None] + log_G")
weights("weights ignored", new="log_G", advice="The weights are missing. Each term needs ln w.")
weights(
    "weights added without a logarithm",
    new="w[:, None] + log_G",
    advice="You add w itself to ln G. The logarithm of a product is the sum of both logarithms.",
)
weights(
    "weights multiply the logarithm",
    new="w[:, None] * log_G",
    advice="You multiply ln G by w. In logarithms, a product becomes a sum.",
)
weights(
    "logarithm of the density",
    new="np.log(w[:, None] * np.exp(log_G))",
    advice="G underflows to 0 before you take its logarithm. Write ln G down directly.",
)
weights(
    "small number added",
    new="np.log(w[:, None] * np.exp(log_G) + 1e-300)",
    advice="Adding a tiny number hides the underflow, but makes all far components look alike. "
    "Write ln G down directly.",
)
slip(
    "width missing from the normalisation",
    old=" - np.log(sigma)[:, None]",
    new="",
    advice="The term -ln(sigma) is missing. A wider Gaussian is lower.",
)
slip(
    "half the logarithm of the width",
    old="- np.log(sigma)",
    new="- 0.5 * np.log(sigma)",
    advice="You subtract half of ln(sigma). The half belongs with the variance, sigma squared.",
)
slip(
    "two pi left out",
    old=" - 0.5 * np.log(2 * np.pi)",
    new="",
    advice="The Gaussian's constant is missing. It cancels in log_p, but not in log_f.",
)
slip(
    "two pi without its root",
    old="0.5 * np.log(2 * np.pi)",
    new="np.log(2 * np.pi)",
    advice="You subtract all of ln(2 pi). The square root makes it half of that.",
)
slip(
    "half left out",
    old="-0.5 * z**2",
    new="-(z**2)",
    advice="The factor 1/2 is missing from the exponent.",
)
slip(
    "width taken for a variance",
    old="z = (x",
    new="sigma = np.sqrt(sigma)\n    z = (x",
    advice="You treat sigma as a variance. It is a standard deviation.",
)
total = partial(slip, old="logsumexp(a, axis=0)")
total(
    "direct sum",
    new="np.log(np.exp(a).sum(axis=0))",
    advice="Every term underflows when you exponentiate it. Take out the largest term first.",
)
total(
    "one maximum for all points",
    new="a.max() + np.log(np.exp(a - a.max()).sum(axis=0))",
    advice="You take out the largest term of the whole table. A far point needs its own.",
)
total(
    "maximum not restored",
    new="np.log(np.exp(a - a.max(axis=0)).sum(axis=0))",
    advice="You take out the largest term, but never add it back.",
)
total(
    "largest term only",
    new="a.max(axis=0)",
    advice="You keep only the largest term. The others count too.",
)
total(
    "sum of logarithms",
    new="a.sum(axis=0)",
    advice="You add the logarithms, which multiplies the terms. You need the logarithm of a sum.",
)
result = partial(slip, old="return a - log_f, log_f")
result(
    "responsibilities exponentiated",
    new="return np.exp(a - log_f), log_f",
    advice="These are the responsibilities. Return their logarithms.",
)
result(
    "not normalised",
    new="return a, log_f",
    advice="Your log_p is the table a itself. It has yet to be normalised by the density.",
)
result(
    "logarithms divided",
    new="return a / log_f, log_f",
    advice="You divide one logarithm by another. The logarithm of a ratio is a difference.",
)
result(
    "normalised over the points",
    new="return a - logsumexp(a, axis=1, keepdims=True), log_f",
    advice="Your responsibilities sum to 1 along each row. Each column, one point, should.",
)
result(
    "densities summed",
    new="return a - log_f, log_f.sum()",
    advice="You return the total log-likelihood. log_f has one entry for each point.",
)
