"""Problem 5b: the error on the yield, by the bootstrap."""

import statistics
from functools import partial

import numpy as np
from lab02 import fit_resonance

from mlcourse.authoring.tasks import Case, Generated, Property, Task


def call(signal, background, rounds, replicas, seed):
    start = f"({0.6 * signal:.1f}, 3.08, 0.05)"
    return (
        f"m, b = dimuon_events(signal={signal}, background={background})\n"
        f"yields, error = bootstrap_yield(m, b, {start}, {rounds}, {replicas}, seed={seed})\n"
    )


def yields(claim, *inputs, **options):
    return Case(claim, call(*inputs) + "yields, error", only=["yields"], **options)


def ratio(claim, *inputs, **options):
    """Hold the error against the answer's own yields, so that wrong draws cost only once."""
    return Case(claim, call(*inputs) + "error / np.std(yields, ddof=1)", expected=1.0, **options)


def few_replicas(rng, size):
    signal, background = rng.integers(15, 30, 2)
    return call(signal, background, size, rng.integers(2, 5), rng.integers(2**31)) + "yields, error"


TASK = Task(
    "bootstrap_yield",
    setup="from lab02_data import dimuon_events",
    returns=["yields", "error"],
    builds_on=["fit_resonance"],
    hints=[
        "A replica is a pretend repeat of the experiment, in which your own events stand in for "
        "nature. Some of them appear twice in it, and some not at all.",
        "Make the generator once, before the loop. Draw positions rather than masses: an event "
        "is a mass together with its entry of b.",
        "For each replica, draw its size and then that many positions. Index both m and b with "
        "them, fit from start, and keep the first of the three results. The error is the standard "
        "deviation of what you kept: np.std with ddof=1. Do not divide it by the square root of "
        "the number of replicas.",
    ],
    properties=[
        Property(
            "refits the stated replicas and leaves its arguments unchanged",
            [
                yields("two replicas, one round each", 12, 9, 1, 2, 5),
                yields("another seed", 12, 9, 1, 2, 0),
                yields("four replicas, three rounds each", 20, 35, 3, 4, 17),
                yields("a larger spectrum", 60, 240, 2, 9, 2024),
                yields("40 replicas of a few events", 12, 4, 1, 40, 1),
                Generated(
                    "a few replicas",
                    few_replicas,
                    visible=3,
                    hidden=2,
                    sizes=[1, 2, 6, 12, 15],
                    only=["yields"],
                ),
            ],
            keeps_arguments=True,
        ),
        Property(
            "takes the error from the scatter of its yields",
            [
                ratio("the error over the scatter of three yields is 1", 14, 11, 1, 3, 3),
                ratio("the error over the scatter of two yields is 1", 18, 25, 2, 2, 4),
                ratio("the error over the scatter of 60 yields is 1", 22, 30, 1, 60, 6),
                ratio("the same ratio for seven yields", 19, 26, 2, 7, 77, hidden=True),
            ],
        ),
    ],
)


@TASK.style
def replica_by_replica(m, b, start, rounds, replicas, seed):
    gen = np.random.RandomState(seed)
    N, found = len(m), []
    for _ in range(replicas):
        size = gen.poisson(N)
        chosen = gen.randint(N, size=size)
        fit = fit_resonance(m[chosen], b[chosen], start, rounds)
        found.append(fit[0])
    return found, np.std(found, ddof=1)


@TASK.style
def draws_first(m, b, start, rounds, replicas, seed):
    gen = np.random.RandomState(seed)
    draws = [gen.choice(m.size, gen.poisson(m.size)) for _ in range(replicas)]
    fits = np.array([fit_resonance(m.take(i), b.take(i), start, rounds) for i in draws])
    return fits[:, 0], np.sqrt(np.cov(fits.T)[0, 0])


@TASK.style
def event_by_event(m, b, start, rounds, replicas, seed):
    gen, found = np.random.RandomState(seed=seed), []
    events = list(zip(m, b, strict=True))
    while len(found) < replicas:
        replica = [events[gen.randint(0, len(m))] for _ in range(gen.poisson(lam=len(m)))]
        masses, densities = np.array(replica).T
        found.append(float(fit_resonance(masses, densities, start, rounds)[0]))
    return [tuple(found), statistics.stdev(found)]


@TASK.style
def counts_of_each_event(m, b, start, rounds, replicas, seed):
    gen, S = np.random.RandomState(seed), np.zeros(replicas)
    for i in range(replicas):
        times = np.bincount(gen.randint(len(m), size=gen.poisson(len(m))), minlength=len(m))
        S[i], *_ = fit_resonance(np.repeat(m, times), np.repeat(b, times), start, rounds)
    return S, (((S - S.mean()) ** 2).sum() / (replicas - 1)) ** 0.5


slip = partial(TASK.slip, style=replica_by_replica)
size = partial(slip, old="size = gen.poisson(N)")
size(
    "fixed size",
    new="size = N",
    advice="Every replica has exactly N events. In a repeated experiment that number varies too.",
)
size(
    "one size for all",
    new="size = size if found else gen.poisson(N)",
    advice="You draw one size for all the replicas. Each needs its own.",
)
size(
    "sizes drawn first",
    new="sizes = sizes if found else gen.poisson(N, replicas)\n        size = sizes[len(found)]",
    advice="You draw all the sizes first. That is sound, but the checks need the stated order: a "
    "size, its positions, the next size.",
)
size(
    "seeded in the loop",
    new="gen = np.random.RandomState(seed)\n        size = gen.poisson(N)",
    advice="All your replicas are the same. Make the generator once, before the loop.",
)
slip(
    "seed ignored",
    old="RandomState(seed)",
    new="RandomState(5)",
    advice="Your generator always has the same seed. Use the argument.",
)
draw = partial(slip, old="gen.randint(N, size=size)")
draw(
    "last event never drawn",
    new="gen.randint(N - 1, size=size)",
    advice="You never draw the last event. The upper limit of randint is already left out.",
)
draw(
    "without replacement",
    new="gen.permutation(N)[:size]",
    advice="You draw no event twice, so your replicas barely differ. Draw with replacement.",
)
draw(
    "positions below the size",
    new="gen.randint(size, size=size)",
    advice="Your positions run up to the size of the replica. They point into the N real events.",
)
draw(
    "repeats dropped",
    new="np.unique(gen.randint(N, size=size))",
    advice="An event that is drawn twice counts only once in your replica. Keep the repeats.",
)
fit = partial(slip, old="m[chosen], b[chosen], start, rounds")
fit(
    "background drawn separately",
    new="m[chosen], b[gen.randint(N, size=size)], start, rounds",
    advice="You draw m and b separately, which parts each mass from its density. Use the same "
    "positions for both.",
)
fit(
    "original events refitted",
    new="m, b, start, rounds",
    advice="You fit the original events each time. Fit the replica.",
)
fit(
    "started from the last replica",
    new="m[chosen], b[chosen], fit if found else start, rounds",
    advice="Each fit begins where the last one ended. Begin every one from start.",
)
fit(
    "replicas for rounds",
    new="m[chosen], b[chosen], start, replicas",
    advice="You pass the number of replicas as the number of rounds.",
)
slip(
    "masses collected",
    old="fit[0]",
    new="fit[1]",
    advice="You collect the fitted masses. The yield is the first result of the fit.",
)
spread = partial(slip, old="np.std(found, ddof=1)")
spread(
    "error of the mean",
    new="np.std(found, ddof=1) / np.sqrt(replicas)",
    advice="You divide by the root of the number of replicas. More replicas are not more data: "
    "the error is the scatter itself.",
)
spread(
    "B in the variance",
    new="np.std(found)",
    advice="Your variance is divided by B, NumPy's default. The formula has B - 1.",
)
spread(
    "variance for the error",
    new="np.var(found, ddof=1)",
    advice="This is the variance of the yields. The error is its square root.",
)
spread(
    "counting error",
    new="np.sqrt(np.mean(found))",
    advice="This is the root of the yield, which ignores the background. Use the scatter.",
)
