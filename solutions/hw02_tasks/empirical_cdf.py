"""Problem 2: the table of a sample's CDF."""

from functools import partial

import numpy as np
from scipy.stats import rankdata

from mlcourse.authoring.tasks import Case, Generated, Picture, Property, Task

SETUP = '''
import scipy.stats

def samples(N, seed):
    """Return N samples between -3.5 and 8.5."""
    return np.random.RandomState(seed).uniform(-3.5, 8.5, size=N)
'''


def ordinary(column):
    case = partial(Case, only=[column])
    some = (
        "x_cdf, y_cdf = empirical_cdf(samples({0}), -4.25, 9.5)\n"
        "np.asarray(x_cdf)[::{1}], np.asarray(y_cdf)[::{1}]"
    ).format
    return [
        case("three samples", "empirical_cdf(np.array([2.7, 0.4, 1.9]), -0.5, 4.25)"),
        case(
            "six samples, some negative",
            "empirical_cdf(np.array([-1.3, 5.2, -6.8, 0.9, -0.2, 3.3]), -7.5, 6.1)",
        ),
        case(
            "four draws from a beta distribution",
            "x = scipy.stats.beta(0.9, 1.5).rvs(4, random_state=np.random.RandomState(123))\n"
            "empirical_cdf(x, 0.0, 1.0)",
        ),
        case(
            "some rows of the table for 2,503 samples",
            some("2503, seed=1", 313),
            advice="Small tables are right, and this large one is not. Is there a limit on N, or a "
            "step that is rounded?",
        ),
        case("seven samples", "empirical_cdf(samples(7, seed=7), -5.5, 8.75)", hidden=True),
        case("some rows for 1,709 samples", some("1709, seed=8", 342), hidden=True),
    ]


def sizes(Ns, hidden=False):
    """Return a case on sizes at which a step of 1 / (N + 1) rounds to one entry more or fewer."""
    return Case(
        "y_cdf has N + 2 entries, whatever N is",
        f"[len(empirical_cdf(np.linspace(1, 2, N), 0.0, 3.0)[1]) - N for N in {Ns}]",
        advice="For some N the length is wrong. Fix the number of entries, not the step.",
        hidden=hidden,
    )


def few_samples(rng, size):
    """Return a call with ties and samples on the limits. Whole numbers are integers."""
    x = rng.choice(rng.integers(-2, 3, 3), size) / rng.choice([1, 2])
    xlo, xhi = x.min() - rng.choice([0, 0, 0.5]), x.max() + rng.choice([0, 0, 0.5])
    xhi += xlo == xhi
    listed = ", ".join(f"{sample:g}" for sample in x)
    samples = rng.choice([f"[{listed}]", f"np.array([{listed}])"])
    return f"empirical_cdf({samples}, {xlo:g}, {xhi:g})"


TASK = Task(
    "empirical_cdf",
    setup=SETUP,
    returns=["x_cdf", "y_cdf"],
    hints=[
        "Work out the table for three samples on paper. How many rows has it, and how many steps?",
        "N samples cut the range into N + 1 gaps, and each gap gets the same probability. So "
        "y_cdf depends on how many samples there are, and not on their values.",
        "For x_cdf, join xlo, a sorted copy of x, and xhi. np.sort returns such a copy. "
        "np.concatenate joins arrays: give it one list of the pieces, with each single number in "
        "brackets of its own, as in np.concatenate([[0.5], middle, [9.5]]). For y_cdf, "
        "np.linspace gives equally spaced numbers from 0 to 1: take as many as x_cdf has entries.",
    ],
    picture=Picture(
        "The table for four samples between -0.5 and 4.25",
        "empirical_cdf(np.array([2.7, 0.4, 1.9, 3.1]), -0.5, 4.25)",
        xlabel="x_cdf",
        ylabel="y_cdf",
    ),
    properties=[
        Property("lists the limits and the samples in order", ordinary("x_cdf")),
        Property("climbs from 0 to 1 in equal steps", ordinary("y_cdf")),
        Property(
            "handles ties, lists and any size, and leaves x unchanged",
            [
                Case("two samples", "empirical_cdf(np.array([1.7, -0.6]), -1.25, 2.5)"),
                Case("one sample", "empirical_cdf(np.array([0.3]), -1.0, 2.0)"),
                Case("a sorted list", "empirical_cdf([1, 2, 3, 4], 0, 5)"),
                Case("an unsorted list", "empirical_cdf([4, 2, 1, 3], 0, 5)"),
                Case("an unsorted array", "empirical_cdf(np.array([0.8, 0.1, 0.6]), 0, 1)"),
                Case("tied samples", "empirical_cdf(np.array([2.5, 1.1, 2.5, 2.5, 0.7]), 0.2, 3)"),
                Case("samples on both limits", "empirical_cdf(np.array([3.5, -1, 2]), -1.0, 3.5)"),
                Case(
                    "whole numbers as samples, but not as limits",
                    "empirical_cdf(np.array([10, -2, 9]), -2.5, 10.75)",
                ),
                Case("negative limits", "empirical_cdf([-3.2, -8.1], -9.5, -1.5)"),
                Case(
                    "an upper limit of zero",
                    "empirical_cdf([-0.3, -0.9], -2, 0)",
                    advice="A limit of 0 is a limit like any other. Does `or` or `if` take it "
                    "for a missing one?",
                ),
                Case(
                    "tiny samples",
                    "empirical_cdf(np.array([3.1e-15, 1.2e-15]), 0.0, 5e-15)",
                    atol=0,
                    advice="Only tiny samples go wrong. Look for rounding, or a tolerance that "
                    "merges them.",
                ),
                sizes([2, 5, 48]),
                Generated("a few samples", few_samples, visible=12, hidden=5, sizes=range(1, 7)),
                Case(
                    "a list of tiny samples",
                    "empirical_cdf([6e-13, -2e-13, 1e-13], -3e-13, 7e-13)",
                    atol=0,
                    hidden=True,
                ),
                sizes([71, 72, 97], hidden=True),
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def concatenate(x, xlo, xhi):
    N = len(x)
    x_cdf = np.concatenate([[xlo], np.sort(x), [xhi]])
    y_cdf = np.arange(N + 2) / (N + 1)
    return x_cdf, y_cdf


@TASK.style
def plain_lists(x, xlo, xhi):
    return [xlo, *sorted(x), xhi], [i / (len(x) + 1) for i in range(len(x) + 2)]


@TASK.style
def one_block(x, xlo, xhi):
    x = np.asarray(x)
    assert np.all((x >= xlo) & (x <= xhi))
    return np.vstack([np.sort(np.append(x, [xlo, xhi])), np.linspace(0, 1, x.size + 2)])


@TASK.style
def placed_by_rank(x, xlo, xhi):
    x_cdf, y_cdf = np.full(len(x) + 2, float(xlo)), np.zeros(len(x) + 2)
    x_cdf[rankdata(x, method="ordinal").astype(int)] = x
    x_cdf[-1] = xhi
    for i in range(1, len(y_cdf)):
        y_cdf[i] = y_cdf[i - 1] + 1 / (len(x) + 1)
    return [x_cdf, y_cdf]


order = partial(TASK.slip, style=concatenate, old="np.sort(x)")
order("not sorted", new="x", advice="The samples are still in their given order. Sort them.")
order(
    "descending",
    new="np.sort(x)[::-1]",
    advice="Your samples run from largest to smallest. A CDF's table runs upwards.",
)
order(
    "argsort",
    new="np.argsort(x)",
    advice="These are the indices that would sort the samples, not the sorted samples.",
)
order(
    "sorted by size",
    new="sorted(x, key=abs)",
    advice="You sort by absolute value. The most negative sample comes first.",
)
order(
    "samples rounded",
    new="np.sort(x).round(3)",
    advice="The samples in your table are rounded. Return them in full.",
)

xs = partial(TASK.slip, style=concatenate, old="np.concatenate([[xlo], np.sort(x), [xhi]])")
xs(
    "limits from the samples",
    new="np.concatenate([[min(x)], np.sort(x), [max(x)]])",
    advice="Your table starts and ends at the extreme samples. Use xlo and xhi.",
)
xs(
    "starts at zero",
    new="np.concatenate([[0], np.sort(x), [xhi]])",
    advice="Your x_cdf starts at 0 whatever xlo is.",
)
xs(
    "unit interval",
    new="np.concatenate([[0], np.sort(x), [1]])",
    advice="Your x_cdf runs from 0 to 1 whatever xlo and xhi are.",
)
xs(
    "equally spaced x",
    new="np.linspace(xlo, xhi, N + 2)",
    advice="Your x_cdf is equally spaced. It should hold the samples; only y_cdf has equal steps.",
)
xs(
    "limits added to the samples",
    new="[xlo] + np.sort(x) + [xhi]",
    advice="With an array, + adds to every entry and does not join. Use a function that joins.",
)
xs(
    "limits cut to integers",
    new="np.insert(np.sort(x), [0, N], [xlo, xhi])",
    advice="The limits lose their fractions when stored among whole numbers. Convert to floats.",
)
xs(
    "samples cut to integers",
    new="np.concatenate([[xlo], np.sort(x), [xhi]]).astype(type(xlo))",
    advice="When xlo is a whole number, your samples lose their fractions. Store them as floats.",
)

ys = partial(TASK.slip, style=concatenate, old="np.arange(N + 2) / (N + 1)")
ys(
    "divides by N",
    new="np.arange(N + 2) / N",
    advice="Your y_cdf climbs past 1. The N samples make N + 1 gaps, not N.",
)
ys(
    "divides by N + 2",
    new="np.arange(N + 2) / (N + 2)",
    advice="Your y_cdf stops short of 1. Between N + 2 rows there are N + 1 steps.",
)
ys(
    "starts above zero",
    new="np.arange(1, N + 3) / (N + 2)",
    advice="Your y_cdf starts above 0. Nothing lies below xlo, so the first row has y = 0.",
)
ys(
    "steps of 1 over N",
    new="np.r_[0, np.arange(1, N + 1) / N, 1]",
    advice="Your steps are 1/N, so you reach 1 at the last sample. Leave a step for the last gap.",
)
ys(
    "steps of 1 over N from zero",
    new="np.r_[0, np.arange(N) / N, 1]",
    advice="Your y_cdf is still 0 at the first sample. All N + 1 steps should be equal.",
)
ys(
    "samples span 0 to 1",
    new="np.r_[0, np.linspace(0, 1, N), 1]",
    advice="Your samples span 0 to 1 by themselves. The two outer gaps need a step each too.",
)
ys(
    "midpoints",
    new="np.r_[0, (np.arange(N) + 0.5) / N, 1]",
    advice="Your first and last steps are half as tall as the rest. All N + 1 should be equal.",
)
ys("counts", new="np.arange(N + 2)", advice="Your y_cdf counts rows. Scale it to end at 1.")
ys(
    "y follows x",
    new="(x_cdf - xlo) / (xhi - xlo)",
    advice="Your y_cdf is x_cdf rescaled, the CDF of a uniform. It should rise in equal steps.",
)
ys(
    "y spans the limits",
    new="np.linspace(xlo, xhi, N + 2)",
    advice="Your y_cdf runs from xlo to xhi. It is a probability, so it runs from 0 to 1.",
)
ys(
    "ties share a height",
    new="np.r_[0, np.searchsorted(np.sort(x), np.sort(x), 'right') / (N + 1), 1]",
    advice="Tied samples share one height in your table. Here each takes a step of its own.",
)
ys(
    "fractional arange",
    new="np.arange(0, 1 + 1 / (N + 1), 1 / (N + 1))",
    advice="For some N you have an entry too many, as when rounding fools np.arange with a "
    "fractional step. Fix the number of entries, not the step.",
)
ys(
    "floor division",
    new="np.arange(N + 2) // (N + 1)",
    advice="Your y_cdf is rounded down to 0 until the end. Look for // where / is meant.",
)
ys(
    "brackets missing",
    new="np.arange(N + 2) / N + 1",
    advice="You divide by N and then add 1. Put N + 1 in brackets.",
)
ys(
    "always six rows",
    new="np.linspace(0, 1, 6)",
    advice="Your y_cdf has six entries, whatever N is. It needs N + 2.",
)
order(
    "sorted as text",
    new="sorted(x, key=str)",
    advice="The samples are sorted as text, in which 10 comes before 9. Sort the numbers.",
)


@TASK.mistake("Tied samples are merged. Keep all N, so that the table has N + 2 rows.")
def drops_ties(x, xlo, xhi):
    x_cdf = np.r_[xlo, np.unique(x).astype(float), xhi]
    return x_cdf, np.linspace(0, 1, len(x_cdf))


@TASK.mistake("Samples that equal a limit are lost. Keep all N, so that there are N + 2 rows.")
def drops_samples_on_a_limit(x, xlo, xhi):
    x_cdf = [xlo, *sorted(value for value in x if xlo < value < xhi), xhi]
    return x_cdf, np.linspace(0, 1, len(x_cdf))


@TASK.mistake("The rows for xlo and xhi are missing. The table has N + 2 rows.")
def no_limits(x, xlo, xhi):
    return np.sort(x), np.arange(1, len(x) + 1) / (len(x) + 1)


@TASK.mistake("The method x.sort() reorders the caller's samples. Sort a copy.")
def sorts_in_place(x, xlo, xhi):
    x.sort()
    return [xlo, *x, xhi], np.linspace(0, 1, len(x) + 2)
