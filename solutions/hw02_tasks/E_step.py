"""Problem 4: the responsibilities of a mixture's components."""

from functools import partial

import numpy as np
from hw02 import Gaussian_pdf
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from mlcourse.authoring.tasks import Case, Generated, Picture, Property, Task, literal

SETUP = '''
def mixture(N, K, D, seed, scale=1.0):
    """Return N points and K unequal, correlated components in D dimensions: X, w, mu, C."""
    gen = np.random.RandomState(seed)
    w, mixing = gen.uniform(0.2, 1, size=K), gen.uniform(-1, 1, size=(K, D, D))
    C = mixing @ mixing.transpose(0, 2, 1) + 0.5 * np.eye(D)
    X, mu = gen.normal(size=(N, D)), gen.normal(size=(K, D))
    return scale * X, w / w.sum(), scale * mu, scale**2 * C

def unit_covariances(K, D):
    return np.array([np.eye(D)] * K)

def upright(p, K):
    """Return p as an array with K rows, transposed if need be."""
    p = np.asarray(p)
    return p if len(p) == K else p.T

def four_blocks():
    """Return 1,000 points in five dimensions, and a component for each quarter of them."""
    gen = np.random.RandomState(123)
    X, w = gen.normal(size=(1000, 5)), gen.uniform(size=4)
    blocks = np.split(X, 4)
    return X, w / w.sum(), np.mean(blocks, axis=1), np.array([np.cov(b.T) for b in blocks])
'''

# (N, K, D), with each pair of them equal, since then the shapes cannot tell two axes apart.
SHAPES = [(2, 1, 1), (1, 2, 1), (2, 2, 1), (2, 3, 1), (1, 2, 2), (2, 3, 2), (1, 4, 1), (2, 2, 3)]


def call(X, w, mu, C):
    return f"X, w = np.array({X}), np.array({w})\nmu = np.array({mu})\nC = {C}\nE_step(X, w, mu, C)"


def written(claim, X, w, mu, C, **options):
    return Case(claim, call(X, w, mu, C), **options)


def small_mixture(rng, size):
    """Return a call whose components often share a weight, a mean or a covariance."""
    N, K, D = SHAPES[size]
    X, mu = (
        (1.5 * rng.integers(-1, 3, (rows, D))).astype(rng.choice(["int", "float"]))
        for rows in (N, K)
    )
    C = rng.choice([np.eye(D), np.eye(D) + 0.5], K)
    return call(X.tolist(), rng.choice([0.5, 2.0], K).tolist(), mu.tolist(), literal(C))


def drawn(claim, N, K, D, seed, extra="", **options):
    return Case(claim, f"E_step(*mixture(N={N}, K={K}, D={D}, seed={seed}{extra}))", **options)


def lenient(claim, inputs, K, columns="", **options):
    """Return a case that forgives a transposed or rounded result, which the others charge for."""
    return Case(claim, f"upright(E_step(*{inputs}), K={K}){columns}", atol=6e-4, **options)


TASK = Task(
    "E_step",
    setup=SETUP,
    builds_on=["Gaussian_pdf"],
    hints=[
        "This is Bayes' rule for each point: w is the prior and the Gaussian is the likelihood.",
        "Work out all the numerators first, in an array with a row for each component and a "
        "column for each point. The denominators are then sums of numbers you already have.",
        "Gaussian_pdf takes one point at a time, so loop over k and over n. Fill entry [k, n] "
        "with the weight of component k times its density at the point X[n]. Then divide each "
        "column by its own total, which is a sum over the components.",
    ],
    picture=Picture(
        "A narrow component at -1 beside a wide one at 2",
        "X, w = np.linspace(-3, 3, 31)[:, None], np.array([0.3, 0.7])\n"
        "mu, C = np.array([[-1.0], [2.0]]), np.array([[[0.4]], [[2.5]]])\n"
        "X[:, 0], np.asarray(E_step(X, w, mu, C))[0]",
        xlabel="x",
        ylabel="share of the narrow one",
    ),
    properties=[
        # These components are wide, so that a small number added to C costs only the last property.
        Property(
            "shares each point among components that differ only in position",
            [
                written(
                    "three points and two components on a line",
                    [[-1.2], [2.7], [6.3]],
                    [0.5, 0.5],
                    [[0.6], [4.5]],
                    "9 * unit_covariances(2, 1)",
                ),
                Case(
                    "five points and four components on a line",
                    "X, mu = np.linspace(-1, 1, 5)[:, None], np.arange(-2, 2)[:, None]\n"
                    "E_step(X, np.full(4, 0.25), mu, unit_covariances(4, 1))",
                    atol=6e-4,
                ),
                Case(
                    "four points and three components in a plane",
                    "X, _, mu, _ = mixture(N=4, K=3, D=2, seed=1, scale=4)\n"
                    "E_step(X, np.full(3, 1 / 3), mu, 16 * unit_covariances(3, 2))",
                ),
                Case(
                    "five points and two components in space",
                    "X, _, mu, _ = mixture(N=5, K=2, D=3, seed=21, scale=5)\n"
                    "E_step(X, np.full(2, 0.5), mu, 25 * unit_covariances(2, 3))",
                    hidden=True,
                ),
            ],
        ),
        Property(
            "takes each component's weight and covariance into account",
            [
                lenient("unequal weights and widths on a line", "mixture(3, 2, 1, seed=10)", 2),
                lenient("correlated components in a plane", "mixture(4, 3, 2, seed=2)", 3),
                lenient(
                    "more components than points",
                    "mixture(2, 7, 4, seed=4)",
                    7,
                    advice="Fewer components are right, and seven are not. Is K limited, or "
                    "taken from the wrong axis?",
                ),
                lenient("some of 1,000 points", "four_blocks()", 4, "[:, [0, 1, 2, 3, 4, 999]]"),
                lenient("the last of 131 points", "mixture(131, 2, 1, seed=9)", 2, "[:, -1]"),
                lenient("five components in 6-D", "mixture(3, 5, 6, seed=23)", 5, hidden=True),
                lenient("eleven points", "mixture(11, 2, 3, seed=24)", 2, hidden=True),
            ],
        ),
        Property(
            "handles special sizes and scales, and changes no argument",
            [
                drawn("as many points as components and dimensions", 3, 3, 3, 3),
                written(
                    "one point and twin components",
                    [[0.0, 0.0, 0.0]],
                    [1.0, 1.0],
                    [[0.0, 0.0, 0.0], [0.0, 0.0, 0.0]],
                    "unit_covariances(2, 3)",
                ),
                written(
                    "whole numbers",
                    [[0, 0, 0], [1, 0, 0]],
                    [1.0, 1.0],
                    [[0, 0, 0], [1, 0, 0]],
                    "unit_covariances(2, 3)",
                ),
                written(
                    "whole numbers in X, and fractions in mu",
                    [[2], [-1], [0]],
                    [0.3, 0.7],
                    [[1.4], [-1.7]],
                    "unit_covariances(2, 1)",
                    advice="Here X holds whole numbers. Are the means or the offsets stored in "
                    "an array of its type?",
                ),
                written(
                    "weights that do not sum to 1",
                    [[0.3], [1.8], [0.3]],
                    [4.0, 0.6],
                    [[-0.2], [1.1]],
                    "np.array([[[1.4]], [[0.8]]])",
                    advice="Only the ratios of the weights matter, and one may exceed 1. Use "
                    "them as they are given.",
                ),
                # The smallest densities, near 1e-60, are far from underflow.
                written(
                    "points about fifteen sigma from both components",
                    [[15.0], [-14.0], [0.4]],
                    [0.6, 0.4],
                    [[0.1], [0.3]],
                    "unit_covariances(2, 1)",
                    atol=0,
                    advice="Here the densities are tiny, but their ratios are not. Is there a "
                    "floor on a density or on the denominator, or a small number added?",
                ),
                written(
                    "tiny responsibilities",
                    [[0.2], [5.5], [9.1]],
                    [1.0, 1e-9],
                    [[0.0], [9.0]],
                    "unit_covariances(2, 1)",
                    atol=0,
                    advice="A weight or a responsibility may be tiny. Is it given a floor, or "
                    "set to 0 below some threshold?",
                ),
                drawn(
                    "widths of a millionth",
                    3,
                    2,
                    2,
                    7,
                    ", scale=1e-6",
                    advice="Only tiny widths go wrong. Is a small number added to C, or a "
                    "density capped?",
                ),
                drawn(
                    "widths of a million",
                    3,
                    2,
                    4,
                    8,
                    ", scale=1e6",
                    advice="Wide components have tiny densities. Is there a floor, or a small "
                    "number added?",
                ),
                Generated(
                    "small mixtures", small_mixture, visible=9, hidden=3, sizes=range(len(SHAPES))
                ),
                drawn("one of everything", 1, 1, 1, 25, hidden=True),
                drawn("small widths", 1, 4, 3, 26, ", scale=1e-5", hidden=True),
                written(
                    "whole numbers, far out, with weights that do not sum to 1",
                    [[12, -9], [1, 0], [-13, 2]],
                    [2.5, 0.75],
                    [[0, 1], [2, 0]],
                    "unit_covariances(2, 2)",
                    atol=0,
                    hidden=True,
                ),
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def loops(X, w, mu, C):
    N, K = len(X), len(w)
    p = np.zeros((K, N))
    for k in range(K):
        for n in range(N):
            p[k, n] = w[k] * Gaussian_pdf(X[n], mu[k], C[k])
    return p / p.sum(axis=0)


@TASK.style
def with_scipy(X, w, mu, C):
    log_p = np.empty((len(w), len(X)))
    for k in range(len(w)):
        log_p[k] = np.log(w[k]) + multivariate_normal.logpdf(X, mu[k], C[k])
    return np.exp(log_p - logsumexp(log_p, axis=0))


@TASK.style
def einsum(X, w, mu, C):
    d = X[None] - mu[:, None]
    chi2 = np.einsum("kni,kij,knj->kn", d, np.linalg.inv(C), d)
    p = (w / np.sqrt(np.linalg.det(C)))[:, None] * np.exp(-chi2 / 2)
    return p / p.sum(axis=0, keepdims=True)


@TASK.style
def plain_lists(X, w, mu, C):
    columns = []
    for x in X:
        terms = [wk * Gaussian_pdf(x, mk, Ck) for wk, mk, Ck in zip(w, mu, C, strict=True)]
        columns.append([term / sum(terms) for term in terms])
    return list(zip(*columns, strict=True))


term = partial(TASK.slip, style=loops, old="w[k] * Gaussian_pdf(X[n], mu[k], C[k])")
term(
    "weights ignored",
    new="Gaussian_pdf(X[n], mu[k], C[k])",
    advice="The weights make no difference to your result. Each density is multiplied by its w.",
)
term(
    "weights twice",
    new="w[k] ** 2 * Gaussian_pdf(X[n], mu[k], C[k])",
    advice="Each weight enters twice. Multiply by it once.",
)
term(
    "weights added",
    new="w[k] + Gaussian_pdf(X[n], mu[k], C[k])",
    advice="You add the weight to the density. They multiply.",
)
term(
    "weights in the exponent",
    new="np.exp(w[k]) * Gaussian_pdf(X[n], mu[k], C[k])",
    advice="You add w to a log density. Among logarithms, it is log w that is added.",
)
term(
    "first covariance for all",
    new="w[k] * Gaussian_pdf(X[n], mu[k], C[0])",
    advice="Every component uses the first covariance. Each has its own.",
)
term(
    "first mean for all",
    new="w[k] * Gaussian_pdf(X[n], mu[0], C[k])",
    advice="Every component uses the first mean. Each has its own.",
)
term(
    "correlations ignored",
    new="w[k] * Gaussian_pdf(X[n], mu[k], np.diag(np.diag(C[k])))",
    advice="Only the diagonal of each covariance is used, so the correlations are lost.",
)
term(
    "covariances ignored",
    new="w[k] * Gaussian_pdf(X[n], mu[k], np.eye(X.shape[1]))",
    advice="The covariances make no difference to your result.",
)
term(
    "regularised",
    new="w[k] * Gaussian_pdf(X[n], mu[k], C[k] + 1e-6 * np.eye(X.shape[1]))",
    advice="A small number added to C spoils narrow components. Use C as it is given.",
)
term(
    "floor on the densities",
    new="w[k] * Gaussian_pdf(X[n], mu[k], C[k]) + 1e-12",
    advice="A small number added to the densities swamps them far from the means. Leave it out.",
)

share = partial(TASK.slip, style=loops, old="p / p.sum(axis=0)")
share(
    "normalised by the mean",
    new="p / p.mean(axis=0)",
    advice="The shares of each point add up to K, not to 1. Divide by their sum, not their mean.",
)
share(
    "not normalised",
    new="p",
    advice="These are the numerators. Divide, so that each point's shares sum to 1.",
)
share(
    "normalised over points",
    new="p / p.sum(axis=1, keepdims=True)",
    advice="Your rows sum to 1. Each point is shared among components, so the columns should.",
)
share(
    "normalised over everything",
    new="p / p.sum()",
    advice="Your whole array sums to 1. Each column should, by itself.",
)
share(
    "normalised by the largest",
    new="p / p.max(axis=0)",
    advice="You divide each column by its largest entry. Divide by its sum.",
)
share(
    "transposed",
    new="(p / p.sum(axis=0)).T",
    advice="Your result is transposed. It has a row for each component: shape (K, N).",
)
share(
    "weights missing below",
    new="p / (p / w[:, None]).sum(axis=0)",
    advice="The weights are in your numerator, and missing from your denominator.",
)
share(
    "weights missing above",
    new="p / w[:, None] / p.sum(axis=0)",
    advice="The weights are in your denominator, and missing from your numerator.",
)
share(
    "running denominator",
    new="p / p.cumsum(axis=0)",
    advice="You divide before the sum over components is complete. Finish the sum first.",
)
share(
    "denominator never reset",
    new="p / p.sum(axis=0).cumsum()",
    advice="Your denominator carries over from point to point. Start it afresh for each.",
)
share(
    "epsilon added",
    new="p / (p.sum(axis=0) + 1e-12)",
    advice="A small number in the denominator swamps it far from the means. Leave it out.",
)
share(
    "hard assignments",
    new="(p == p.max(axis=0)) * 1.0",
    advice="Each point goes wholly to one component, as in k-means. Here it is shared.",
)
share(
    "softmax of the densities",
    new="np.exp(p) / np.exp(p).sum(axis=0)",
    advice="You exponentiate the densities. That step is only for log densities.",
)
share(
    "squeezed",
    new="np.squeeze(p / p.sum(axis=0))",
    advice="An axis of length 1 is lost. The shape is (K, N) even when K or N is 1.",
)
share(
    "rounded",
    new="np.round(p / p.sum(axis=0), 3)",
    advice="Your responsibilities are rounded. Return them in full.",
)
TASK.slip(
    "array of integers",
    loops,
    "np.zeros((K, N))",
    "np.zeros((K, N), dtype=X.dtype)",
    "When X holds whole numbers, your densities are cut to 0. Store them as floats.",
)
TASK.slip(
    "overwrites the weights",
    loops,
    "N, K = len(X), len(w)",
    "N, K = len(X), len(w)\n    w /= w.sum()",
    "The caller's w is overwritten by /=. Its total cancels, so there is no need to normalise it.",
)

height = partial(TASK.slip, style=einsum, old="(w / np.sqrt(np.linalg.det(C)))")
height(
    "determinant dropped",
    new="w",
    advice="Your densities lack the determinant. It differs between components, so it does not "
    "cancel.",
)
height(
    "root of the determinant missing",
    new="(w / np.linalg.det(C))",
    advice="Your densities are divided by the determinant, where its square root belongs.",
)
TASK.slip(
    "C not inverted",
    einsum,
    "np.linalg.inv(C)",
    "C",
    "Your densities have C where its inverse belongs.",
)
TASK.slip(
    "half missing",
    einsum,
    "-chi2 / 2",
    "-chi2",
    "The exponent of your densities lacks its factor 1/2.",
)
TASK.slip(
    "return inside the loop",
    loops,
    "    return p / p",
    "        return p / p",
    "Only the first component is filled in. Is your `return` indented inside the loop?",
)
TASK.slip(
    "normalised inside the loop",
    loops,
    "    return p / p.sum(axis=0)",
    "        p /= p.sum(axis=0)\n    return p",
    "You normalise after each component. Do it once, when all the numerators are known.",
)
share(
    "floor division",
    new="p // p.sum(axis=0)",
    advice="Your shares are rounded down. Look for // where / is meant.",
)
share(
    "small shares dropped",
    new="np.where(p > 1e-4 * p.sum(axis=0), p / p.sum(axis=0), 0)",
    advice="Small responsibilities are set to 0. Keep them, however small.",
)
