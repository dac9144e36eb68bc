"""Problem 3: the chance of a long run, by simulation."""

import math
from functools import partial

import numpy as np
from hw02 import count_runs
from scipy.stats import binom

from mlcourse.authoring.tasks import Case, Generated, Property, Task

# For each estimate. With fewer than 20 of them, a right answer fails less than once in a million.
FALSE_ALARM = 4e-8


def exact_chance(n, k, p):
    """Return the chance of a run of k or more in n trials."""
    # The first such run reaches length k at trial m if that ends k successes, which follow a
    # failure, which follows m - k - 1 trials without such a run.
    chance = [0.0] * k + [p**k]
    for m in range(k + 1, n + 1):
        chance.append(chance[m - 1] + (1 - chance[m - k - 1]) * (1 - p) * p**k)
    return chance[n]


def estimate(claim, expts, n, k, p, **options):
    """Return a case that allows all but the far tails of the binomial number of hits."""
    chance = exact_chance(n, k, p)
    hits = binom(expts, chance)
    low, high = hits.ppf(FALSE_ALARM / 2) / expts, hits.isf(FALSE_ALARM / 2) / expts
    atol = math.ceil(1e4 * max(chance - low, high - chance)) / 1e4
    code = f"run_prob(expts={expts}, n={n}, k={k}, p={p})"
    return Case(claim, code, expected=chance, atol=atol, **options)


def certain(claim, expts, n, k, p, **options):
    code = f"run_prob(expts={expts}, n={n}, k={k}, p={p})"
    return Case(claim, code, expected=exact_chance(n, k, p), **options)


def no_luck(rng, size):
    """Return a call whose result is certain: p is 0 or 1, or else the run cannot fit."""
    k = max(size + rng.integers(-2, 4), 1)
    p = rng.choice([0.0, 1.0, 0.9] if k > size else [0.0, 1.0, 1.0])
    return f"run_prob(expts={rng.integers(1, 6)}, n={size}, k={k}, p={p})"


def bookkeeping(setting, seeds, sizes, hidden=False):
    """Return the cases on `seed` and `expts`, for a setting whose chance is close to one half."""
    case = partial(Case, expected=True, hidden=hidden)
    # No result of 40 experiments has a chance above 0.13. So ten seeds agree by accident with a
    # chance below 0.13**9 = 1e-8, and an unseeded answer repeats five results with one below 4e-5.
    results = f"[run_prob(expts=40, {setting}, seed=seed) for seed in {{}}]".format
    return [
        case(
            "the same seed gives the same result",
            f"first = {results(seeds[:5])}\nagain = {results(seeds[:5])}\nfirst == again",
            advice="Two calls with one seed disagree. Make one generator from `seed` inside the "
            "function, and take every draw from it.",
        ),
        case(
            "different seeds give different results",
            f"results = {results(seeds)}\nbool(np.ptp(results) > 0)",
            advice="Ten seeds gave one and the same result. Your draws should come from a "
            "generator made from `seed`, and the result from those draws.",
        ),
        case(
            "the default seed is 1234",
            f"default = [run_prob(expts=m, {setting}) for m in range(20, 25)]\n"
            f"default == [run_prob(expts=m, {setting}, seed=1234) for m in range(20, 25)]",
            advice="Leaving out `seed` should be the same as seed=1234. Keep the given def line.",
        ),
        case(
            "the result is a whole number of experiments out of expts",
            f"hits = [m * run_prob(expts=m, {setting}) for m in {sizes}]\n"
            "np.allclose(hits, np.round(hits), rtol=1e-6, atol=1e-6)",
            advice="Run exactly `expts` experiments, and divide the number of hits by `expts`. Do "
            "not round the result.",
        ),
    ]


# Two seeds agree on a batch of ten experiments with a chance below 0.18, and on ten with 4e-8.
ZERO_SEED = Case(
    "a seed of 0 repeats its own results, which differ from those of seed 1234",
    "def results(seed):\n"
    "    return [run_prob(m, n=8, k=7, p=0.9, seed=seed) for m in range(10, 101, 10)]\n"
    "results(0) == results(0) != results(1234)",
    expected=True,
    advice="Zero is a seed like any other. Does `if seed` or `seed or` take it for a missing one?",
)

TASK = Task(
    "run_prob",
    builds_on=["count_runs"],
    hints=[
        "Solve it for one experiment first: n trials, and then a yes or a no.",
        "A uniform number between 0 and 1 is below p with probability p, and a generator's "
        "random(n) method draws n of them. The keys of what count_runs returns are the lengths "
        "that occurred, and there may be none.",
        "Make the generator once, before the loop. In each experiment, draw n trials and ask "
        "whether any run length is k or more. Return the fraction of experiments that say yes.",
    ],
    properties=[
        Property(
            "handles extreme cases",
            [
                certain("every trial succeeds, and the run is just long enough", 7, 3, 3, 1.0),
                certain("the run is longer than it needs to be", 7, 5, 2, 1.0),
                certain("no trial succeeds", 7, 4, 1, 0.0),
                certain("there are too few trials for the run", 7, 3, 4, 1.0),
                certain("one experiment of one trial", 1, 1, 1, 1.0),
                certain(
                    "a run of 300",
                    3,
                    300,
                    260,
                    1.0,
                    advice="Short runs are found, and this long one is not. Is a length capped, "
                    "or kept in a small integer type?",
                ),
                certain(
                    "a run far longer than k",
                    3,
                    300,
                    2,
                    1.0,
                    advice="Every run of k or more counts, however long. Does your search stop "
                    "at some length?",
                ),
                Case(
                    "an uncertain outcome gives neither 0 nor 1",
                    "run_prob(expts=60, n=3, k=2, p=0.65) not in (0, 1)",  # Unlucky: 0.57**60.
                    advice="The result is exactly 0 or 1. Does each experiment get fresh trials "
                    "from one generator, made before the loop? Does each add to the "
                    "total? Do you divide with /, and not //?",
                ),
                estimate("so few trials that some experiments have no run", 3000, 3, 2, 0.55),
                estimate(
                    "successes are rare",
                    400,
                    150,
                    1,
                    0.004,
                    advice="A small error in the chance of a success shows here. Is p rounded, "
                    "or compared with random whole numbers?",
                ),
                estimate("a single trial", 300, 1, 1, 0.7),
                estimate("any success will do", 300, 4, 1, 0.25),
                Generated("a certain outcome", no_luck, visible=10, hidden=4, sizes=range(1, 6)),
                certain("a longer run", 1, 140, 6, 1.0, hidden=True),
                estimate("one success in 70 trials", 300, 70, 1, 0.006, hidden=True),
            ],
        ),
        # From here on an experiment without a success is so unlikely that an answer which
        # stumbles over one loses only the points above.
        Property(
            "estimates the chance of a run",
            [
                estimate("a run of 5 in 7 trials", 4000, 7, 5, 0.88),
                estimate("failures are rare", 2000, 4, 4, 0.985),
                estimate("a run of 5 in 20 trials", 1000, 20, 5, 0.6),
                estimate("room for several runs", 400, 30, 3, 0.42),
                estimate("every trial must succeed", 400, 30, 30, 0.975),
                estimate("a run of 5 in 100 tosses of a fair coin", 300, 100, 5, 0.5),
                estimate("a run of 7 in 100 tosses of a biased coin", 200, 100, 7, 0.7),
                estimate("a run of 6 in 9 trials", 2500, 9, 6, 0.83, hidden=True),
                estimate("a run of 3 in 36 trials", 400, 36, 3, 0.44, hidden=True),
            ],
        ),
        Property(
            "follows seed and expts",
            bookkeeping("n=8, k=7, p=0.9", range(1, 1000, 100), [1, 7, 97, 1201])
            + [ZERO_SEED]
            + bookkeeping("n=9, k=8, p=0.91", range(0, 770, 77), [3, 23, 131], hidden=True),
        ),
        Property(
            "agrees with the exact values after 100,000 experiments",
            [
                estimate("a run of 5 with a fair coin", 100_000, 100, 5, 0.5),
                estimate("a run of 7 with a biased coin", 100_000, 100, 7, 0.7),
            ],
            practice=True,
        ),
    ],
)


@TASK.style
def loop(expts, n, k, p, seed=1234):
    rng = np.random.default_rng(seed)
    hits = 0
    for _ in range(expts):
        trials = rng.random(n) < p
        runs = count_runs(trials)
        hits += any(length >= k for length in runs)
    return hits / expts


@TASK.style
def binomial_rows(expts, n, k, p, seed=1234):
    rows = np.random.default_rng(seed).binomial(1, p, size=(expts, n))
    return np.mean([max(count_runs(row), default=0) >= k for row in rows])


@TASK.style
def choices(expts, n, k, p, seed=1234):
    rng = np.random.default_rng(seed)
    misses = 0
    for _ in range(expts):
        runs = count_runs(list(rng.choice([1, 0], size=n, p=[p, 1 - p])))
        if sum(runs[length] for length in range(k, n + 1)) == 0:
            misses += 1
    return 1 - misses / expts


@TASK.style
def sliding_windows(expts, n, k, p, seed=1234):
    if k > n:
        return 0
    trials = np.random.default_rng(seed).uniform(size=(n, expts)) >= 1 - p
    windows = np.lib.stride_tricks.sliding_window_view(trials, k, axis=0)
    return windows.all(axis=2).any(axis=0).mean()


@TASK.style
def stops_early(expts, n, k, p, seed=1234):
    rng = np.random.default_rng(seed)

    def experiment():
        run = 0
        for _ in range(n):
            run = run + 1 if rng.random() < p else 0
            if run == k:
                return True
        return False

    return sum(experiment() for _ in range(expts)) / expts


hit = partial(TASK.slip, style=loop, old="any(length >= k for length in runs)")
hit(
    "every run long",
    new="all(length >= k for length in runs)",
    advice="You ask that every run be long enough. One such run makes a hit.",
)
hit(
    "more than k",
    new="any(length > k for length in runs)",
    advice="A run of exactly k is not counted, and should be: the problem says k or more.",
)
hit(
    "exactly k",
    new="k in runs",
    advice="Only runs of exactly k are counted. Longer ones count too.",
)
hit(
    "k minus one",
    new="any(length >= k - 1 for length in runs)",
    advice="A run one short of k is counted. Check your comparison.",
)
hit(
    "successes in total",
    new="trials.sum() >= k",
    advice="You ask for k successes anywhere. They have to come in a row.",
)
hit(
    "runs counted",
    new="sum(count for length, count in runs.items() if length >= k)",
    advice="An experiment with several long runs counts several times. It is one hit at most.",
)
hit(
    "lengths counted",
    new="sum(length >= k for length in runs)",
    advice="An experiment counts once for each long length that it holds. It is one hit at most.",
)
hit(
    "counts for lengths",
    new="any(count >= k for count in runs.values())",
    advice="You compare k with how many runs there are. The lengths are the mapping's keys.",
)
hit(
    "every run",
    new="bool(runs) and min(runs) >= k",
    advice="You ask that every run be long. One long run is enough.",
)
hit(
    "first run only",
    new="next(iter(runs), 0) >= k",
    advice="You look at only one of an experiment's runs. Any of them may be the long one.",
)
hit(
    "maximum of nothing",
    new="max(runs) >= k",
    advice="An experiment with no successes has no runs, so it has no longest run. It is a miss.",
)
hit(
    "last trial ignored",
    new="any(length >= k for length in count_runs(trials[:-1]))",
    advice="Your experiments behave as if they had n - 1 trials. Is the last one looked at?",
)
hit(
    "last run dropped",
    new="'1' * k + '0' in ''.join(str(int(trial)) for trial in trials)",
    advice="A run that lasts to the end of the experiment is missed.",
)
hit(
    "longest length left out",
    new="any(runs[length] for length in range(k, n))",
    advice="A run that fills the whole experiment is missed. Check where your range ends.",
)

draw = partial(TASK.slip, style=loop, old="rng.random(n) < p")
draw(
    "success and failure swapped",
    new="rng.random(n) > p",
    advice="Your trials succeed with probability 1 - p.",
)
draw(
    "fair coin",
    new="rng.integers(2, size=n)",
    advice="Your trials succeed half of the time, whatever p is.",
)
draw(
    "normal draws",
    new="rng.normal(size=n) < p",
    advice="A Gaussian number is not below p with probability p. Draw uniform numbers.",
)
draw(
    "one trial too many",
    new="rng.random(n + 1) < p",
    advice="Your experiments behave as if they had n + 1 trials.",
)
draw(
    "p in whole percent",
    new="rng.integers(100, size=n) < int(100 * p)",
    advice="Your p is rounded, as to a whole percentage. That matters close to 0 or 1.",
)
draw(
    "fixed number of successes",
    new="rng.permutation(n) < round(n * p)",
    advice="Each experiment has the same number of successes. Draw every trial independently.",
)
draw(
    "generator made in the loop",
    new="np.random.default_rng(seed).random(n) < p",
    advice="Every experiment gets the same trials, so the result is 0 or 1. Make the generator "
    "once, before the loop, and draw inside it.",
)

fraction = partial(TASK.slip, style=loop, old="hits / expts")
fraction(
    "percentage",
    new="100 * hits / expts",
    advice="This is a percentage. Return a fraction, from 0 to 1.",
)
fraction("count", new="hits", advice="You return the number of hits. Turn it into a fraction.")
fraction(
    "divides by n",
    new="hits / n",
    advice="You divide by the number of trials. Divide by the number of experiments.",
)
fraction(
    "divides by expts - 1",
    new="hits / (expts - 1)",
    advice="You divide by one less than the number of experiments.",
)
fraction(
    "complement",
    new="1 - hits / expts",
    advice="This is the chance that there is no such run.",
)
fraction(
    "rounded",
    new="round(hits / expts, 3)",
    advice="Your result is not a whole number of hits out of expts. Is it rounded, or do you run "
    "some other number of experiments?",
)
TASK.slip(
    "one experiment short",
    loop,
    "range(expts)",
    "range(1, expts)",
    "You run one experiment fewer than you divide by.",
)
TASK.slip(
    "seed ignored",
    loop,
    "default_rng(seed)",
    "default_rng(1234)",
    "The result does not change with `seed`. Make your generator from that argument.",
)
TASK.slip(
    "no seed",
    loop,
    "default_rng(seed)",
    "default_rng()",
    "Two calls with one seed disagree. Take every draw from a generator made from `seed`.",
)
TASK.slip(
    "other default seed",
    loop,
    "seed=1234",
    "seed=123",
    "Leaving out `seed` should be the same as seed=1234. Keep the given def line.",
)
TASK.slip(
    "return inside the loop",
    loop,
    "    return hits",
    "        return hits",
    "Only the first experiment counts. Is your `return` indented inside the loop?",
)
TASK.slip(
    "hits overwritten",
    loop,
    "hits += any",
    "hits = any",
    "Only the last experiment counts. Add each hit to the total.",
)
TASK.slip(
    "seed of zero dropped",
    loop,
    "default_rng(seed)",
    "default_rng(seed or None)",
    "A seed of 0 is treated as no seed, or as the default. Zero is a seed like any other.",
)
TASK.slip(
    "guard on k",
    loop,
    "    hits = 0\n",
    "    hits = 0\n    if k >= n:\n        return 0\n",
    "You return 0 when k equals n, yet a run can fill the whole experiment.",
)
fraction(
    "floor division",
    new="hits // expts",
    advice="Your fraction is rounded down, to 0 or 1. Look for // where / is meant.",
)
fraction(
    "divides by expts + 1",
    new="hits / (expts + 1)",
    advice="You divide by one more than the number of experiments.",
)
draw(
    "binomial counts as trials",
    new="rng.binomial(n, p, size=n)",
    advice="Each of your trials is a count of successes in n tries. One trial is a single try.",
)
draw(
    "one percent too many",
    new="rng.integers(100, size=n) <= 100 * p",
    advice="Your trials succeed a little too often, even for p = 0. Do you compare whole numbers "
    "with <=?",
)
hit(
    "ends joined",
    new="max(count_runs(np.roll(trials, -trials.argmin())), default=0) >= k",
    advice="A run at the end is joined to one at the start. The trials do not wrap around.",
)
hit(
    "long runs left out",
    new="any(k <= length < k + 15 for length in runs)",
    advice="Runs much longer than k are missed. Every length from k to n counts.",
)
draw(
    "p in tenths",
    new="rng.random(n) < round(p, 1)",
    advice="Your p is rounded. Use it as it is given.",
)
