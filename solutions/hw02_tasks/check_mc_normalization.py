"""Problem 5: a density's integral by Monte Carlo."""

import math
from functools import partial

import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm

from mlcourse.authoring.tasks import Case, Generated, Property, Task

FALSE_ALARM = 1e-9  # For each statistical case, if an answer draws other points than ours.

SETUP = '''
import copy
import functools

import pandas as pd
from hw02_data import locate_data
from sklearn.neighbors import KernelDensity

@functools.cache
def fitted(D, bandwidth, kernel):
    samples = np.random.RandomState(D).normal(size=(6, D))
    return KernelDensity(bandwidth=bandwidth, kernel=kernel).fit(samples)

def kde(D, bandwidth=0.8, kernel="gaussian"):
    """Return a density estimate of six samples near the origin, in D dimensions."""
    return copy.copy(fitted(D, bandwidth, kernel))

@functools.cache
def blobs():
    return pd.read_hdf(locate_data("blobs_data.hf5")).to_numpy()
'''


def box(claim, xlo, xhi, arguments, fit="", lists=False, **options):
    limits = f"{xlo}, {xhi}" if lists else f"np.array({xlo}), np.array({xhi})"
    code = (
        f"xlo, xhi = {limits}\ncheck_mc_normalization(kde({len(xlo)}{fit}), xlo, xhi, {arguments})"
    )
    return Case(claim, code, **options)


def small_box(rng, size):
    """Return a call whose box often has equal sides, or a limit of 0. Whole limits are integers."""
    low, high = rng.choice([-1.5, -1, -1], size), rng.choice([0, 1, 1, 1.5], size)
    xlo, xhi = ("[" + ", ".join(f"{limit:g}" for limit in side) + "]" for side in (low, high))
    arguments = f"{xlo}, {xhi}, {rng.integers(1, 5)}, seed={rng.integers(2**31)}"
    return f"check_mc_normalization(kde({size}), {arguments})"


def converges(claim, mean, xlo, xhi, nmc, hidden=False):
    """Return a case on one unit Gaussian that a sound estimate passes, however it draws."""
    heights = norm.pdf([xlo, xhi, np.clip(mean, xlo, xhi)], mean)
    # Hoeffding's bound for the mean of nmc terms that lie within a known range.
    error = (xhi - xlo) * np.ptp(heights) * math.sqrt(math.log(2 / FALSE_ALARM) / (2 * nmc))
    return Case(
        claim,
        f"fit = KernelDensity(bandwidth=1.0).fit([[{mean}]])\n"
        f"check_mc_normalization(fit, np.array([{xlo}]), np.array([{xhi}]), {nmc})",
        expected=norm.cdf(xhi, mean) - norm.cdf(xlo, mean),
        atol=math.ceil(1e4 * error) / 1e4,
        hidden=hidden,
    )


def on_blobs(D, sizes):
    limits = f"{[0, -4, 2][:D]}, {[15, 12, 18][:D]}"
    return Case(
        f"the blobs in {D}-D, with {sizes[0]:,} and {sizes[1]:,} points",
        f"fit = KernelDensity(bandwidth=0.1).fit(blobs()[:, :{D}])\n"
        f"[check_mc_normalization(fit, {limits}, nmc) for nmc in {sizes}]",
    )


TASK = Task(
    "check_mc_normalization",
    setup=SETUP,
    hints=[
        "An integral is the average of the function times the size of the region.",
        "The generator's uniform method accepts arrays for its lower and upper limits, with one "
        "entry for each dimension. Remember that score_samples returns a logarithm.",
        "Make a RandomState from the seed, and draw all the points at once, a row for each. Turn "
        "their scores into densities with np.exp, and only then take the mean. Multiply it by the "
        "product of the box's sides.",
    ],
    properties=[
        Property(
            "averages the density at the stated points",
            [
                Case(
                    "two calls give the same result",
                    "call = kde(1), np.array([-1.5]), np.array([2.25]), 5\n"
                    "repr(check_mc_normalization(*call)) == repr(check_mc_normalization(*call))",
                    advice="Two calls with one seed disagree. Make a RandomState from `seed` "
                    "inside the function, and take your points from it.",
                ),
                box("five points on a line", [-1.5], [2.25], "5"),
                box(
                    "as many points on another line",
                    [-0.4],
                    [1.7],
                    "5",
                    advice="The first box was right, and this one is not. Does your function "
                    "keep its points from one call to the next, or round the box's size?",
                ),
                box("a single point", [0.4], [1.1], "1"),
                box(
                    "densities above 1",
                    [1.45],
                    [1.75],
                    "20",
                    ", bandwidth=0.03",
                    advice="Unlike a probability, a density may exceed 1. Is it capped?",
                ),
                box("a rectangle", [-1.5, 0.2], [2.25, 1.4], "5"),
                box("as many points as dimensions", [-1.0, -2.5, 0.3], [1.7, 0.6, 1.1], "3"),
                box(
                    "five dimensions",
                    [-1.1, -0.5, -2.0, 0.1, -1.4],
                    [1, 2, 0.5, 1.3, 2],
                    "40",
                    advice="Up to three dimensions are right, and five are not. Do the points "
                    "and the volume use every axis?",
                ),
                box(
                    "negative limits",
                    [-2.5, -1.9],
                    [-0.3, -0.6],
                    "4",
                    advice="Here all the limits are negative. Each side is still xhi - xlo, with "
                    "no absolute values.",
                ),
                box("a kernel that ends", [-3.0, -3.5], [2.5, 3.0], "30", ', kernel="linear"'),
                box("a box that holds no density", [7.0], [9.5], "3", ', kernel="linear"'),
                box(
                    "a box in the tail",
                    [6.0, 1.0],
                    [6.5, 2.5],
                    "4",
                    atol=0,
                    advice="Only tiny densities go wrong. Look for a floor, a small number "
                    "added, or rounding.",
                ),
                box(
                    "1,201 points",
                    [-4.5, -3.0],
                    [5.0, 4.0],
                    "1201",
                    advice="A few points are right, and many are not. Is there a limit on nmc, "
                    "or are they drawn in batches?",
                ),
                box("10,007 points", [-4.5], [5.0], "10_007", advice="Is there a limit on nmc?"),
                box("4-D", [-2.0, -1.2, 0.1, -0.7], [1.5, 0.9, 1.8, 2.4], "157", hidden=True),
                box("a sparse box", [-5, -4.5], [4, 3.5], "41", ', kernel="tophat"', hidden=True),
            ],
        ),
        Property(
            "comes close to a known integral",
            [
                converges("the middle of a Gaussian", 3.4, 2.5, 4.6, 200),
                converges("one flank of a Gaussian", -2.0, -1.7, -1.1, 200),
                converges("another part of a Gaussian", 5.0, 3.9, 5.6, 200, hidden=True),
            ],
        ),
        Property(
            "follows seed, takes lists and changes no argument",
            [
                box("another seed", [-1.5], [2.25], "5, seed=7"),
                box(
                    "a seed of zero",
                    [-1.5, 0.2],
                    [2.25, 1.4],
                    "5, seed=0",
                    advice="Zero is a seed like any other. Does `if seed` or `seed or` take it "
                    "for a missing one?",
                ),
                Generated("small boxes", small_box, visible=7, hidden=2, sizes=[1, 2, 2, 3, 3]),
                box("a seed of zero", [0.3], [2.9], "11, seed=0", hidden=True),
            ],
            keeps_arguments=True,
        ),
        Property(
            "integrates the blobs with up to 10,000 points",
            [on_blobs(D, sizes) for sizes in [(10, 100), (1000, 10_000)] for D in (1, 2, 3)],
            practice=True,
        ),
    ],
)


@TASK.style
def one_call(fit, xlo, xhi, nmc, seed=123):
    xlo, xhi = np.asarray(xlo), np.asarray(xhi)
    D = len(xlo)
    gen = np.random.RandomState(seed)
    points = gen.uniform(xlo, xhi, size=(nmc, D))
    density = np.exp(fit.score_samples(points))
    volume = np.prod(xhi - xlo)
    return volume * density.mean()


@TASK.style
def unit_cube_in_logarithms(fit, xlo, xhi, nmc, seed=123):
    sides = np.subtract(xhi, xlo)
    points = np.random.RandomState(seed).rand(nmc, sides.size) * sides + xlo
    return math.exp(logsumexp(fit.score_samples(points)) + np.log(sides).sum() - math.log(nmc))


@TASK.style
def plain_lists(fit, xlo, xhi, nmc, seed=123):
    gen = np.random.RandomState(seed)
    limits = list(zip(xlo, xhi, strict=True))
    points = [[gen.uniform(low, high) for low, high in limits] for _ in range(nmc)]
    total = sum(math.exp(score) for score in fit.score_samples(points))
    return total / nmc * math.prod(high - low for low, high in limits)


@TASK.style
def point_by_point(fit, xlo, xhi, nmc, seed=123):
    total = 0.0
    for point in np.random.RandomState(seed=seed).uniform(xlo, xhi, (nmc, len(xlo))):
        total += np.exp(fit.score([point]))
    return total * np.prod(np.array(xhi) - np.array(xlo)) / nmc


source = partial(TASK.slip, style=one_call, old="np.random.RandomState(seed)")
source(
    "seed ignored",
    new="np.random.RandomState(123)",
    advice="You always use the seed 123. Make the generator from the argument `seed`.",
)
source(
    "seed of zero replaced",
    new="np.random.RandomState(seed or 123)",
    advice="A seed of 0 is replaced by the default. Zero is a seed like any other.",
)
source(
    "no seed",
    new="np.random",
    advice="Two calls with one seed disagree. Take your points from a RandomState made from it.",
)
source(
    "default_rng",
    new="np.random.default_rng(seed)",
    advice="Your points come from default_rng. This problem asks for RandomState.",
)
TASK.slip(
    "other default seed",
    one_call,
    "seed=123",
    "seed=1234",
    "Your default seed is 1234. In this problem it is 123.",
)

draws = partial(TASK.slip, style=one_call, old="gen.uniform(xlo, xhi, size=(nmc, D))")
draws(
    "drawn axis by axis",
    new="np.column_stack([gen.uniform(xlo[i], xhi[i], nmc) for i in range(D)])",
    advice="You draw one axis at a time. That is sound, but gives other points than the single "
    "call of size (nmc, D) that the problem asks for.",
)
draws(
    "unit cube",
    new="gen.uniform(size=(nmc, D))",
    advice="Your points lie between 0 and 1. Spread them over the box.",
)
draws(
    "not shifted",
    new="gen.uniform(size=(nmc, D)) * (xhi - xlo)",
    advice="Your box has the right size but starts at the origin. It should start at xlo.",
)
draws(
    "scaled by the upper limit",
    new="xlo + gen.uniform(size=(nmc, D)) * xhi",
    advice="You stretch the points by xhi. The side of the box is the difference of its limits.",
)
draws(
    "first limits for all",
    new="gen.uniform(xlo[0], xhi[0], size=(nmc, D))",
    advice="Every axis is drawn between the first axis's limits. Each has its own.",
)
draws(
    "widest limits for all",
    new="gen.uniform(xlo.min(), xhi.max(), size=(nmc, D))",
    advice="Every axis is drawn between the same two limits. Each has its own.",
)
draws(
    "points on the diagonal",
    new="xlo + gen.uniform(size=(nmc, 1)) * (xhi - xlo)",
    advice="All coordinates of a point share one draw, so the points lie on the box's diagonal.",
)
draws(
    "drawn from the fit",
    new="fit.sample(nmc, random_state=gen)",
    advice="Your points come from the fit itself. They should be uniform in the box.",
)

size = partial(TASK.slip, style=one_call, old="np.prod(xhi - xlo)")
size("volume left out", new="1", advice="This is the mean density. Multiply by the box's volume.")
size(
    "sides added",
    new="np.sum(xhi - xlo)",
    advice="You add the sides of the box. Its volume is their product.",
)
size(
    "first side only",
    new="(xhi - xlo)[0]",
    advice="Your volume is the length of the first side. Multiply all the sides.",
)
size(
    "cube",
    new="(xhi - xlo)[0] ** D",
    advice="You treat the box as a cube. Its sides may differ.",
)
size(
    "diagonal",
    new="np.linalg.norm(xhi - xlo)",
    advice="You use the length of the box's diagonal. Its volume is the product of its sides.",
)
size(
    "volume from the origin",
    new="np.prod(xhi)",
    advice="Your volume ignores xlo. Each side is the difference of its limits.",
)
size(
    "difference of products",
    new="np.prod(xhi) - np.prod(xlo)",
    advice="You multiply the limits and then subtract. Find the sides first.",
)
size(
    "volume from the points",
    new="np.prod(np.ptp(points, axis=0))",
    advice="Your volume is that of the smallest box around the points. Use xlo and xhi.",
)
size(
    "sides not multiplied",
    new="xhi - xlo",
    advice="You return a result for each side. The volume is one number, their product.",
)

result = partial(TASK.slip, style=one_call, old="volume * density.mean()")
result(
    "log density",
    new="volume * fit.score_samples(points).mean()",
    advice="You average the logarithm of the density, which is what score_samples returns.",
)
result(
    "exponential taken last",
    new="volume * np.exp(fit.score_samples(points).mean())",
    advice="You exponentiate after averaging. Undo the logarithm first.",
)
result(
    "sum",
    new="volume * density.sum()",
    advice="You add up the densities. The estimate needs their mean.",
)
result(
    "divides by nmc - 1",
    new="volume * density.sum() / (nmc - 1)",
    advice="You divide by nmc - 1. A mean is divided by nmc.",
)
result(
    "divides by every coordinate",
    new="volume * density.sum() / points.size",
    advice="You divide by nmc times D. There are nmc points, each with one density.",
)
result(
    "divided by the volume",
    new="density.mean() / volume",
    advice="You divide by the volume. The mean density is multiplied by it.",
)
result(
    "empty points dropped",
    new="volume * density[density > 0].mean()",
    advice="You leave out the points where the density is zero. They count towards the mean.",
)
result(
    "rounded",
    new="round(volume * density.mean(), 3)",
    advice="Your result is rounded. Return it in full.",
)
TASK.slip(
    "lists subtracted",
    one_call,
    "xlo, xhi = np.asarray(xlo), np.asarray(xhi)",
    "pass",
    "The limits may be lists, which cannot be subtracted. Turn them into arrays first.",
)
TASK.slip(
    "overwrites xhi",
    one_call,
    "volume = np.prod(xhi - xlo)",
    "xhi -= xlo\n    volume = np.prod(xhi)",
    "The caller's xhi is overwritten by -=. Put the sides in a new array.",
)
size(
    "volume cut to a whole number",
    new="int(np.prod(xhi - xlo))",
    advice="The volume loses its fraction. Keep it as a float.",
)
result(
    "log density and no volume",
    new="fit.score_samples(points).mean()",
    advice="Two things: score_samples returns a logarithm, and the mean density is multiplied by "
    "the box's volume.",
)
result(
    "floor division",
    new="volume * density.sum() // nmc",
    advice="Your result is rounded down. Look for // where / is meant.",
)
result(
    "return inside the loop",
    new="volume * density[0] / nmc",
    advice="Only the first point counts. Is your `return` indented inside the loop?",
)
result(
    "total overwritten",
    new="volume * density[-1] / nmc",
    advice="Only the last point counts. Add each density to the total.",
)
