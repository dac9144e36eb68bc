"""Problem 3b: a kernel's bandwidth, by cross-validation."""

import math
from functools import partial

import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.neighbors import KernelDensity

from mlcourse.authoring.tasks import Case, Generated, Property, Task, literal

SETUP = '''
def two_clumps(N, seed):
    """Return N points from a narrow clump and a wide one."""
    gen = np.random.RandomState(seed)
    return np.where(gen.uniform(size=N) < 0.4, gen.normal(-2, 0.5, N), gen.normal(1.5, 1.1, N))
'''


def case(claim, x, bandwidths, folds, part="scores", **options):
    points = x if isinstance(x, str) else f"np.array({x})"
    code = f"x = {points}\nchoose_bandwidth(x, np.array({bandwidths}), folds={folds})"
    return Case(claim, code, only=[part], **options)


def few_points(rng, size):
    """Return arguments with many ties, in integers or in floats, and any number of folds."""
    x = (1.5 * rng.integers(-1, 3, size)).astype(rng.choice(["int", "float"]))
    return x, rng.choice([0.6, 1.1, 2.5], 2, replace=False), rng.choice([2, size - 1, size])


def own_highest(rng, size):
    """Hold the choice against the answer's own scores, so that a slip in those costs only once."""
    unit = rng.choice([0.01, 1])  # In small units the scores are positive.
    x = unit * np.append(rng.normal(size=5).round(1), rng.choice([0.5, 0.5, 90]))
    bandwidths = unit * rng.choice([0.4, 0.7, 0.9, 1.0, 1.2, 1.5, 3.0], size, replace=False)
    return (
        f"x, bandwidths = {literal(x)}, {literal(bandwidths)}\n"
        "h, scores = choose_bandwidth(x, bandwidths, folds=3)\n"
        "np.isclose(h, bandwidths[np.argmax(scores)])"
    )


# Each winner is clear, so that a small slip in the scores does not cost these points as well.
choice = partial(case, part="h")

TASK = Task(
    "choose_bandwidth",
    setup=SETUP,
    returns=["h", "scores"],
    hints=[
        "Start with one bandwidth and one fold. Which points are being predicted, and which "
        "points carry the bumps?",
        "The remainders of 0, 1, ..., N - 1 on division by folds label the points. The density is "
        "an average over the training points alone, and its logarithm is a log-sum-exp.",
        "For each fold, make a table of the bumps' logarithms, each with its normalisation, with "
        "a row for each held-out point and a column for each training point. Take the log-sum-exp "
        "of each row, and subtract the logarithm of the number of columns. Add these up over all "
        "folds, and divide by N once, at the end.",
    ],
    properties=[
        Property(
            "scores each bandwidth on held-out points",
            [
                case("two points predict each other", [0.3, 1.6], [0.7], 2),
                case("four points in two folds", [2.1, -0.4, 0.9, 1.3], [0.6, 1.9], 2),
                case("leave one out", [1.7, -0.8, 0.2], [2.3, 0.9, 1.4], 3),
                case("60 points in five folds", "two_clumps(60, seed=1)", [0.45, 1.3], 5),
                case("six points", [5.1, 3.8, 4.4, 7.2, 6.5, 2.9], [0.8, 2.6], 3, hidden=True),
                case("36 points", "two_clumps(36, seed=11)", [1.7, 0.55], 4, hidden=True),
            ],
        ),
        Property(
            "handles unequal folds, ties and outliers",
            [
                case("five points in two folds", [0.4, 2.2, -1.1, 1.5, 3.0], [0.9, 1.6], 2),
                case("tied whole numbers", [3, 3, 1, 6, 3, 4, 1], [1, 3], 3),
                case("an outlier", [0.2, -0.5, 0.9, 61.0], [0.4, 1.1], 2),
                case("a scale of a millionth", [2e-6, -1e-6, 4e-6], [1.5e-6], 2),
                case("101 points in seven folds", "two_clumps(101, seed=2)", [0.6], 7),
                case("ties and an outlier", [2, 2, -1, -140, 0, 2, 5], [2, 1], 4, hidden=True),
                Generated(
                    "a few points",
                    few_points,
                    visible=8,
                    hidden=3,
                    sizes=[3, 3, 4, 5, 7, 12, 13],
                    only=["scores"],
                ),
            ],
        ),
        Property(
            "picks the best bandwidth and leaves its arguments unchanged",
            [
                choice("the middle one wins", [2.1, -0.4, 0.9, 1.3], [0.1, 1.3, 40.0], 2),
                choice("bandwidths out of order", "two_clumps(30, seed=3)", [25.0, 0.04, 0.7], 3),
                choice("the narrowest wins", "two_clumps(20, seed=4)", [0.9, 14.0, 60.0], 2),
                choice("the widest wins", [7.5, -3.1, 2.4, 11.8], [0.6, 5.5, 0.9], 4, hidden=True),
                Generated(
                    "h belongs to the highest of your own scores",
                    own_highest,
                    visible=10,
                    hidden=4,
                    sizes=range(1, 7),
                    advice="Your h is not the one with the highest entry of your own scores. "
                    "Compare all the candidates, however close their scores are, and whatever "
                    "their sign.",
                ),
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def fold_by_fold(x, bandwidths, folds):
    label = np.arange(len(x)) % folds
    scores = []
    for h in bandwidths:
        parts = []
        for fold in range(folds):
            test, train = x[label == fold], x[label != fold]
            log_G = -0.5 * ((test[:, None] - train) / h) ** 2 - np.log(h * np.sqrt(2 * np.pi))
            parts.append(logsumexp(log_G, axis=1) - np.log(len(train)))
        scores.append(np.concatenate(parts).mean())
    return bandwidths[np.argmax(scores)], scores


@TASK.style
def with_scikit_learn(x, bandwidths, folds):
    X, totals = x.reshape(-1, 1), np.zeros(len(bandwidths))
    for fold in range(folds):
        train = np.delete(X, slice(fold, None, folds), axis=0)
        totals += [KernelDensity(bandwidth=h).fit(train).score(X[fold::folds]) for h in bandwidths]
    return bandwidths[totals.argmax()], totals / len(x)


@TASK.style
def point_by_point(x, bandwidths, folds):
    def log_density(n, h):
        terms = [-((x[n] - x[j]) ** 2) / (2 * h * h) for j in range(len(x)) if (n - j) % folds]
        top = max(terms)
        mean = sum(math.exp(term - top) for term in terms) / len(terms)
        return top + math.log(mean / math.sqrt(2 * math.pi) / h)

    scores = [sum(log_density(n, h) for n in range(len(x))) / len(x) for h in bandwidths]
    return [max(zip(scores, bandwidths, strict=True))[1], scores]


@TASK.style
def one_weighted_table(x, bandwidths, folds):
    label = np.resize(np.arange(folds), len(x))
    others = np.not_equal.outer(label, label)
    log_G = norm.logpdf(np.subtract.outer(x, x), scale=bandwidths[:, None, None])
    terms = log_G + np.log(1 / others.sum(axis=1))[:, None]
    scores = np.logaddexp.reduce(np.where(others, terms, -np.inf), axis=2).mean(axis=1)
    return float(bandwidths[scores == scores.max()][0]), scores


slip = partial(TASK.slip, style=fold_by_fold)
split = partial(slip, old="x[label == fold], x[label != fold]")
split(
    "nothing held out",
    new="x[label == fold], x",
    advice="Each point helps to predict itself, so the narrowest kernel always wins. Leave its "
    "fold out of the estimate.",
)
split(
    "training and test swapped",
    new="x[label != fold], x[label == fold]",
    advice="You build the estimate from one fold and score the rest. It is the other way round.",
)
split(
    "scored on the training points",
    new="x[label != fold], x[label != fold]",
    advice="You score the points that built the estimate. Score those that were held out.",
)
split(
    "held out by value",
    new="x[label == fold], x[~np.isin(x, x[label == fold])]",
    advice="You drop training points that equal a held-out one. Split by position, not by value.",
)
labels = partial(slip, old="np.arange(len(x)) % folds")
labels(
    "folds in blocks",
    new="np.sort(np.arange(len(x)) % folds)",
    advice="Your folds are blocks of neighbours, as KFold makes them. Here point n belongs to "
    "fold n % folds.",
)
labels(
    "always leave one out",
    new="np.arange(folds := len(x))",
    advice="You leave out one point at a time, whatever folds is. Leave out its whole fold.",
)
labels(
    "points sorted",
    new="np.argsort(np.argsort(x, kind='stable')) % folds",
    advice="You sort the points before you deal them into folds. Keep their order.",
)
slip(
    "divided by all the points",
    old="np.log(len(train))",
    new="np.log(len(x))",
    advice="You divide the sum of bumps by N. Divide by the number of training points.",
)
slip(
    "bumps not averaged",
    old=" - np.log(len(train))",
    new="",
    advice="You add up the bumps, but do not divide by their number.",
)
slip(
    "bandwidth missing from the normalisation",
    old="np.log(h * np.sqrt",
    new="np.log(np.sqrt",
    advice="Your bumps lack their factor 1/h, so a wider one always seems better.",
)
slip(
    "two pi left out",
    old="np.log(h * np.sqrt(2 * np.pi))",
    new="np.log(h)",
    advice="Your bumps lack the square root of 2 pi in their normalisation.",
)
slip("half left out", old="-0.5 * ", new="-", advice="The exponent of your bumps lacks its 1/2.")
slip(
    "direct sum",
    old="logsumexp(log_G, axis=1)",
    new="np.log(np.exp(log_G).sum(axis=1))",
    advice="At an outlier every bump underflows, and you take the logarithm of 0. Use log-sum-exp.",
)
average = partial(slip, old="np.concatenate(parts).mean()")
average(
    "total for the mean",
    new="np.concatenate(parts).sum()",
    advice="Your scores are sums over the points. Divide by N.",
)
average(
    "mean of the folds' means",
    new="np.mean([part.mean() for part in parts])",
    advice="You give each fold the same weight, though their sizes differ. Average over points.",
)
average(
    "mean of the folds' totals",
    new="np.mean([part.sum() for part in parts])",
    advice="You divide by the number of folds, as GridSearchCV does. Divide by N.",
)
average(
    "last fold only",
    new="parts[-1].mean()",
    advice="Only your last fold counts. Does each fold overwrite the one before?",
)
average(
    "mean density",
    new="np.log(np.exp(np.concatenate(parts)).mean())",
    advice="You average the densities and then take the logarithm. Take the logarithms first.",
)
pick = partial(slip, old="bandwidths[np.argmax(scores)]")
pick(
    "lowest score",
    new="bandwidths[np.argmin(scores)]",
    advice="You pick the lowest score. Unlike the BIC, this one is best when it is highest.",
)
pick(
    "position returned",
    new="np.argmax(scores)",
    advice="You return the position of the best bandwidth. Return the bandwidth itself.",
)
