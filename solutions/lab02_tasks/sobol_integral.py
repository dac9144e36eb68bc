"""Problem 4a: an integral from randomly shifted Sobol points, with its error."""

import statistics
from functools import partial

import numpy as np
from scipy import stats
from scipy.stats import qmc

from mlcourse.authoring.tasks import Case, Code, Generated, Property, Task

SETUP = '''
from lab02_integrands import boltzmann, product, wave

def random_shifts(R, D, seed):
    """Return R shifts in the unit cube of D dimensions."""
    return np.random.RandomState(seed).uniform(size=(R, D))
'''


def case(claim, f, m, shifts, **options):
    array = shifts if isinstance(shifts, str) else f"np.array({shifts})"
    return Case(claim, f"shifts = {array}\nsobol_integral({f}, {m}, shifts)", **options)


def few_shifts(rng, size):
    """Return arguments with shifts that may be 0 or repeat. No shifted point lands exactly on 1."""
    D, R = rng.integers(1, 4), rng.integers(2, 5)
    shifts = rng.choice([np.zeros(D), rng.choice([0.13, 0.41, 0.87], D)], R)
    shifts[rng.integers(R)] = rng.choice([0.07, 0.59, 0.72], D)  # So that the error is not 0.
    return Code("wave"), size, shifts


def cases(part):
    """Return the same inputs for each result, so that a slip in one costs only its own points."""
    both = partial(case, only=[part])
    return [
        both("two points on a line, two shifts", "product", 1, [[0.13], [0.71]]),
        both("four points in a square", "product", 2, [[0.13, 0.58], [0.91, 0.34], [0.47, 0.06]]),
        both("a function of both signs", "wave", 4, "random_shifts(R=5, D=3, seed=1)"),
        both("2,048 points in six dimensions", "boltzmann", 11, "random_shifts(R=2, D=6, seed=2)"),
        Generated(
            f"the {part} from a few shifts",
            few_shifts,
            visible=5,
            hidden=3,
            sizes=range(4),
            only=[part],
        ),
        both("five dimensions", "boltzmann", 7, "random_shifts(R=7, D=5, seed=11)", hidden=True),
    ]


TASK = Task(
    "sobol_integral",
    setup=SETUP,
    returns=["estimate", "error"],
    hints=[
        "Print the points for m = 2 and D = 2. Add one shift to them by hand: which leave the "
        "square, and where do they come back in?",
        "Make the points once, since a Sobol object moves on each time that you ask it. Each row "
        "of shifts then gives one number. The error comes from those R numbers alone.",
        "For each shift, add it to all the points, wrap them with % 1, and average f there. "
        "Return the mean of those averages, and their standard deviation divided by the square "
        "root of R. Give np.std the option ddof=1, which puts R - 1 in its denominator.",
    ],
    properties=[
        Property("averages over the shifted Sobol points", cases("estimate")),
        Property(
            "finds the error from the scatter between shifts",
            [
                *cases("error"),
                case("40 shifts", "wave", 1, "random_shifts(R=40, D=1, seed=5)", only=["error"]),
            ],
        ),
        Property(
            "handles special sizes and leaves its arguments unchanged",
            [
                case(claim, *inputs, only=["estimate"], hidden=hidden)
                for claim, *inputs, hidden in [
                    ("a single point", "boltzmann", 0, [[0.37], [0.84], [0.12]], False),
                    ("no shift at all", "wave", 2, [[0.0, 0.0], [0.0, 0.0]], False),
                    ("four of everything", "wave", 2, "random_shifts(R=4, D=4, seed=3)", False),
                    ("many shifts", "product", 1, "random_shifts(R=40, D=2, seed=4)", False),
                    ("two of everything", "wave", 1, [[0.64, 0.21], [0.43, 0.88]], True),
                    ("one point in space", "product", 0, "random_shifts(R=2, D=3, seed=12)", True),
                ]
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def shift_by_shift(f, m, shifts):
    R, D = shifts.shape
    engine = qmc.Sobol(D, scramble=False)
    points = engine.random_base2(m)
    means = []
    for shift in shifts:
        values = f((points + shift) % 1)
        means.append(np.mean(values))
    return np.mean(means), np.std(means, ddof=1) / np.sqrt(R)


@TASK.style
def one_call(f, m, shifts):
    R, D = shifts.shape
    points = np.modf(shifts[:, None] + qmc.Sobol(d=D, scramble=False).random(2**m))[0]
    values = f(points.reshape(-1, D)).reshape(R, -1)
    return values.mean(), stats.sem(values.mean(axis=1))


@TASK.style
def point_by_point(f, m, shifts):
    totals = [0.0] * len(shifts)
    for point in qmc.Sobol(len(shifts[0]), scramble=False).random_base2(m):
        for r, shift in enumerate(shifts):
            moved = [c - 1 if c >= 1 else c for c in point + shift]
            totals[r] += float(f(np.array([moved]))[0]) / 2**m
    return [statistics.mean(totals), (statistics.variance(totals) / len(totals)) ** 0.5]


@TASK.style
def engine_reset(f, m, shifts):
    engine, R = qmc.Sobol(shifts.shape[1], scramble=False), len(shifts)
    found = np.zeros(R)
    for r in range(R):
        u = engine.reset().random(1 << m) + shifts[r]
        found[r] = f(u - np.floor(u)).sum() / len(u)
    centre = found.sum() / R
    return np.array([centre, np.linalg.norm(found - centre) / np.sqrt(R * (R - 1))])


slip = partial(TASK.slip, style=shift_by_shift)
move = partial(slip, old="(points + shift) % 1")
move(
    "not wrapped",
    new="points + shift",
    advice="Your shifted points leave the unit cube. Wrap them back in.",
)
move(
    "clipped",
    new="np.clip(points + shift, 0, 1)",
    advice="Points that leave the cube pile up on its faces. They should re-enter opposite.",
)
move("not shifted", new="points", advice="Every copy uses the same points. Add its shift to each.")
move("shift subtracted", new="(points - shift) % 1", advice="You subtract the shift. Add it.")
move(
    "shifts pile up",
    new="(points := (points + shift) % 1)",
    advice="Each shift is added on top of those before it. Start each copy from the same points.",
)
move(
    "one shift for every axis",
    new="(points + shift[0]) % 1",
    advice="You move every coordinate by the same amount. A shift has an entry for each axis.",
)
move(
    "new points for each shift",
    new="((engine.random(2**m) if means else points) + shift) % 1",
    advice="Each copy takes the next points of the sequence. All should use the first 2**m.",
)
draw = partial(slip, old="engine.random_base2(m)")
draw("m points", new="engine.random(m)", advice="You take m points. The problem asks for 2**m.")
draw(
    "m squared points",
    new="engine.random(m**2)",
    advice="You take m**2 points. The problem asks for 2**m.",
)
draw(
    "origin skipped",
    new="engine.random(2**m + 1)[1:]",
    advice="You skip the first point, the origin. The set is only even with it.",
)
slip(
    "values summed",
    old="np.mean(values)",
    new="np.sum(values)",
    advice="You add up the values of f. Each copy's estimate is their mean.",
)
slip(
    "last copy only",
    old="return np.mean(means)",
    new="return means[-1]",
    advice="You return the estimate of the last copy. Average all R of them.",
)
error = partial(slip, old="np.std(means, ddof=1) / np.sqrt(R)")
error(
    "R in the variance",
    new="np.std(means) / np.sqrt(R)",
    advice="Your variance is divided by R, NumPy's default. The formula has R - 1.",
)
error(
    "scatter of one copy",
    new="np.std(means, ddof=1)",
    advice="This is the scatter of a single copy. The mean of R copies is more precise.",
)
error(
    "error divided by R",
    new="np.std(means, ddof=1) / R",
    advice="You divide the scatter by R. An error falls as the square root of R.",
)
error(
    "error divided by the points",
    new="np.std(means, ddof=1) / np.sqrt(2**m)",
    advice="You divide by the root of the number of points. It is R copies that you average.",
)
error(
    "squared error",
    new="np.var(means, ddof=1) / R",
    advice="This is the variance of the estimate. The error is its square root.",
)
error(
    "error of independent points",
    new="np.std([f((points + s) % 1) for s in shifts], ddof=1) / np.sqrt(R * 2**m)",
    advice="You use the scatter of the values of f, as if the points were independent. Only the "
    "R copies are.",
)
