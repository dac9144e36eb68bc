"""Problem 2: radii of points uniform on a ring."""

import copy
import math
from functools import partial

import numpy as np
from scipy.optimize import brentq

from mlcourse.authoring.tasks import Case, Generated, Picture, Property, Task

FALSE_ALARM = 1e-9  # For each statistical case, if an answer draws other numbers than ours.
HOLES = [0, 0.004, 0.4, 0.8, 0.997]  # r1 / r2


def even(claim, r1, r2, n, seed, hidden=False):
    """Return a case that any sampler of the right distribution passes, however it draws."""
    marks = [round(r1 + (r2 - r1) * part, 6) for part in (0.2, 0.5, 0.8)]
    return Case(
        f"{claim}: the fractions of points inside three radii",
        f"r = np.asarray(sample_disk({r1}, {r2}, {n}, np.random.RandomState({seed})))\n"
        f"[np.mean(r < mark) for mark in {marks}]",
        expected=[(mark**2 - r1**2) / (r2**2 - r1**2) for mark in marks],
        # The Dvoretzky-Kiefer-Wolfowitz bound on the distance of a sample's CDF from the true one.
        atol=round(math.sqrt(math.log(2 / FALSE_ALARM) / (2 * n)), 4),
        hidden=hidden,
    )


def exact(claim, r1, r2, n, seed, **options):
    call = f"sample_disk({r1}, {r2}, {n}, np.random.RandomState({seed}))"
    return Case(claim, call if n < 20 else f"np.asarray({call})[::{n // 7}]", **options)


def advances(n, seed, hidden=False):
    return Case(
        f"after {n} radii, gen has moved on by exactly {n} numbers",
        f"gen = np.random.RandomState({seed})\nsample_disk(0.4, 1.9, {n}, gen)\ngen.uniform()",
        advice="Take n numbers from the `gen` that you are given, and no more. Do not seed it, "
        "make a generator of your own, or call np.random directly.",
        hidden=hidden,
    )


def ring(rng, size):
    """Return a call on any ring from a full disk to a thin one. Whole radii are integers."""
    r2 = rng.choice([0.4, 1, 2.5, 10])
    r1 = r2 * HOLES[size]
    n, seed = rng.integers(1, 4), rng.integers(100)
    return f"sample_disk({r1:g}, {r2:g}, {n}, np.random.RandomState({seed}))"


TASK = Task(
    "sample_disk",
    hints=[
        "If y = F(r) is uniform, then a uniform y tells you r. Start on paper.",
        "Set y equal to the formula for F(r), and get r squared alone on one side. As a check, "
        "y = 0 must give r1 and y = 1 must give r2.",
        "Draw all n values of y in one call, gen.uniform(size=n). Then r squared lies the "
        "fraction y of the way from r1 squared to r2 squared, and np.sqrt takes the square root "
        "of a whole array. In Python a square is r1**2, not r1^2.",
    ],
    picture=Picture(
        "60 points on a ring from 0.5 to 2.5",
        "r = np.sort(sample_disk(0.5, 2.5, 60, np.random.RandomState(1)))\n"
        "r, np.arange(1, len(r) + 1) / len(r)",
        xlabel="radius",
        ylabel="fraction within",
    ),
    properties=[
        Property(
            "turns each uniform number into its radius",
            [
                # An answer that ignores gen passes the first case and is told why by the second.
                # The later ones would show it only numbers that tell nothing.
                exact("a ring so thin that every radius is 1", 1.0, 1.0000001, 3, 9),
                Case(
                    "generators with the same seed give the same radii",
                    "first = sample_disk(1.5, 2.5, 3, np.random.RandomState(1))\n"
                    "again = sample_disk(1.5, 2.5, 3, np.random.RandomState(1))\n"
                    "repr(first) == repr(again)",
                    advice="Your draws do not come from `gen`, so its seed cannot reproduce "
                    "them. Do not call np.random directly or make a generator of your "
                    "own.",
                ),
                exact("three points on a ring", 1.5, 2.5, 3, 1),
                exact("a full disk", 0.0, 1.7, 4, 3),
                # SciPy's root finders stop within 2e-12, which is a ten-millionth of these radii.
                exact(
                    "a ring as fine as a hair",
                    2e-5,
                    7e-5,
                    3,
                    6,
                    advice="Only tiny radii go wrong. Look for a small number added for safety, "
                    "rounding, or a loose tolerance.",
                ),
                exact("a ring the size of an orbit", 4.6e10, 7e10, 3, 7),
                exact(
                    "some of 10,007 points",
                    0.3,
                    0.9,
                    10_007,
                    8,
                    advice="Small samples are right, and this large one is not. Is there a limit "
                    "on n, or on the values of y?",
                ),
                Case(
                    "the mean and spread of two samples in a row",
                    "gen = np.random.RandomState(123)\n"
                    "ring = sample_disk(1.0, 2.0, 1000, gen)\n"
                    "disk = sample_disk(0.0, 2.0, 1000, gen)\n"
                    "[np.mean(ring), np.std(ring), np.mean(disk), np.std(disk)]",
                    advice="Single calls are right, but not two in a row. Draw n numbers from "
                    "`gen` itself, not from a copy, and draw nothing else.",
                ),
                Generated(
                    "rings of all shapes", ring, visible=8, hidden=3, sizes=range(len(HOLES))
                ),
                exact("a tiny ring", 3e-5, 4e-5, 2, 23, hidden=True),
                exact("some of 301 points", 130.5, 171.0, 301, 24, hidden=True),
            ],
        ),
        Property(
            "takes exactly n numbers from gen",
            [advances(3, 13), advances(1201, 14), advances(58, 32, hidden=True)],
        ),
        Property(
            "spreads the points evenly over the ring",
            [
                even("a full disk", 0.0, 2.5, 2500, 11),
                even("a ring", 1.5, 4.0, 2500, 12),
                even("a thin ring", 0.4, 0.6, 2500, 15),
                even("a small ring", 0.2, 0.7, 2500, 31, hidden=True),
            ],
        ),
    ],
)


@TASK.style
def inverse_cdf(r1, r2, n, gen):
    y = gen.uniform(size=n)
    return np.sqrt(r1**2 + y * (r2**2 - r1**2))


@TASK.style
def one_at_a_time(r1, r2, n, gen):
    return [math.sqrt((1 - y) * r1 * r1 + y * r2 * r2) for y in (gen.uniform() for _ in range(n))]


@TASK.style
def uniform_in_area(r1, r2, n, gen):
    return gen.uniform(r1**2, r2**2, n) ** 0.5


@TASK.style
def root_finding(r1, r2, n, gen):
    def excess(s, y):
        return (s**2 - (r1 / r2) ** 2) / (1 - (r1 / r2) ** 2) - y

    return tuple(r2 * brentq(excess, r1 / r2, 1, args=y) for y in gen.random_sample(n))


@TASK.style
def root_finding_in_the_radius(r1, r2, n, gen):
    def excess(r, y):
        return (r**2 - r1**2) / (r2**2 - r1**2) - y

    return np.array([brentq(excess, r1, r2, args=y) for y in gen.uniform(size=n)])


radius = partial(TASK.slip, style=inverse_cdf, old="np.sqrt(r1**2 + y * (r2**2 - r1**2))")
radius(
    "squares added",
    new="np.sqrt(r1**2 + y * (r2**2 + r1**2))",
    advice="Your radii reach past r2. The area of a ring is a difference of two squares.",
)
radius(
    "uniform in radius",
    new="r1 + y * (r2 - r1)",
    advice="Your radii are uniform, which crowds the inner edge. It is F(r) that is uniform.",
)
radius(
    "no square root",
    new="r1**2 + y * (r2**2 - r1**2)",
    advice="You return r squared. One more step gives r.",
)
radius(
    "disk stretched onto the ring",
    new="r1 + np.sqrt(y) * (r2 - r1)",
    advice="Shifting a full disk outwards by r1 is right only for r1 = 0. Solve y = F(r) for r.",
)
radius(
    "r1 ignored",
    new="r2 * np.sqrt(y)",
    advice="Your points fill the whole disk, hole and all. Where did r1 go?",
)
radius(
    "inner term dropped",
    new="np.sqrt(y * (r2**2 - r1**2))",
    advice="At y = 0 your radius is 0, and it should be r1. A term was lost in solving for r.",
)
radius(
    "r1 outside the root",
    new="r1 + np.sqrt(y * (r2**2 - r1**2))",
    advice="The root of a sum is not the sum of the roots. The r1 term belongs under the root.",
)
radius(
    "r1 squared outside the root",
    new="r1**2 + np.sqrt(y * (r2**2 - r1**2))",
    advice="The square root closes too early: it must cover the r1 term as well.",
)
radius(
    "first r1 not squared",
    new="np.sqrt(r1 + y * (r2**2 - r1**2))",
    advice="At y = 0 your radius is the root of r1. Check the units: one r1 lacks its square.",
)
radius(
    "second r1 not squared",
    new="np.sqrt(r1**2 + y * (r2**2 - r1))",
    advice="In the term that multiplies y, r1 lacks its square. Check that y = 1 gives r2.",
)
radius(
    "neither r1 squared",
    new="np.sqrt(r1 + y * (r2**2 - r1))",
    advice="Your formula has r1 where F(r) has r1 squared. Check the units.",
)
radius(
    "nothing squared",
    new="np.sqrt(r1 + y * (r2 - r1))",
    advice="Under the root you have lengths, and there should be squared lengths.",
)
radius(
    "square of the difference",
    new="np.sqrt(r1**2 + y * (r2 - r1) ** 2)",
    advice="The square of a difference is not the difference of the squares.",
)
radius(
    "area of the hole kept",
    new="np.sqrt(r1**2 + y * r2**2)",
    advice="At y = 1 your radius lies beyond r2. Check the factor that multiplies y.",
)
radius(
    "disk clipped to the ring",
    new="np.clip(r2 * np.sqrt(y), r1, r2)",
    advice="Points that fall in the hole pile up on its edge. Solve y = F(r); do not clip.",
)
radius(
    "inner term subtracted",
    new="np.sqrt(y * (r2**2 - r1**2) - r1**2)",
    advice="The r1 term has the wrong sign. It changes sign as it crosses the equals sign.",
)
radius(
    "CDF not inverted",
    new="(y**2 - r1**2) / (r2**2 - r1**2)",
    advice="You put the uniform numbers into F. They go into its inverse.",
)
radius(
    "inverted from the outside",
    new="np.sqrt(r2**2 - y * (r2**2 - r1**2))",
    advice="Your points are spread evenly, but you invert 1 - F. Here y = 0 should give r1.",
)
radius(
    "sorted",
    new="np.sort(np.sqrt(r1**2 + y * (r2**2 - r1**2)))",
    advice="Your radii are sorted. Keep them in the order of the draws.",
)
radius(
    "whole numbers",
    new="np.sqrt(r1**2 + y * (r2**2 - r1**2)).astype(type(r1))",
    advice="With whole numbers as limits, your radii lose their fractions. Keep them as floats.",
)

draws = partial(TASK.slip, style=inverse_cdf, old="gen.uniform(size=n)")
draws(
    "n as the lower limit",
    new="gen.uniform(n)",
    advice="You return one number. The first argument of `uniform` is a limit: name `size`.",
)
draws(
    "y drawn between the radii",
    new="gen.uniform(r1, r2, size=n)",
    advice="y is a probability, so it is drawn between 0 and 1, not between r1 and r2.",
)
draws(
    "normal draws",
    new="gen.normal(size=n)",
    advice="Your draws are Gaussian. The inverse CDF needs uniform ones.",
)
draws(
    "one draw repeated",
    new="np.full(n, gen.uniform())",
    advice="All your radii come from one draw. Each point needs its own.",
)
draws(
    "no draws",
    new="np.linspace(0, 1, n)",
    advice="Your y values are equally spaced. Draw them from gen.",
)
draws(
    "own generator",
    new="np.random.RandomState(123).uniform(size=n)",
    advice="You draw from a generator with a fixed seed. Use `gen` just as it is given.",
)
draws(
    "global generator",
    new="np.random.uniform(size=n)",
    advice="Your draws do not come from `gen`, so its seed cannot reproduce them.",
)
draws(
    "angles drawn too",
    new="gen.uniform(size=(2, n))[0]",
    advice="You take 2n numbers from gen. Only radii are asked for, so draw no angles.",
)
draws(
    "column",
    new="gen.uniform(size=(n, 1))",
    advice="Your radii form a column. The shape should be (n,).",
)
draws(
    "fixed number of draws",
    new="gen.uniform(size=1000)",
    advice="You draw 1,000 numbers, whatever n is.",
)
draws(
    "draws clipped",
    new="gen.uniform(size=n).clip(1e-3, 1 - 1e-3)",
    advice="Your y is kept away from 0 and 1. Use the draws as they come.",
)
radius(
    "r2 doubled",
    new="np.sqrt(r1**2 + y * (r2 * 2 - r1**2))",
    advice="r2 is doubled where it should be squared. A power is **, not *.",
)
radius(
    "r1 doubled",
    new="np.sqrt(r1 * 2 + y * (r2**2 - r1 * 2))",
    advice="r1 is doubled where it should be squared. A power is **, not *.",
)
radius(
    "both radii doubled",
    new="np.sqrt(r1 * 2 + y * (r2 * 2 - r1 * 2))",
    advice="Each radius is doubled where it should be squared. A power is **, not *.",
)
radius(
    "halved for the root",
    new="(r1**2 + y * (r2**2 - r1**2)) / 2",
    advice="You halve r squared. A root is ** 0.5: * 0.5 and ** 1 / 2 both halve.",
)
radius(
    "no root and no inner term",
    new="y * (r2**2 - r1**2)",
    advice="This is r squared minus r1 squared. Two more steps give r.",
)
radius(
    "r1 cut to a whole number",
    new="np.sqrt(int(r1) ** 2 + y * (r2**2 - int(r1) ** 2))",
    advice="r1 loses its fraction. The radii need not be whole numbers.",
)
radius(
    "coarse table",
    new="np.interp(y, (np.linspace(r1, r2) ** 2 - r1**2) / (r2**2 - r1**2), np.linspace(r1, r2))",
    advice="Interpolating in a table only approximates the inverse. Solve y = F(r) exactly.",
)


@TASK.mistake("`gen` does not move on, so each call repeats the last. Draw from it, not a copy.")
def copy_of_the_generator(r1, r2, n, gen):
    return np.sqrt(copy.deepcopy(gen).uniform(r1**2, r2**2, n))
