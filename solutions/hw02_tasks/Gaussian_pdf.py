"""Problem 4: the multivariate Gaussian density."""

import math
from functools import lru_cache, partial

import numpy as np
from scipy.stats import multivariate_normal

from mlcourse.authoring.tasks import Case, Generated, Picture, Property, Task

SETUP = '''
def random_inputs(D, seed, scale=1.0):
    """Return a point, a mean and a covariance in D dimensions, with widths near `scale`."""
    gen = np.random.RandomState(seed)
    mixing = gen.uniform(-1, 1, size=(D, D))
    C = mixing @ mixing.T / D + 0.5 * np.eye(D)
    return scale * gen.normal(size=D), scale * gen.normal(size=D), scale**2 * C
'''

# A density is never exactly zero, so only its relative error counts.
Density = partial(Case, atol=0)


def call(x, mu, C):
    return f"x, mu = np.array({x}), np.array({mu})\nC = np.array({C})\nGaussian_pdf(x, mu, C)"


def arrays(claim, x, mu, C, **options):
    return Density(claim, call(x, mu, C), **options)


def sparse(rng, size):
    """Return a call with many zeros and equal entries, in integers or in floats."""
    # A diagonal that outweighs the rest of its row makes the matrix positive definite.
    lower = np.tril(rng.integers(-1, 2, (size, size)), -1)
    C = lower + lower.T + np.diag(size + rng.choice([0, 0, 0, 3], size))
    x, mu = rng.integers(-2, 3, (2, size)) / 2
    return call(*(array.astype(rng.choice(["int", "float"])).tolist() for array in (x, mu, C)))


def lists(claim, x, mu, C, **options):
    return Density(claim, f"Gaussian_pdf({x}, {mu}, {C})", **options)


def drawn(claim, arguments, **options):
    return Density(claim, f"Gaussian_pdf(*random_inputs({arguments}))", **options)


UNIT = [[1, 0], [0, 1]]

TASK = Task(
    "Gaussian_pdf",
    setup=SETUP,
    hints=[
        "The formula has two parts: a normalisation that depends only on C, and an exponential. "
        "At x = mu only the first is left, so you can test them apart.",
        "The bars around C mean its determinant, np.linalg.det. The power -1 means its matrix "
        "inverse, np.linalg.inv. For arrays, * and ** work entry by entry, so C**-1 is not the "
        "inverse. The matrix product is @.",
        "Form the offset of x from mu. Offset, inverse of C, offset, joined by matrix products, "
        "give one number. Take np.exp of minus half of it. Divide by the square root of the "
        "determinant, and by the square root of 2 * np.pi once for each dimension.",
    ],
    picture=Picture(
        "A cut through a correlated Gaussian, along x = (t, 0.4)",
        "ts, mu = np.linspace(-4, 5, 37), np.array([0.2, -0.5])\n"
        "C = np.array([[2.3, 0.9], [0.9, 1.4]])\n"
        "ts, [Gaussian_pdf(np.array([t, 0.4]), mu, C) for t in ts]",
        xlabel="t",
        ylabel="density",
    ),
    properties=[
        # These Gaussians are wide, so that a small number added to C costs only the last property.
        Property(
            "is right for uncorrelated variables",
            [
                arrays("one dimension", [4.9], [1.6], [[7.3]]),
                arrays("the peak, in one dimension", [-0.7], [-0.7], [[3.1]]),
                arrays("two dimensions", [1.4, -3.1], [3.2, 0.3], [[8.7, 0.0], [0.0, 5.6]]),
                arrays(
                    "three dimensions",
                    [1.5, 4.1, -3.4],
                    [-0.3, 1.2, 0.2],
                    [[4.8, 0.0, 0.0], [0.0, 12.9, 0.0], [0.0, 0.0, 7.3]],
                ),
                arrays("one dimension", [-2.2], [0.9], [[5.7]], hidden=True),
                arrays("two dimensions", [4.6, 0.2], [1.5, 1.9], [[6.7, 0], [0, 4.1]], hidden=True),
            ],
        ),
        Property(
            "is right for correlated variables",
            [
                arrays("positive correlation", [3.3, 1.4], [0.2, -0.5], [[9.0, 3.9], [3.9, 6.1]]),
                arrays("anticorrelation", [-1.6, 3.7], [0.8, 1.9], [[7.4, -3.7], [-3.7, 12.6]]),
                drawn("three dimensions", "3, seed=1, scale=20"),
                drawn(
                    "twelve dimensions",
                    "12, seed=2, scale=20",
                    advice="Up to three dimensions are right, and twelve are not. Is D limited "
                    "anywhere?",
                ),
                drawn("two dimensions", "2, seed=11, scale=20", hidden=True),
                drawn("seven dimensions", "7, seed=12, scale=20", hidden=True),
            ],
        ),
        Property(
            "handles lists, tails and any scale, and changes no argument",
            [
                arrays("a tilted Gaussian", [1.3, 0.4], [0.2, -0.5], [[0.8, 0.3], [0.3, 0.4]]),
                Density(
                    "a second call, with another correlation",
                    "x, mu = np.array([0.9, -0.2]), np.array([0.1, 0.5])\n"
                    "Gaussian_pdf(x, mu, np.array([[1.3, 0.4], [0.4, 0.7]]))\n"
                    "Gaussian_pdf(x, mu, np.array([[1.3, -0.6], [-0.6, 0.7]]))",
                    advice="The second call is wrong. Does your function keep anything from one "
                    "call to the next?",
                ),
                lists("the peak of the standard Gaussian", [0], [0], [[1]]),
                lists("a shifted peak", [1], [1], [[1]]),
                lists("a wider peak", [0], [0], [[2]]),
                lists("one sigma out", [1], [0], [[1]]),
                lists("a peak in two dimensions", [0, 0], [0, 0], UNIT),
                lists("a peak shifted along one axis", [1, 0], [1, 0], UNIT),
                lists("a peak shifted along both", [1, -1], [1, -1], UNIT),
                lists("unequal widths", [1, 0], [1, 0], [[4, 0], [0, 1]]),
                lists("whole numbers, correlated", [0, 0], [1, 0], [[4, 1], [1, 1]]),
                lists("whole numbers, anticorrelated", [0, 0], [1, 0], [[4, -1], [-1, 1]]),
                lists("three lists", [1, 0, -1], [1, 2, 3], [[4, -1, 0], [-1, 1, 0], [0, 0, 2]]),
                arrays(
                    "a whole x and a fractional mean",
                    [2, -1],
                    [1.5, -2.25],
                    [[3, 1], [1, 2]],
                    advice="Here x and C hold whole numbers. Is a fraction stored in an array of "
                    "their type?",
                ),
                arrays("a narrow ridge", [0.9, 1.1], [0.1, 0.2], [[1.0, 0.999], [0.999, 1.0]]),
                arrays(
                    "twenty sigma out",
                    [30.5],
                    [0.3],
                    [[2.25]],
                    advice="Only the far tail goes wrong. Is the exponent clipped, or the "
                    "density given a floor?",
                ),
                arrays(
                    "a density above 1",
                    [0.52],
                    [0.5],
                    [[0.003]],
                    advice="Unlike a probability, a density may exceed 1. Is it capped, or C "
                    "given a floor?",
                ),
                arrays(
                    "very unequal widths",
                    [0.02, 70.0],
                    [0.01, 5.0],
                    [[1e-4, 0], [0, 1e4]],
                    advice="One variance is tiny beside the other. Does a cut-off, as in a "
                    "pseudo-inverse, drop it?",
                ),
                drawn(
                    "widths of a millionth",
                    "3, seed=3, scale=1e-6",
                    advice="Only tiny widths go wrong. Is there a floor or a threshold on C or "
                    "its determinant? In small units both are rightly tiny.",
                ),
                drawn("widths of a million", "3, seed=4, scale=1e6"),
                arrays("one sigma from a large mean", [200002.0], [200000.0], [[4.0]]),
                Generated(
                    "simple numbers",
                    sparse,
                    visible=10,
                    hidden=4,
                    sizes=[1, 2, 2, 3, 3, 3, 4, 5],
                    atol=0,
                ),
                lists("lists", [3, -2], [1.5, 0.5], [[5, -2], [-2, 3]], hidden=True),
                arrays("a far tail", [-9.0, 14.0], [1.0, 0.5], [[1, 0.3], [0.3, 1]], hidden=True),
                drawn("small widths", "4, seed=13, scale=1e-5", hidden=True),
                drawn("large widths", "2, seed=14, scale=1e7", hidden=True),
            ],
            keeps_arguments=True,
        ),
    ],
)


@lru_cache(maxsize=32)
def inverse_and_determinant(entries, shape):
    C = np.frombuffer(entries).reshape(shape)
    return np.linalg.inv(C), np.linalg.det(C)


@TASK.style
def remembering(x, mu, C):  # This one stands in while E_step is graded, which calls it very often.
    C = np.asarray(C, dtype=float)
    d = np.asarray(x) - np.asarray(mu)
    inverse, determinant = inverse_and_determinant(C.tobytes(), C.shape)
    return np.exp(-(d @ inverse @ d) / 2) / ((2 * np.pi) ** (len(d) / 2) * np.sqrt(determinant))


@TASK.style
def formula(x, mu, C):
    C = np.asarray(C)
    d = np.asarray(x) - np.asarray(mu)
    D = len(d)
    chi2 = d @ np.linalg.inv(C) @ d
    norm = (2 * np.pi) ** (D / 2) * np.sqrt(np.linalg.det(C))
    return np.exp(-chi2 / 2) / norm


@TASK.style
def with_scipy(x, mu, C):
    return multivariate_normal(mean=mu, cov=C).pdf(x)


@TASK.style
def logarithms(x, mu, C):
    d = np.subtract(x, mu)
    _, log_det = np.linalg.slogdet(2 * np.pi * np.array(C))
    return math.exp(-0.5 * (log_det + np.dot(d, np.linalg.solve(C, d))))


@TASK.style
def principal_axes(x, mu, C):
    variances, axes = np.linalg.eigh(C)
    density = 1.0
    for variance, axis in zip(variances, axes.T, strict=True):
        offset = sum(a * (xi - mi) for a, xi, mi in zip(axis, x, mu, strict=True))
        density *= math.exp(-(offset**2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
    return density


exponent = partial(TASK.slip, style=formula, old="d @ np.linalg.inv(C) @ d")
exponent(
    "C not inverted",
    new="d @ C @ d",
    advice="Your exponent holds C. It needs the inverse of C.",
)
exponent(
    "inverted entry by entry",
    new="d @ (1 / C) @ d",
    advice="1 / C and C ** -1 invert each entry. You need the inverse of the matrix.",
)
exponent(
    "variances only",
    new="np.sum(d**2 / np.diag(C))",
    advice="Your exponent uses only the diagonal of C, so it misses the correlations.",
)
exponent(
    "cross terms dropped",
    new="np.sum(d**2 * np.diag(np.linalg.inv(C)))",
    advice="Your exponent lacks the cross terms, in which the offsets along two axes multiply.",
)
exponent(
    "multiplied entry by entry",
    new="np.sum(d * np.linalg.inv(C) * d)",
    advice="Your exponent multiplies entry by entry, as * does. It needs matrix products.",
)
exponent(
    "cross terms once",
    new="d @ np.triu(np.linalg.inv(C)) @ d",
    advice="Your exponent has each cross term once. The pairs (i, j) and (j, i) both count.",
)
exponent(
    "C left out of the exponent",
    new="d @ d",
    advice="Your exponent is the plain squared distance. The inverse of C belongs in it.",
)
exponent(
    "inverted twice",
    new="np.sum(np.linalg.solve(C, d) ** 2)",
    advice="The inverse of C enters your exponent twice. C holds variances, so once is enough.",
)
exponent(
    "Cholesky factor transposed",
    new="np.sum(np.linalg.solve(np.linalg.cholesky(C).T, d) ** 2)",
    advice="Your Cholesky factor is the wrong way round: NumPy's is lower, and SciPy's upper.",
)
exponent(
    "distance not squared",
    new="np.sqrt(d @ np.linalg.inv(C) @ d)",
    advice="Your exponent holds the distance in sigmas. It should hold its square.",
)

offset = partial(TASK.slip, style=formula, old="np.asarray(x) - np.asarray(mu)")
offset("mean ignored", new="np.asarray(x)", advice="Your Gaussian is centred on 0, not on mu.")
offset(
    "mean added",
    new="np.asarray(x) + np.asarray(mu)",
    advice="Your Gaussian is centred on -mu. Check the sign in the offset.",
)
offset(
    "absolute offsets",
    new="np.abs(np.subtract(x, mu))",
    advice="You drop the signs of the offsets, and the cross terms need them.",
)
offset(
    "lists subtracted",
    new="x - mu",
    advice="x and mu may be lists, which cannot be subtracted. Turn them into arrays first.",
)

powers = partial(TASK.slip, style=formula, old="(2 * np.pi) ** (D / 2)")
powers("2 missing", new="np.pi ** (D / 2)", advice="Your normalisation has pi where it needs 2 pi.")
powers(
    "2 pi on top",
    new="(2 * np.pi) ** (-D / 2)",
    advice="You multiply by the power of 2 pi. Check the sign of that power.",
)
powers(
    "one root of 2 pi",
    new="np.sqrt(2 * np.pi)",
    advice="Your normalisation has one root of 2 pi. It needs one for each dimension.",
)
powers(
    "2 pi for any D",
    new="2 * np.pi",
    advice="Your power of 2 pi is right only in two dimensions. It depends on D.",
)
powers("2 pi to the D", new="(2 * np.pi) ** D", advice="Your power of 2 pi is D, and not D/2.")
powers(
    "integer division",
    new="(2 * np.pi) ** (D // 2)",
    advice="For odd D your power of 2 pi is rounded. Look for // where / is meant.",
)
powers(
    "brackets missing",
    new="2 * np.pi ** (D / 2)",
    advice="The power applies to pi alone. Put 2 pi in brackets.",
)

volume = partial(TASK.slip, style=formula, old="np.sqrt(np.linalg.det(C))")
volume(
    "root of the determinant missing",
    new="np.linalg.det(C)",
    advice="You divide by the determinant. Divide by its square root.",
)
volume(
    "determinant on top",
    new="np.linalg.det(C) ** -0.5",
    advice="You multiply by the root of the determinant. A wider Gaussian should be lower.",
)
volume(
    "determinant to the D",
    new="np.linalg.det(C) ** (D / 2)",
    advice="The power D/2 belongs to 2 pi alone. The determinant already spans all dimensions.",
)
volume(
    "determinant of the diagonal",
    new="np.sqrt(np.prod(np.diag(C)))",
    advice="The product of the variances is the determinant only without correlations.",
)
volume(
    "norm for determinant",
    new="np.sqrt(np.linalg.norm(C))",
    advice="|C| stands for the determinant of C, not for its norm.",
)
volume("determinant missing", new="1", advice="Your normalisation lacks the determinant of C.")

result = partial(TASK.slip, style=formula, old="np.exp(-chi2 / 2) / norm")
result("half missing", new="np.exp(-chi2) / norm", advice="Your exponent lacks its factor 1/2.")
result(
    "minus missing",
    new="np.exp(chi2 / 2) / norm",
    advice="Your density grows away from the mean. Check the sign of the exponent.",
)
result(
    "not normalised",
    new="np.exp(-chi2 / 2)",
    advice="Your peak is always 1. The factors in front of the exponential are missing.",
)
result(
    "floor",
    new="max(np.exp(-chi2 / 2) / norm, 1e-12)",
    advice="Your density has a floor. Far from the mean it should go on falling.",
)
covariance = partial(TASK.slip, style=formula, old="C = np.asarray(C)")
covariance(
    "regularised",
    new="C = C + 1e-6 * np.eye(len(C))",
    advice="A small number added to C spoils narrow Gaussians. Use C as it is given.",
)
covariance(
    "C squared",
    new="C = np.square(C)",
    advice="You square C, as if it held standard deviations. It holds variances already.",
)
covariance(
    "C inverted throughout",
    new="C = np.linalg.inv(C)",
    advice="C and its inverse have changed places. The exponent needs the inverse, and the "
    "determinant is that of C itself.",
)
powers(
    "negative integer division",
    new="(2 * np.pi) ** -(-D // 2)",
    advice="For odd D your power of 2 pi is rounded. Look for // where / is meant.",
)
powers(
    "brackets missing in front",
    new="1 / (2 * np.pi ** (-D / 2))",
    advice="The power applies to pi alone. Put 2 pi in brackets.",
)
powers(
    "brackets missing in the power",
    new="(2 * np.pi) ** D / 2",
    advice="You raise 2 pi to D and then halve it. Put D / 2 in brackets.",
)
powers(
    "brackets missing in the negative power",
    new="2 * (2 * np.pi) ** D",
    advice="You raise 2 pi to -D and then halve it. Put -D / 2 in brackets.",
)
powers(
    "times for a power",
    new="1 / ((2 * np.pi) * (-D / 2))",
    advice="You multiply 2 pi by -D/2. A power is **, not *.",
)
volume(
    "determinant halved",
    new="np.linalg.det(C) / 2",
    advice="You halve the determinant. A root is ** 0.5: * 0.5 and ** 1 / 2 both halve.",
)
result(
    "exponent rounded down",
    new="np.exp(-chi2 // 2) / norm",
    advice="Your exponent is rounded down. Look for // where / is meant.",
)
result(
    "multiplied by the normalisation",
    new="np.exp(-chi2 / 2) * norm",
    advice="You multiply by the normalisation. Its powers are negative.",
)
result(
    "no inverse and no root",
    new="np.exp(-(d @ C @ d) / 2) / norm / np.sqrt(np.linalg.det(C))",
    advice="Two things: the exponent needs the inverse of C, and the determinant needs its "
    "square root.",
)


@TASK.mistake(
    "You multiply one Gaussian for each axis, which holds only without correlations. The entries "
    "of C off its diagonal belong in both the exponent and the determinant."
)
def correlations_ignored(x, mu, C):
    return multivariate_normal(mean=mu, cov=np.diag(np.diag(C))).pdf(x)


@TASK.mistake("The caller's x is overwritten by -=. Put the offset in a new array.")
def overwrites_x(x, mu, C):
    x = np.asarray(x, dtype=float)
    x -= mu
    return multivariate_normal(cov=C, mean=np.zeros(len(x))).pdf(x)
