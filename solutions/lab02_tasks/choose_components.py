"""Problem 3a: the number of components, by the Bayesian information criterion."""

import math
from functools import partial

import lab02
import numpy as np

from mlcourse.authoring.tasks import Case, Generated, Property, Task


def call(Ks, log_L, N, D, result=""):
    arrays = f"Ks, log_L = np.array({Ks}), np.array({log_L})"
    return f"{arrays}\n{result}choose_components(Ks, log_L, N={N}, D={D})"


def case(claim, Ks, log_L, N, D, part="bic", **options):
    return Case(claim, call(Ks, log_L, N, D), only=[part], **options)


def candidates(rng, size, D):
    """Return inputs whose BICs are in any order and of either sign, and may be only 0.2 apart."""
    Ks, N = rng.permutation(np.arange(1, 9))[:size], rng.choice([5, 60, 900])
    bic = rng.choice([-300, 80, 40_000]) + rng.choice([0.2, 25]) * rng.permutation(size)
    _, penalty = lab02.choose_components(Ks, np.zeros(size), N, D)
    return Ks.tolist(), ((penalty - bic) / 2).round(2).tolist(), N, D


def any_dimension(rng, size):
    return call(*candidates(rng, size, rng.integers(2, 10)))


def own_lowest(rng, size):
    """Hold the choice against the answer's own scores, so that a slip in those costs only once."""
    return call(*candidates(rng, size, 2), result="K, bic = ") + "\nK == Ks[np.argmin(bic)]"


# Each winner is clear, so that a miscounted parameter does not cost these points as well.
choice = partial(case, part="K")

TASK = Task(
    "choose_components",
    returns=["K", "bic"],
    hints=[
        "Count by hand for K = 3 and D = 2. Which numbers could you still choose freely, once "
        "you had chosen the others?",
        "The last weight follows from the rest. A symmetric matrix is fixed by its diagonal and "
        "the entries on one side of it.",
        "Count K - 1 weights, D numbers for each of the K means, and 1 + 2 + ... + D for each of "
        "the K covariances. Work out the BIC of every candidate, find the position of the lowest "
        "with np.argmin, and look that position up in Ks.",
    ],
    properties=[
        Property(
            "scores mixtures in one dimension",
            [
                case("one and two components", [1, 2], [-41.3, -33.8], 23, 1),
                case("a single candidate", [3], [-512.7], 340, 1),
                case(
                    "positive log-likelihoods, in any order", [5, 2, 4], [88.1, 61.9, 84.4], 71, 1
                ),
                case("three candidates", [2, 3, 7], [-930.2, -901.6, -894.9], 613, 1, hidden=True),
            ],
        ),
        Property(
            "counts the parameters in any dimension",
            [
                case("two dimensions", [1, 3], [-207.4, -171.9], 57, 2),
                case("three dimensions", [2, 4, 5], [-1841.5, -1790.2, -1783.6], 412, 3),
                case("eleven dimensions", [1, 6], [-90417.3, -88122.8], 20011, 11),
                Generated(
                    "other sizes",
                    any_dimension,
                    visible=4,
                    hidden=3,
                    sizes=range(1, 4),
                    only=["bic"],
                ),
            ],
        ),
        Property(
            "picks the best candidate and leaves its arguments unchanged",
            [
                choice(
                    "a better fit that is not worth it", [1, 2, 3], [-390.0, -301.5, -300.9], 97, 1
                ),
                choice("candidates out of order", [7, 2, 4], [-802.3, -1460.8, -804.1], 230, 2),
                choice("the simplest wins", [1, 3], [45.2, 46.1], 150, 3),
                choice("the largest wins", [2, 6], [-5310.7, -4122.9], 800, 2),
                Generated(
                    "K belongs to the lowest of your own scores",
                    own_lowest,
                    visible=12,
                    hidden=5,
                    sizes=range(3, 7),
                    advice="Your K is not the one with the lowest entry of your own bic. Compare "
                    "all the candidates, however close their scores are, and whatever their sign.",
                ),
                choice("the first wins", [5, 8, 3], [-710.4, -708.8, -1391.2], 310, 2, hidden=True),
                choice("only one", [9], [-77.7], 64, 1, hidden=True),
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def whole_arrays(Ks, log_L, N, D):
    nu = Ks - 1 + Ks * D + Ks * D * (D + 1) / 2
    bic = nu * np.log(N) - 2 * log_L
    return Ks[np.argmin(bic)], bic


@TASK.style
def best_so_far(Ks, log_L, N, D):
    scores, best = [], None
    for K, fit in zip(Ks, log_L, strict=True):
        scores.append(-2 * fit + (K * (1 + D + sum(range(D + 1))) - 1) * math.log(N))
        if scores[-1] == min(scores):
            best = int(K)
    return [best, scores]


@TASK.style
def in_a_dictionary(Ks, log_L, N, D):
    each = math.comb(D + 2, 2)
    bic = {K: (K * each - 1) * math.log(N) - 2 * log_L[i] for i, K in enumerate(Ks)}
    return min(bic, key=bic.get), tuple(bic.values())


@TASK.style
def largest_evidence(Ks, log_L, N, D):
    entries = len(np.triu_indices(D)[0])
    log_evidence = log_L - np.log(np.sqrt(N)) * (Ks * (entries + D + 1) - 1)
    return Ks[np.argsort(log_evidence)[-1]], -2 * log_evidence


slip = partial(TASK.slip, style=whole_arrays)
slip(
    "all weights counted",
    old="Ks - 1 +",
    new="Ks +",
    advice="You count one parameter too many. The weights sum to 1, so the last is not free.",
)
slip("weights not counted", old="Ks - 1 + ", new="", advice="The weights are parameters too.")
slip(
    "one number for each mean",
    old="+ Ks * D +",
    new="+ Ks +",
    advice="You count one number for each mean. A mean has D of them.",
)
covariance = partial(slip, old="Ks * D * (D + 1) / 2")
covariance(
    "every entry of the covariance",
    new="Ks * D * D",
    advice="You count all D * D entries of a covariance. It is symmetric, so some are repeats.",
)
covariance(
    "diagonal covariances",
    new="Ks * D",
    advice="You count only the variances. The correlations are fitted too.",
)
covariance(
    "diagonal left out",
    new="Ks * D * (D - 1) / 2",
    advice="You count the entries on one side of the diagonal, but not the diagonal itself.",
)
covariance(
    "one shared covariance",
    new="D * (D + 1) / 2",
    advice="You count one covariance in all. Each component has its own.",
)
covariance(
    "halved too early",
    new="Ks * D * ((D + 1) // 2)",
    advice="Your // rounds down when D is even. Multiply D by D + 1 before you halve.",
)
penalty = partial(slip, old="nu * np.log(N)")
penalty("Akaike", new="2 * nu", advice="This is the AIC. The BIC charges ln N for a parameter.")
penalty("base ten", new="nu * np.log10(N)", advice="Your logarithm is to base 10. Use ln.")
penalty(
    "components for parameters",
    new="Ks * np.log(N)",
    advice="You charge for each component. Charge for each free parameter.",
)
fit = partial(slip, old="- 2 * log_L")
fit("factor two missing", new="- log_L", advice="The log-likelihood needs its factor 2.")
fit("likelihood added", new="+ 2 * log_L", advice="A better fit should lower the BIC: check signs.")
fit(
    "likelihood taken for a mean",
    new="- 2 * N * log_L",
    advice="You multiply log_L by N. It is already the sum over all the points.",
)
pick = partial(slip, old="Ks[np.argmin(bic)]")
pick("highest BIC", new="Ks[np.argmax(bic)]", advice="You pick the highest BIC. The lowest wins.")
pick(
    "position returned",
    new="np.argmin(bic)",
    advice="You return the position of the best candidate. Return its number of components.",
)
pick(
    "position plus one",
    new="np.argmin(bic) + 1",
    advice="You assume that Ks is 1, 2, 3 and so on. Look the winner up in Ks.",
)
pick(
    "highest likelihood",
    new="Ks[np.argmax(log_L)]",
    advice="You pick the best fit, however many parameters it took. Pick by the BIC.",
)
