"""Problem 5a: a Gaussian peak over a known background, fitted by EM."""

import math
from functools import partial

import lab02
import numpy as np
from scipy.special import expit
from scipy.stats import norm

from mlcourse.authoring.tasks import Case, Generated, Property, Task, literal

FOUR = [2.8, 3.05, 3.12, 3.4], [1.4, 1.0, 0.9, 0.6], (1.5, 3.0, 0.15)
WHOLE = [84, 90, 91, 91, 93, 99], [0.07, 0.05, 0.04, 0.04, 0.03, 0.02], (4, 92, 3)
FAR = [0.3, 9.41, 9.52, 9.47, 20.0], [0.11, 0.05, 0.04, 0.045, 0.01], (2.2, 9.5, 0.08)
FIVE = [0.71, 0.8, 0.77, 0.93, 0.62], [2.1, 1.7, 1.8, 1.2, 2.6], (3.1, 0.75, 0.06)


def call(events, rounds):
    m, b, start = map(literal, events)
    return f"m = np.array({m})\nb = np.array({b})\nfit_resonance(m, b, {start}, rounds={rounds})"


def written(claim, events, rounds, **options):
    return Case(claim, call(events, rounds), **options)


def few_events(rng, size):
    """Return a call in any units, with a yield near 0, near N or between, that keeps a width."""
    while True:
        unit, rounds = rng.choice([1e-4, 1, 1e6]), rng.integers(2, 5)
        m, b = unit * rng.normal(3, 0.3, size).round(1), rng.uniform(0.5, 2, size).round(1) / unit
        start = rng.choice([0.3, size / 2, size - 0.4]), 3.1 * unit, 0.3 * unit
        with np.errstate(all="ignore"):
            if lab02.fit_resonance(m, b, start, rounds)[2] > 0.05 * unit:
                return call((m.tolist(), b.tolist(), start), rounds)


def drawn(claim, signal, background, seed, rounds, **options):
    code = (
        f"m, b = dimuon_events(signal={signal}, background={background}, seed={seed})\n"
        f"fit_resonance(m, b, [{0.7 * signal:.1f}, 3.08, 0.05], rounds={rounds})"
    )
    return Case(claim, code, **options)


def one_round(*only):
    """Return the same inputs for each result, so that a slip in one costs only its own points."""
    return [
        written("four events", FOUR, 1, only=only),
        written("whole numbers, with a tie", WHOLE, 1, only=only),
        written("events far from the peak", FAR, 1, only=only),
        drawn("a small spectrum", 30, 120, 1, 1, only=only),
        written("five events", FIVE, 1, only=only, hidden=True),
        drawn("mostly signal", 45, 8, 11, 1, only=only, hidden=True),
    ]


TASK = Task(
    "fit_resonance",
    setup="from lab02_data import dimuon_events",
    returns=["S", "M", "sigma"],
    hints=[
        "This is a mixture of two components, of which only one has a shape to fit. For each "
        "event, ask how probable it is that the peak made it.",
        "S counts events, so the background has N - S of them. b already holds the background's "
        "density at each event, but the Gaussian needs its full normalisation.",
        "In each round, work out r for all the events from the current S, M and sigma. The sum of "
        "r is the new S. Average m with the weights r for the new M. Then average the squared "
        "distance from that new M in the same way: its square root is the new sigma.",
    ],
    properties=[
        Property("finds the yield after one round", one_round("S")),
        Property("finds the mass and the width after one round", one_round("M", "sigma")),
        Property(
            "repeats the rounds and leaves its arguments unchanged",
            [
                written("two rounds", FOUR, 2),
                written("three rounds from whole numbers", WHOLE, 3),
                drawn("a weak peak", 20, 180, 2, 8),
                drawn("a fit that settles", 25, 40, 3, 40),
                Generated("a few events", few_events, visible=7, hidden=4, sizes=range(3, 8)),
                drawn("eleven rounds", 35, 70, 12, 11, hidden=True),
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def in_events(m, b, start, rounds):
    S, M, sigma = start
    N = len(m)
    for _ in range(rounds):
        G = np.exp(-0.5 * ((m - M) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
        r = S * G / (S * G + (N - S) * b)
        S = np.sum(r)
        mean = np.sum(r * m) / S
        variance = np.sum(r * (m - mean) ** 2) / S
        M, sigma = mean, np.sqrt(variance)
    return S, M, sigma


@TASK.style
def in_fractions(m, b, start, rounds):
    share, mass, width = start[0] / m.size, start[1], start[2]
    for _ in range(rounds):
        joint = np.stack([share * norm.pdf(m, mass, width), (1 - share) * b])
        r = joint[0] / joint.sum(axis=0)
        share, mass = r.mean(), np.average(m, weights=r)
        width = np.sqrt(np.cov(m, aweights=r, ddof=0))
    return np.array([share * m.size, mass, width])


@TASK.style
def event_by_event(m, b, start, rounds):
    S, M, sigma = start
    for _ in range(rounds):
        zeroth = first = second = 0.0
        for mass, density in zip(m, b, strict=True):
            peak = S * math.exp(-((mass - M) ** 2) / (2 * sigma**2)) / (math.tau**0.5 * sigma)
            r = peak / (peak + (len(m) - S) * density)
            zeroth, first, second = zeroth + r, first + r * mass, second + r * mass**2
        S, M = zeroth, first / zeroth
        sigma = math.sqrt(second / S - M**2)
    return [S, M, sigma]


@TASK.style
def recursive_log_odds(m, b, start, rounds):
    S, M, sigma = start
    r = expit(norm.logpdf(m, M, sigma) - np.log(b) + np.log(S / (len(m) - S)))
    shares = r / r.sum()
    better = r.sum(), shares @ m, np.sqrt(shares @ (m - shares @ m) ** 2)
    return better if rounds == 1 else recursive_log_odds(m, b, better, rounds - 1)


slip = partial(TASK.slip, style=in_events)
share = partial(slip, old="S * G / (S * G + (N - S) * b)")
share(
    "yields ignored",
    new="G / (G + b)",
    advice="You compare the two densities alone. Multiply each by its number of events.",
)
share(
    "all events in the background",
    new="S * G / (S * G + N * b)",
    advice="You give the background all N events. It has only those that are not signal.",
)
share(
    "yield taken for a fraction",
    new="S * G / (S * G + (1 - S) * b)",
    advice="You weight the background by 1 - S. S is a number of events, not a fraction.",
)
share(
    "background not weighted",
    new="S * G / (S * G + b)",
    advice="b is a density that integrates to 1. Multiply it by the number of background events.",
)
share(
    "odds for a probability",
    new="S * G / ((N - S) * b)",
    advice="Your r is signal over background. The denominator needs both.",
)
share(
    "share of the background",
    new="(N - S) * b / (S * G + (N - S) * b)",
    advice="Your r is the probability of background. The peak is fitted with that of signal.",
)
share(
    "hard assignment",
    new="1.0 * (S * G > (N - S) * b)",
    advice="You call each event either signal or background. Keep its probability.",
)
share(
    "yield never fed back",
    new="start[0] * G / (start[0] * G + (N - start[0]) * b)",
    advice="Every E-step uses the starting yield. Use that of the round before.",
)
share(
    "background yield never updated",
    new="S * G / (S * G + (N - start[0]) * b)",
    advice="Your background keeps its starting number of events. It changes whenever S does.",
)
height = partial(slip, old=" / (sigma * np.sqrt(2 * np.pi))")
height("peak not normalised", new="", advice="Your Gaussian has height 1. It needs area 1.")
height(
    "width under the root",
    new=" / np.sqrt(2 * np.pi * sigma)",
    advice="In your normalisation sigma is under the root. Only its square belongs there.",
)
slip(
    "width about the old mass",
    old="(m - mean)",
    new="(m - M)",
    advice="Your width is measured from the old mass. Update the mass first.",
)
slip(
    "variance for the width",
    old="np.sqrt(variance)",
    new="variance",
    advice="Your sigma is a variance. It needs a square root.",
)
slip(
    "mass divided by N",
    old="np.sum(r * m) / S",
    new="np.sum(r * m) / N",
    advice="You divide the weighted sum of masses by N. Divide by the sum of the weights.",
)
slip(
    "variance divided by N",
    old="** 2) / S",
    new="** 2) / N",
    advice="You divide the variance by N. Divide by the sum of the weights.",
)
slip(
    "fraction returned",
    old="return S,",
    new="return S / N,",
    advice="You return the fraction of signal. The yield is a number of events.",
)
slip(
    "yield rounded",
    old="return S,",
    new="return round(S),",
    advice="You round the yield. It is an estimate, and keeps its fraction.",
)
loop = partial(slip, old="range(rounds)")
loop("one round only", new="range(1)", advice="You make only one round. Is return in the loop?")
loop("one round too many", new="range(rounds + 1)", advice="You make one round too many.")
loop("one round too few", new="range(1, rounds)", advice="You make one round too few.")
