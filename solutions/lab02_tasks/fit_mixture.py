"""Problem 2b: EM, run until it converges."""

from functools import partial

import lab02
import numpy as np
from lab02 import log_responsibilities
from scipy.stats import norm

from mlcourse.authoring.tasks import Case, Generated, Property, Task, literal

SETUP = '''
def clumps(N, K, seed):
    """Return N points in K overlapping clumps, and a poor start for w, mu and sigma."""
    gen = np.random.RandomState(seed)
    x = gen.normal(3.1 * (np.arange(N) % K) - 2, 0.8)
    w = gen.uniform(1, 2, size=K)
    return x, w / w.sum(), 2.3 * np.arange(K) - gen.uniform(size=K), gen.uniform(1.2, 2, size=K)
'''
PARAMETERS = ["w", "mu", "sigma"]
FIVE = "[-1.2, 0.3, 0.9, 3.4, 4.1]", "[0.3, 0.7]", "[0.1, 2.2]", "[0.8, 1.7]"
WHOLE = "[1, 2, 2, 6, 7, 9]", "[0.6, 0.4]", "[3, 5]", "[2, 3]"
LATE_HIT = "[9.9, 10.0, 10.2, 10.5, 10.8, 25.0]", "[0.7, 0.3]", "[10.1, 10.6]", "[0.15, 0.2]"


def call(arrays, tol, max_rounds):
    x, w, mu, sigma = (f"np.array({array})" for array in arrays)
    return (
        f"x = {x}\nw, mu, sigma = {w}, {mu}, {sigma}\n"
        f"fit_mixture(x, w, mu, sigma, tol={tol}, max_rounds={max_rounds})"
    )


def written(claim, arrays, max_rounds, **options):
    return Case(claim, call(arrays, 1e-9, max_rounds), **options)


def sound_fit(rng, size, tol):
    """Return the arrays of a fit that neither collapses nor stops narrowly, and its rounds."""
    while True:
        unit = rng.choice([1e-4, 0.12, 1])
        x = rng.normal(3 * (np.arange(size) % 2), 1).round(1)
        x[-1] = x[0]
        w, mu = rng.permutation([0.3, 0.7]), rng.permutation([0.5, 2.0])
        arrays = unit * x, w, unit * mu, unit * rng.choice([1.0, 1.5, 2.5], 2)
        with np.errstate(all="ignore"):
            *_, sigma, history = lab02.fit_mixture(*arrays, tol, 30)
        if min(sigma) > 0.2 * unit and min(abs(np.diff(history) / tol - 1)) > 0.02:
            return [literal(array.tolist()) for array in arrays], len(history) - 1


def few_rounds(rng, size):
    arrays, _ = sound_fit(rng, size, 1e-9)
    return call(arrays, 1e-9, rng.integers(1, 3))


def near_the_limit(rng, size):
    """Return a call whose max_rounds is at, just below or just above the round that meets tol."""
    tol = rng.choice([0.03, 1e-3, 1e-5, 1e-8])
    arrays, rounds = sound_fit(rng, size, tol)
    return call(arrays, tol, min(max(rounds + rng.integers(-1, 3), 1), 30))


def drawn(claim, N, K, seed, max_rounds, tol=1e-9, **options):
    code = f"fit_mixture(*clumps(N={N}, K={K}, seed={seed}), tol={tol}, max_rounds={max_rounds})"
    return Case(claim, code, **options)


# No gain in any case lies within 1% of its tol, so rounding cannot decide when a fit stops.
TASK = Task(
    "fit_mixture",
    setup=SETUP,
    returns=[*PARAMETERS, "history"],
    builds_on=["log_responsibilities"],
    hints=[
        "Get a single round right before you add the loop. log_responsibilities gives you "
        "logarithms: one result for the M-step, and the other for the history.",
        "Update mu before sigma, which is measured from the new mean. The history has one more "
        "entry than there were rounds, and its last belongs to the parameters that you return.",
        "Make an E-step and record the mean of log_f. Then, at most max_rounds times: take np.exp "
        "of log_p, update the parameters, make another E-step, record the mean of its log_f, and "
        "leave the loop if that exceeds the record before it by less than tol.",
    ],
    properties=[
        Property(
            "updates the parameters and leaves its arguments unchanged",
            [
                written("one round on five points", FIVE, 1, only=PARAMETERS),
                written("two rounds on five points", FIVE, 2, only=PARAMETERS),
                written("whole numbers", WHOLE, 1, only=PARAMETERS),
                written("a point far from every component", LATE_HIT, 1, only=PARAMETERS),
                drawn("one component", 4, 1, 1, 1, only=PARAMETERS),
                drawn("as many points as components", 3, 3, 2, 1, only=PARAMETERS),
                drawn("200 points, four components", 200, 4, 3, 3, only=PARAMETERS),
                Generated(
                    "small fits",
                    few_rounds,
                    visible=4,
                    hidden=4,
                    sizes=range(5, 9),
                    only=PARAMETERS,
                ),
                written(
                    "small whole numbers and an outlier",
                    ("[-3, 0, 1, 4, 5, 190]", "[0.45, 0.55]", "[-1, 3]", "[1, 2]"),
                    1,
                    only=PARAMETERS,
                    hidden=True,
                ),
            ],
            keeps_arguments=True,
        ),
        Property(
            "records the history of the fit",
            [
                written("the start and one round", FIVE, 1, only=["history"]),
                written("the start and three rounds", WHOLE, 3, only=["history"]),
                written("a start far from one point", LATE_HIT, 1, only=["history"]),
                drawn("five rounds", 23, 3, 12, 5, only=["history"], hidden=True),
            ],
        ),
        Property(
            "stops at the right round",
            [
                drawn("the first gain is already below tol", 8, 2, 4, 20, tol=5.0),
                drawn("one component gains nothing in its second round", 5, 1, 5, 20, tol=1e-6),
                drawn("a loose tolerance", 20, 2, 6, 50, tol=0.02),
                drawn("a tight tolerance", 60, 3, 7, 200, tol=1e-5),
                drawn("max_rounds comes first", 30, 2, 8, 3, tol=1e-5),
                drawn("over a hundred rounds", 40, 4, 47, 500, tol=1e-7),
                Generated(
                    "tol against max_rounds",
                    near_the_limit,
                    visible=6,
                    hidden=6,
                    sizes=range(6, 10),
                ),
                drawn("another tight tolerance", 44, 2, 14, 150, tol=3e-7, hidden=True),
            ],
        ),
    ],
)


@TASK.style
def score_after_each_round(x, w, mu, sigma, tol, max_rounds):
    log_p, log_f = log_responsibilities(x, w, mu, sigma)
    history = [np.mean(log_f)]
    for _ in range(max_rounds):
        p = np.exp(log_p)
        counts = p.sum(axis=1)
        new_mu = p @ x / counts
        variance = (p * (x - new_mu[:, None]) ** 2).sum(axis=1) / counts
        w, mu, sigma = counts / len(x), new_mu, np.sqrt(variance)
        log_p, log_f = log_responsibilities(x, w, mu, sigma)
        history.append(np.mean(log_f))
        if history[-1] - history[-2] < tol:
            break
    return w, mu, sigma, history


@TASK.style
def score_at_the_top(x, w, mu, sigma, tol, max_rounds):
    history = np.empty(0)
    while True:
        log_p, log_f = log_responsibilities(x, w, mu, sigma)
        history = np.append(history, sum(log_f) / len(x))
        if len(history) > max_rounds or np.any(np.abs(np.diff(history)) < tol):
            return w, mu, sigma, history
        p = np.exp(log_p)
        w = p.mean(axis=1)
        mu = np.array([np.average(x, weights=row) for row in p])
        sigma = np.sqrt([np.cov(x, aweights=row, ddof=0) for row in p])


@TASK.style
def loops_on_copies(x, w, mu, sigma, tol, max_rounds):
    w, mu, sigma = (np.array(values, dtype=float) for values in (w, mu, sigma))
    history, gain = [np.mean(log_responsibilities(x, w, mu, sigma)[1])], np.inf
    while gain >= tol and len(history) <= max_rounds:
        for k, row in enumerate(np.exp(log_responsibilities(x, w, mu, sigma)[0])):
            w[k] = sum(row) / len(x)
            mu[k] = sum(row[n] * x[n] for n in range(len(x))) / sum(row)
            sigma[k] = (sum(row[n] * (x[n] - mu[k]) ** 2 for n in range(len(x))) / sum(row)) ** 0.5
        history.append(np.mean(log_responsibilities(x, w, mu, sigma)[1]))
        gain = history[-1] - history[-2]
    return [list(w), list(mu), list(sigma), history]


@TASK.style
def own_e_step_and_raw_moments(x, w, mu, sigma, tol, max_rounds):
    history = []
    for done in range(max_rounds + 1):
        a = np.log(w) + norm.logpdf(x[:, None], mu, sigma)
        log_f = np.logaddexp.reduce(a, axis=1, keepdims=True)
        history.append(float(log_f.mean()))
        if done == max_rounds or (done and history[-1] < history[-2] + tol):
            break
        zeroth, first, second = np.vander(x, 3, increasing=True).T @ np.exp(a - log_f)
        w, mu = zeroth / zeroth.sum(), first / zeroth
        sigma = np.sqrt(second / zeroth - mu**2)
    return w, mu, sigma, tuple(history)


slip = partial(TASK.slip, style=score_after_each_round)
slip(
    "widths about the old means",
    old="x - new_mu[:, None]",
    new="x - mu[:, None]",
    advice="Your widths are measured from the old means. Update the means first.",
)
slip(
    "variance for the width",
    old="np.sqrt(variance)",
    new="variance",
    advice="Your sigma is a variance. It needs a square root.",
)
slip(
    "variance divided by N",
    old="2).sum(axis=1) / counts",
    new="2).sum(axis=1) / len(x)",
    advice="You divide each variance by N. Divide by that component's share of the points, N_k.",
)
slip(
    "variance with one subtracted",
    old="2).sum(axis=1) / counts",
    new="2).sum(axis=1) / (counts - 1)",
    advice="You divide each variance by N_k - 1. Maximum likelihood subtracts nothing.",
)
slip(
    "means divided by N",
    old="p @ x / counts",
    new="p @ x / len(x)",
    advice="You divide each mean by N. Divide by that component's share of the points, N_k.",
)
update = partial(slip, old="counts / len(x), new_mu, np.sqrt(variance)")
update(
    "weights not updated",
    new="w, new_mu, np.sqrt(variance)",
    advice="Your weights keep their starting values. Each round updates them too.",
)
update(
    "weights not divided",
    new="counts, new_mu, np.sqrt(variance)",
    advice="Your weights sum to N. They should sum to 1.",
)
update(
    "whole-number arrays",
    new="counts / len(x), new_mu.astype(mu.dtype), np.sqrt(variance).astype(sigma.dtype)",
    advice="A copy of an array of whole numbers drops the fractions of what you store in it.",
)
slip(
    "start overwritten",
    old="w, mu, sigma = counts",
    new="w[:], mu, sigma = counts",
    advice="You store the new parameters in the caller's arrays. Make new ones.",
)
slip(
    "logarithms used as shares",
    old="np.exp(log_p)",
    new="log_p",
    advice="The M-step needs the responsibilities themselves, and you use their logarithms.",
)
slip(
    "responsibilities never refreshed",
    old="        log_p, log_f =",
    new="        _, log_f =",
    advice="Every round uses the responsibilities of the start. Each needs those of the last fit.",
)
slip(
    "scored before the update",
    old="        log_p, log_f = log_responsibilities(x, w, mu, sigma)\n"
    "        history.append(np.mean(log_f))",
    new="        history.append(np.mean(log_f))\n"
    "        log_p, log_f = log_responsibilities(x, w, mu, sigma)",
    advice="Your history has the start twice. Score each round with its new parameters.",
)
history = partial(slip, old="sigma, history")
history(
    "start not recorded",
    new="sigma, history[1:]",
    advice="Your history lacks its first entry, the score of the starting parameters.",
)
history(
    "last round not recorded",
    new="sigma, history[:-1]",
    advice="Your history lacks its last entry, the score of the parameters that you return.",
)
history(
    "total for the mean",
    new="sigma, len(x) * np.array(history)",
    advice="Your history holds sums over the points. Record the mean of log_f.",
)
slip(
    "one round too many",
    old="range(max_rounds)",
    new="range(max_rounds + 1)",
    advice="You allow max_rounds + 1 rounds.",
)
stop = partial(slip, old="history[-1] - history[-2] < tol")
stop("tolerance ignored", new="False", advice="You always run max_rounds rounds. Stop on tol too.")
stop(
    "gain with the wrong sign",
    new="history[-2] - history[-1] < tol",
    advice="You always stop after one round. The gain is the new score minus the old one.",
)
stop(
    "gain since the start",
    new="history[-1] - history[0] < tol",
    advice="You measure the gain from the start. Measure it from the round before.",
)
stop(
    "relative gain",
    new="history[-1] - history[-2] < tol * abs(history[-2])",
    advice="You compare a relative gain with tol. Use the plain difference.",
)
stop(
    "first round not tested",
    new="len(history) > 2 and history[-1] - history[-2] < tol",
    advice="You never stop after the first round. Its gain is measured from the start.",
)
