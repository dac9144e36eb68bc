"""Problem 1: the exact chance of a run, from a Markov chain."""

from fractions import Fraction
from functools import partial
from math import comb

import numpy as np

from mlcourse.authoring.tasks import Case, Generated, Picture, Property, Task

call = "exact_run_chance(n={}, k={}, p={})".format


def case(claim, n, k, p, **options):
    return Case(claim, call(n, k, p), **options)


def ordinary(rng, size):
    return call(size, rng.integers(2, min(size, 6)), round(rng.uniform(0.2, 0.9), 2))


def extreme(rng, size):
    k = rng.choice([1, size - 1, size, size + 1, size + 2])
    return call(size, k, rng.choice([0.0, 1e-13, 0.5, 0.998, 1.0, 1.0]))


TASK = Task(
    "exact_run_chance",
    hints=[
        "Draw the states for k = 2 as three circles, with an arrow for each success and each "
        "failure. Which arrows leave the last circle?",
        "There are k + 1 states. Every row of T sums to 1: each row but the last has two entries "
        "that are not 0, and the last has one. A step is a matrix product, @. For arrays, ** and "
        "* work entry by entry, so neither takes a step.",
        "In each row i from 0 to k - 1, put p in column i + 1, and 1 - p in column 0. Put 1 in "
        "T[k, k]. Start with a vector that has all the probability in state 0. For each trial, "
        "take the matrix product of that vector, on the left, with T. Then read off entry k.",
    ],
    picture=Picture(
        "A run of 3 or more, with p = 0.6",
        "ns = range(1, 21)\nlist(ns), [exact_run_chance(n, 3, 0.6) for n in ns]",
        xlabel="trials, n",
        ylabel="chance",
    ),
    properties=[
        Property(
            "is right for a few trials",
            [
                case("two in a row, in three trials", 3, 2, 0.3),
                case("two in a row, in six trials", 6, 2, 0.37),
                case("just room for two runs", 5, 2, 0.44),
                case("three in a row, in eight trials", 8, 3, 0.62),
                case("four in a row, in eleven trials", 11, 4, 0.83),
                Generated("a few trials", ordinary, visible=10, hidden=4, sizes=range(3, 9)),
            ],
        ),
        Property(
            "is right for many trials",
            [
                case("five in a row, in 60 fair tosses", 60, 5, 0.5),
                case("seven in a row, in 100 trials", 100, 7, 0.7),
                case("3,000 trials", 3000, 9, 0.43),
                case("a long run of likely successes", 317, 41, 0.91),
                case("a run of 64", 70, 64, 0.97),
                Generated("more trials", ordinary, visible=4, hidden=2, sizes=range(20, 200, 30)),
                case("1,501 trials", 1501, 13, 0.61, hidden=True),
            ],
        ),
        Property(
            "handles extreme cases and tiny chances",
            [
                case("a single trial", 1, 1, 0.27),
                case("a run that needs every trial", 4, 4, 0.58),
                case("a run that cannot fit", 3, 5, 0.9),
                case("any success will do", 9, 1, 0.13),
                case("success is impossible", 6, 2, 0.0),
                case("success is certain", 6, 4, 1.0),
                # Only sums and products of positive numbers, so the relative tolerance is enough.
                case("a chance far below 1e-16", 40, 17, 0.031, atol=0),
                Generated(
                    "extreme inputs", extreme, visible=18, hidden=8, sizes=range(2, 8), atol=0
                ),
                case("another tiny chance", 90, 29, 0.11, atol=0, hidden=True),
            ],
        ),
    ],
)


@TASK.style
def matrix_power(n, k, p):
    T = np.zeros((k + 1, k + 1))
    for i in range(k):
        T[i, i + 1] = p
        T[i, 0] = 1 - p
    T[k, k] = 1
    final = np.linalg.matrix_power(T, n)[0]
    return final[k]


@TASK.style
def plain_lists(n, k, p):
    streaks, done = [1.0] + [0.0] * (k - 1), 0.0
    for _ in range(n):
        done += p * streaks[-1]
        streaks = [(1 - p) * sum(streaks)] + [p * chance for chance in streaks[:-1]]
    return done


@TASK.style
def columns_for_states(n, k, p):
    step = p * np.eye(k + 1, k=-1)
    step[0, :k], step[k, k] = 1 - p, 1
    state = np.eye(k + 1)[0]
    for _ in range(n):
        state = step @ state
    return state[-1]


@TASK.style
def first_run_ends_here(n, k, p):
    chance = [0.0] * k + [p**k]
    for t in range(k + 1, n + 1):
        chance.append(chance[-1] + (1 - chance[t - k - 1]) * (1 - p) * p**k)
    return chance[n]


@TASK.style
def inclusion_and_exclusion(n, k, p):
    p = Fraction(str(p))

    def series(t):
        return sum(comb(t - j * k, j) * ((p - 1) * p**k) ** j for j in range(t // (k + 1) + 1))

    return float(1 - series(n) + p**k * series(n - k))


slip = partial(TASK.slip, style=matrix_power)
slip(
    "last state leaks away",
    old="T[k, k] = 1",
    new="T[k, k] = 0",
    advice="Probability vanishes once it has reached state k. The last row of T must sum to 1 too.",
)
slip(
    "last state resets",
    old="T[k, k] = 1",
    new="T[k, k], T[k, 0] = p, 1 - p",
    advice="This is the chance that the last k trials succeed. A later failure cannot undo a run, "
    "so nothing leaves state k.",
)
slip(
    "last state needs successes",
    old="T[k, k] = 1",
    new="T[k, k] = p",
    advice="You stay in state k only after a success. You stay there whatever happens.",
)
slip(
    "failure keeps the streak",
    old="T[i, 0]",
    new="T[i, i]",
    advice="This is the chance of k successes anywhere. A failure sends the streak back to 0.",
)
slip(
    "failure steps back by one",
    old="T[i, 0]",
    new="T[i, max(i - 1, 0)]",
    advice="A failure shortens your streak by one. It should end the streak altogether.",
)
slip(
    "failures left out",
    old="T[i, 0] = 1 - p",
    new="T[i, 0] = 0",
    advice="You count only a run that starts at the first trial. After a failure, the chain goes "
    "on from state 0.",
)
slip(
    "success and failure swapped",
    old="T = np.zeros",
    new="p = 1 - p\n    T = np.zeros",
    advice="This is the chance of a run of failures. It is p that lengthens the streak.",
)
slip(
    "fair coin",
    old="T = np.zeros",
    new="p = 0.5\n    T = np.zeros",
    advice="Your trials succeed half of the time, whatever p is.",
)
slip(
    "run one too long",
    old="T = np.zeros",
    new="k += 1\n    T = np.zeros",
    advice="You wait for k + 1 successes in a row. A run of exactly k counts too.",
)
slip(
    "one state too few",
    old="T = np.zeros",
    new="k -= 1\n    T = np.zeros",
    advice="You stop at k - 1 successes in a row. From 0 to k there are k + 1 states.",
)
slip(
    "one trial too few",
    old="(T, n)",
    new="(T, n - 1)",
    advice="Your chain takes n - 1 steps. It needs one for each of the n trials.",
)
slip(
    "one trial too many",
    old="(T, n)",
    new="(T, n + 1)",
    advice="Your chain takes n + 1 steps. Does your product start from T, which is already one?",
)
slip(
    "power of each entry",
    old="np.linalg.matrix_power(T, n)",
    new="(T**n)",
    advice="T**n raises each entry to a power. Taking n steps needs products of matrices.",
)
slip(
    "rows and columns swapped",
    old="(T, n)",
    new="(T.T, n)",
    advice="You find the chance of going from state k to state 0. With T[i, j] as in the text, "
    "the row of probabilities stands to the left of T.",
)
slip(
    "chance of no run",
    old="final[k]",
    new="final[:k].sum()",
    advice="This is the chance that there is no such run. Return the probability of state k.",
)
slip(
    "one minus the rest",
    old="final[k]",
    new="1 - final[:k].sum() if final[k] > 1e-16 else 0.0",
    advice="A tiny chance is lost to rounding. Do you subtract from 1? Read it from state k.",
)


@TASK.mistake("The windows of k trials overlap, so they are not independent. Follow the chain.")
def independent_windows(n, k, p):
    return 1 - (1 - p**k) ** max(n - k + 1, 0)


@TASK.mistake("Adding up the windows of k trials counts some sequences twice. Follow the chain.")
def windows_added_up(n, k, p):
    return max(n - k + 1, 0) * p**k
