"""Problem 4: a mixture's parameters from its responsibilities."""

from functools import partial

import numpy as np

from mlcourse.authoring.tasks import Case, Generated, Property, Task

SETUP = '''
def shared_points(N, K, D, seed, scale=1.0):
    """Return N correlated points in D dimensions, and their uneven shares in K components."""
    gen = np.random.RandomState(seed)
    X = gen.normal(size=(N, D)) @ gen.uniform(-1, 1, size=(D, D)) + gen.uniform(-3, 3, size=D)
    p = gen.uniform(0.1, 1, size=(K, N)) ** 3
    return scale * X, p / p.sum(axis=0)

def thousand_points():
    """Return 1,000 points in five dimensions, and their shares in four components."""
    gen = np.random.RandomState(123)
    X, p = gen.normal(size=(1000, 5)), gen.uniform(size=(4, 1000))
    return X, p / p.sum(axis=0)
'''

# (N, K, D), with each pair of them equal, since then the shapes cannot tell two axes apart.
SIZES = [(2, 1, 1), (1, 2, 1), (2, 2, 1), (3, 2, 1), (2, 1, 2), (5, 2, 1), (3, 3, 1), (3, 2, 2)]


def call(X, p):
    return f"X = np.array({X})\np = np.array({p})\nM_step(X, p)"


def written(claim, X, p, **options):
    return Case(claim, call(X, p), **options)


def few_points(rng, size):
    """Return a call with repeated points and shares of 0 and 1, but no empty component."""
    N, K, D = SIZES[size]
    X = (1.5 * rng.integers(-1, 3, (N, D))).astype(rng.choice(["int", "float"]))
    while True:
        parts = rng.choice([1, 5, 5])
        p = rng.multinomial(parts, np.full(K, 1 / K), N).T / parts
        if p.any(axis=1).all():
            return call(X.tolist(), p.tolist())


def generated(claim, only, visible, hidden):
    sizes = range(len(SIZES))
    return Generated(claim, few_points, visible=visible, hidden=hidden, sizes=sizes, only=only)


def drawn(claim, N, K, D, seed, scale=10, **options):
    code = f"M_step(*shared_points(N={N}, K={K}, D={D}, seed={seed}, scale={scale}))"
    return Case(claim, code, **options)


def ordinary(part):
    """Return the same inputs for each result, so that a slip in one spares the others' points."""
    # The points are spread widely, so that a small number added to C costs only the last property.
    by_hand, by_seed = partial(written, only=[part]), partial(drawn, only=[part])
    return [
        by_hand(
            "three points on a line", [[0.5], [4.0], [9.1]], [[0.9, 0.6, 0.2], [0.1, 0.4, 0.8]]
        ),
        by_seed("five points in a plane", 5, 3, 2, 1),
        by_seed(
            "as many points as components and dimensions",
            3,
            3,
            3,
            2,
            advice="Here N, K and D are equal, so the shapes cannot tell the axes apart. p always "
            "has a row for each component, and X a row for each point.",
        ),
        by_seed("one component", 4, 1, 2, 3),
        by_seed("two of everything", 2, 2, 2, 11, scale=100, hidden=True),
        by_seed("53 points in space", 53, 2, 3, 12, hidden=True),
    ]


def equal_shares(only):
    code = "M_step(np.linspace(-1, 1, 5)[:, None], np.full((4, 5), 0.25))"
    return Case("five points shared equally", code, only=only)


def light(only):
    return written(
        "a component with very little weight",
        [[1.3], [-0.6], [2.9]],
        [[0.9995, 0.99999, 0.9997], [0.0005, 0.00001, 0.0003]],
        only=only,
        advice="A component may hold far less than one point. Is its total given a floor, or are "
        "small shares dropped?",
    )


SHAPES = ["mu", "C"]
SPECIAL = [
    drawn("four points close together", 4, 2, 2, 7, scale=0.3, only=SHAPES),
    light(SHAPES),
    equal_shares(SHAPES),
    Case("1,000 points in five dimensions", "M_step(*thousand_points())", only=SHAPES),
    written(
        "whole numbers, each in just one component",
        [[1, 4], [2, -1], [6, 3], [7, 7], [3, 2]],
        [[1.0, 1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0, 0.0]],
        only=SHAPES,
    ),
    drawn(
        "a single point",
        1,
        2,
        1,
        4,
        scale=1,
        only=SHAPES,
        advice="A single point is its own mean, and its covariance is 0. Is there a floor on the "
        "variances?",
    ),
    drawn("more components than points", 3, 6, 1, 5, only=SHAPES),
    drawn(
        "widths of a millionth",
        6,
        2,
        2,
        6,
        scale=1e-6,
        only=SHAPES,
        atol=0,
        advice="Only tiny widths go wrong. Is there a floor on the variances, or a small number "
        "added?",
    ),
    written(
        "a light component",
        [[-2.2], [0.7], [1.6], [5.3]],
        [[0.0002, 0.0004, 0.0001, 0.0006], [0.9998, 0.9996, 0.9999, 0.9994]],
        only=SHAPES,
        hidden=True,
    ),
    generated("a few simple points", SHAPES, 9, 3),
    drawn("one small component", 7, 1, 2, 13, scale=1e-5, only=SHAPES, atol=0, hidden=True),
]

TASK = Task(
    "M_step",
    setup=SETUP,
    returns=["w", "mu", "C"],
    hints=[
        "Take one component at a time. Its row of p says how much each point counts.",
        "The means and the covariances are weighted averages: both are divided by the sum of that "
        "row, not by N. Each mean has D entries, and each covariance has shape (D, D). np.outer "
        "makes such a matrix from two 1-D arrays, where @ would give one number.",
        "For each k, add up the row p[k]. That total divided by N is the weight. For the mean, "
        "add up p[k, n] times X[n] over the points, and divide by the total. For the covariance, "
        "do the same with the outer product of the offset X[n] - mu[k] with itself, in place of "
        "X[n].",
    ],
    properties=[
        Property(
            "finds the weights",
            [
                *ordinary("w"),
                equal_shares(["w"]),
                light(["w"]),
                drawn("150 points", 150, 4, 1, 8, only=["w"]),
                generated("a few simple shares", ["w"], 6, 2),
            ],
        ),
        Property("finds the means", ordinary("mu")),
        Property("finds the covariances", ordinary("C")),
        Property(
            "handles special sizes and scales, and changes no argument",
            SPECIAL,
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def by_component(X, p):
    (N, D), K = X.shape, len(p)
    totals = p.sum(axis=1)
    w = totals / N
    mu = p @ X / totals[:, None]
    C = np.zeros((K, D, D))
    for k in range(K):
        d = X - mu[k]
        C[k] = (p[k] * d.T) @ d / totals[k]
    return w, mu, C


@TASK.style
def loops(X, p):
    w, mu, C = [], [], []
    for row in p:
        total = sum(row)
        mean = sum(share * x for share, x in zip(row, X, strict=True)) / total
        spread = sum(row[n] * np.outer(X[n] - mean, X[n] - mean) for n in range(len(X)))
        w.append(total / len(X))
        mu.append(mean)
        C.append(spread / total)
    return [w, mu, C]


@TASK.style
def library_averages(X, p):
    mu = np.array([np.average(X, axis=0, weights=row) for row in p])
    C = np.array([np.atleast_2d(np.cov(X.T, aweights=row, ddof=0)) for row in p])
    return p.mean(axis=1), mu, C


@TASK.style
def second_moments(X, p):
    totals = p.sum(axis=1) + 10 * np.finfo(float).eps  # As scikit-learn guards against 0/0.
    mu = np.einsum("kn,ni,k->ki", p, X, 1 / totals)
    squares = np.einsum("kn,ni,nj,k->kij", p, X, X, 1 / totals)
    return totals / totals.sum(), mu, squares - mu[:, :, None] * mu[:, None, :]


weight = partial(TASK.slip, style=by_component, old="w = totals / N")
weight(
    "weights not divided",
    new="w = totals",
    advice="Your weights sum to N. They should sum to 1.",
)
weight(
    "weights divided by K",
    new="w = totals / K",
    advice="You divide the weights by the number of components. Divide by the number of points.",
)
weight(
    "equal weights",
    new="w = np.full(K, 1 / K)",
    advice="Your weights are all equal. Each is its component's share of the points.",
)
weight(
    "weights summed over components",
    new="w = p.sum(axis=0) / N",
    advice="You have a weight for each point. Sum p over the points, its other axis.",
)
weight(
    "weights from hard assignments",
    new="w = np.bincount(p.argmax(axis=0), minlength=K) / N",
    advice="You give each point wholly to its likeliest component. Add up the shares.",
)
weight(
    "weights in a column",
    new="w = totals[:, None] / N",
    advice="Your weights form a column. Their shape should be (K,).",
)

mean = partial(TASK.slip, style=by_component, old="p @ X / totals[:, None]")
mean(
    "means divided by N",
    new="p @ X / N",
    advice="You divide the means by N. A weighted mean is divided by the sum of its weights.",
)
mean(
    "means divided by w",
    new="p @ X / w[:, None]",
    advice="Your means are N times too large. Divide by the sum of the row of p, not by w.",
)
mean("means not divided", new="p @ X", advice="Your means are weighted sums, not yet averages.")
mean(
    "means not weighted",
    new="np.tile(X.mean(axis=0), (K, 1))",
    advice="Every component has the mean of all the data. Weight the points by p.",
)
mean(
    "means divided along the wrong axis",
    new="p @ X / totals",
    advice="Your totals, one for each component, are lined up with the axis of the dimensions. "
    "Make them a column before you divide.",
)

centre = partial(TASK.slip, style=by_component, old="X - mu[k]")
centre(
    "not centred",
    new="X",
    advice="Your covariances are taken about the origin. Subtract each component's mean first.",
)
centre(
    "centred on the data",
    new="X - X.mean(axis=0)",
    advice="Your covariances are taken about the mean of all the data. Use each component's own.",
)
centre(
    "centred on the first mean",
    new="X - mu[0]",
    advice="Every covariance is taken about the first mean. Use each component's own.",
)

spread = partial(TASK.slip, style=by_component, old="(p[k] * d.T) @ d / totals[k]")
spread(
    "scatter summed without weights",
    new="d.T @ d / totals[k]",
    advice="Every point counts in full in your covariance. Weight each one by its p.",
)
spread(
    "covariances divided by N",
    new="(p[k] * d.T) @ d / N",
    advice="You divide the covariances by N. Divide by the sum of the component's row of p.",
)
spread(
    "covariances divided by w",
    new="(p[k] * d.T) @ d / w[k]",
    advice="Your covariances are N times too large. Divide by the sum of the row of p, not by w.",
)
spread(
    "covariances not divided",
    new="(p[k] * d.T) @ d",
    advice="Your covariances are weighted sums, not yet averages.",
)
spread(
    "one subtracted",
    new="(p[k] * d.T) @ d / (totals[k] - 1)",
    advice="You subtract 1 in the denominator, as for a sample variance. Divide by the total.",
)
spread(
    "np.cov's correction",
    new="np.cov(X.T, aweights=p[k])",
    advice="Your covariances have a correction for bias, np.cov's default. Here there is none.",
)
spread(
    "covariances not weighted",
    new="d.T @ d / N",
    advice="Every point counts equally in your covariances. Weight them by p.",
)
spread(
    "weighted twice",
    new="(p[k] * d.T) @ (p[k] * d.T).T / totals[k]",
    advice="Both factors of your outer product carry p, so it enters squared. Use it once.",
)
spread(
    "inner product",
    new="p[k] @ np.sum(d * d, axis=1) / totals[k]",
    advice="All entries of each covariance are equal: you have an inner product, one number. For "
    "a 1-D array, .T changes nothing.",
)
spread(
    "squared entry by entry",
    new="p[k] @ (d * d) / totals[k]",
    advice="Each row of your covariance repeats the variances: * works entry by entry. You need "
    "the outer product.",
)
spread(
    "variances only",
    new="np.diag(p[k] @ d**2) / totals[k]",
    advice="Your covariances are diagonal. The outer product fills the other entries too.",
)
spread(
    "first row of p for all",
    new="(p[0] * d.T) @ d / totals[0]",
    advice="Every covariance is weighted by the first row of p. Each component has its own row.",
)
spread(
    "first total for all",
    new="(p[k] * d.T) @ d / totals[0]",
    advice="Every covariance is divided by the first component's total. Each has its own.",
)
spread(
    "last total for all",
    new="(p[k] * d.T) @ d / totals[-1]",
    advice="Every covariance is divided by the last component's total. Is it left over from an "
    "earlier loop?",
)
spread(
    "sum never reset",
    new="((p[k] * d.T) @ d + C[k - 1] * totals[k - 1]) / totals[k]",
    advice="Each covariance includes the sums of those before it. Start from zero for each k.",
)
spread(
    "first covariance for all",
    new="C[0] if k else (p[k] * d.T) @ d / totals[k]",
    advice="Every component has the first one's covariance.",
)
spread(
    "regularised",
    new="(p[k] * d.T) @ d / totals[k] + 1e-6 * np.eye(D)",
    advice="A small number is added to your variances. Libraries do that, but this formula does "
    "not.",
)
TASK.slip(
    "array of integers",
    by_component,
    "np.zeros((K, D, D))",
    "np.zeros((K, D, D), dtype=X.dtype)",
    "When X holds whole numbers, your covariances lose their fractions. Store them as floats.",
)
TASK.slip(
    "overwrites p",
    by_component,
    "return w, mu, C",
    "p /= totals[:, None]\n    return w, mu, C",
    "The caller's p is overwritten by /=. Put the normalised rows in a new array.",
)
TASK.slip(
    "return inside the loop",
    by_component,
    "    return w, mu, C",
    "        return w, mu, C",
    "Only the first covariance is filled in. Is your `return` indented inside the loop?",
)
TASK.slip(
    "return inside the loop of lists",
    loops,
    "    return [w, mu, C]",
    "        return [w, mu, C]",
    "Only the first component is returned. Is your `return` indented inside the loop?",
)
weight(
    "floor division",
    new="w = totals // N",
    advice="Your weights are rounded down. Look for // where / is meant.",
)
centre(
    "means subtracted in turn",
    new="X - mu[: k + 1].sum(axis=0)",
    advice="Each mean is subtracted on top of the earlier ones, as by -=. Start from X for each k.",
)
TASK.slip(
    "floor on the totals",
    by_component,
    "w = totals / N",
    "w = totals / N\n    totals = np.maximum(totals, 1)",
    "A component's total is raised to at least 1. It may be less: divide by it as it is.",
)
