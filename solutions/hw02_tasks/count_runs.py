"""Problem 3: the runs in a sequence of trials."""

import re
from collections import Counter
from functools import partial
from itertools import groupby, product

import numpy as np
from scipy import ndimage

from mlcourse.authoring.tasks import Case, Generated, Property, Task

Hidden = partial(Case, hidden=True)

# Every way in which two or three runs can compare in length, from (1, 1) to (3, 2, 1).
RANKINGS = [
    lengths
    for runs in (2, 3)
    for lengths in product((1, 2, 3), repeat=runs)
    if len(set(lengths)) == max(lengths)
]


def trials(rng, lengths, before, after):
    """Return runs of these lengths, with so many failures before the first and after the last."""
    xs = []
    for length in lengths:
        xs += [0] * (rng.choice([1, 1, 2]) if xs else before) + [1] * length
    return xs + [0] * after


def list_or_array(rng, xs):
    return np.array(xs) if rng.random() < 0.5 else xs


def inner_runs(rng, size):
    return trials(rng, rng.integers(1, 5, size), 1, rng.integers(1, 3))


def outer_runs(rng, size):
    return list_or_array(rng, trials(rng, rng.integers(1, 6, size), rng.integers(3), 0))


def ranked_runs(rng, size):
    return list_or_array(rng, trials(rng, RANKINGS[size], 0, 0))


def as_booleans(rng, size):
    """Hold the answer against itself, so that a slip at an end costs its points only once."""
    xs = trials(rng, rng.integers(1, 4, size), 0, 0)
    booleans = rng.choice(["np.array(xs) == 1", "[x == 1 for x in xs]"])
    return f"xs = {xs}\ncount_runs({booleans}) == count_runs(xs)"


TASK = Task(
    "count_runs",
    hints=[
        "Read through the example with a finger. What one number do you keep in your head?",
        "Keep the length of the current run. A success makes it longer, and a failure ends it. "
        "What else can end a run?",
        "At each failure, add one to the tally for the current length, unless that length is "
        "zero, and then set the length back to zero. Do the same once more after the last trial. "
        "A Counter() makes a good tally, since a length that it has not seen counts as 0.",
    ],
    properties=[
        Property(
            "counts the runs of each length",
            [
                Case("one run", "count_runs(np.array([0, 1, 1, 1, 0]))"),
                Case(
                    "a second call",
                    "count_runs([0, 1, 1, 0])\ncount_runs([0, 1, 1, 0])",
                    advice="The second call is wrong. Does your function keep anything from one "
                    "call to the next? Make the tally inside it, not as a global or a "
                    "default argument.",
                ),
                Case("lengths that recur", "count_runs(np.array([0, 1, 1, 0, 0, 1, 0, 1, 1, 0]))"),
                Case("lengths with a gap", "count_runs(np.array([0, 1, 1, 1, 1, 0, 0, 1, 0, 0]))"),
                Case(
                    "300 runs",
                    "count_runs(np.array([0, 1, 1, 0] * 300))",
                    advice="A few runs are counted well, and many are not. Is a count capped, or "
                    "kept in a small integer type?",
                ),
                Case(
                    "long runs",
                    "count_runs(np.repeat([0, 1, 0, 1, 0], [2, 12, 1, 301, 3]))",
                    advice="Short runs are right, and long ones are not. Is a length capped, or "
                    "kept in a small integer type?",
                ),
                Case(
                    "a run of every length up to 24",
                    "count_runs([x for length in range(1, 25) for x in [0] + [1] * length + [0]])",
                    advice="A few lengths are counted well, and many are not. Return every "
                    "length that occurs.",
                ),
                Generated("a few runs", inner_runs, visible=3, hidden=2, sizes=range(1, 7)),
                Hidden(
                    "seven runs",
                    "count_runs(np.repeat([0, 1] * 7 + [0], "
                    "[1, 3, 2, 1, 1, 3, 4, 6, 1, 3, 2, 1, 1, 270, 2]))",
                ),
                Hidden("520 runs", "count_runs(np.array([0, 1, 0, 0, 1, 1, 1, 0] * 260))"),
            ],
        ),
        Property(
            "counts runs that touch an end",
            [
                Case("a run at the end", "count_runs([0, 1, 1])"),
                Case("a run at the start", "count_runs([1, 1, 1, 0, 1, 0])"),
                Case(
                    "runs at both ends",
                    "count_runs([1, 1, 0, 1, 1, 0, 1, 1])",
                    advice="Each end is right by itself, but not both together. The sequence "
                    "does not wrap around, and the last run adds to its tally like any "
                    "other.",
                ),
                Case(
                    "a single success",
                    "count_runs([1])",
                    advice="A sequence with no failure in it is one run, as long as the sequence.",
                ),
                Case(
                    "nothing but successes",
                    "count_runs([1, 1, 1, 1, 1])",
                    advice="A sequence with no failure in it is one run, as long as the sequence.",
                ),
                Case("two trials", "[count_runs(xs) for xs in ([1, 0], [0, 1], [1, 1])]"),
                Case("the example", "count_runs([0, 1, 0, 1, 1, 0, 0, 0, 0, 1])"),
                Case("the example, extended", "count_runs([0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 1, 1])"),
                Case(
                    "a middle length at both ends", "count_runs([1, 1, 0, 1, 0, 1, 1, 1, 0, 1, 1])"
                ),
                Case("an array that ends in a run", "count_runs(np.array([1, 0, 1, 1]))"),
                Case(
                    "long runs count the same at the ends as inside",
                    "xs = [1] * 260 + [0, 1, 0] + [1] * 270\n"
                    "count_runs(xs) == count_runs([0] + xs + [0])",
                    advice="A long run is counted differently when it touches an end.",
                ),
                Generated(
                    "short and long runs in every order",
                    ranked_runs,
                    visible=len(RANKINGS),
                    hidden=0,
                    sizes=range(len(RANKINGS)),
                ),
                Generated(
                    "a few runs, up to the end", outer_runs, visible=7, hidden=5, sizes=range(1, 7)
                ),
                Case(
                    "1,000 tosses of a coin",
                    "count_runs(np.random.default_rng(1234).integers(2, size=1000))",
                ),
                Hidden("one unbroken run", "count_runs(np.ones(9, dtype=int))"),
            ],
        ),
        Property(
            "takes any kind of sequence and leaves it unchanged",
            [
                Case("a list of integers", "count_runs([0, 1, 0, 1, 1, 0])"),
                Case("no successes", "count_runs([0, 0, 0])"),
                Case("a single failure", "count_runs([0])"),
                Case("no trials", "count_runs([])"),
                Case(
                    "a list of booleans",
                    "count_runs([False, True, True, False, True, False])",
                    advice="0 and 1 work, but booleans do not. As text True is not '1', and "
                    "np.diff of booleans has no sign. Convert them to integers.",
                ),
                Case(
                    "an array of booleans",
                    "count_runs(np.array([0, 1, 1, 0, 0, 1, 0]) == 1)",
                    advice="0 and 1 work, but booleans do not. As text True is not '1', and "
                    "np.diff of booleans has no sign. Convert them to integers.",
                ),
                Case("an array of integers", "count_runs(np.array([0, 1, 1, 0, 0, 1, 1, 0]))"),
                Case("a long run of booleans", "count_runs(np.abs(np.arange(-9, 9)) < 7)"),
                Generated(
                    "booleans give the same counts as 0 and 1",
                    as_booleans,
                    visible=3,
                    hidden=1,
                    sizes=range(1, 4),
                    advice="Booleans give other counts than 0 and 1 do. Convert them to "
                    "integers first.",
                ),
                Hidden("an array with no successes", "count_runs(np.zeros(7, dtype=bool))"),
                Hidden("an empty array", "count_runs(np.array([], dtype=int))"),
                Hidden("2,500 booleans", "count_runs(np.sin(np.arange(2500) ** 2 / 999) > 0.3)"),
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def loop(xs):  # This one stands in while run_prob is graded.
    counts = Counter()
    run = 0
    for x in np.ravel(xs).tolist():
        if x:
            run += 1
        elif run:
            counts[run] += 1
            run = 0
    if run > 0:
        counts[run] += 1
    return counts


@TASK.style
def grouped(xs):
    lengths = [len(list(group)) for value, group in groupby(xs) if value]
    return Counter(lengths)


@TASK.style
def edges(xs):
    steps = np.diff(np.concatenate([[0], xs, [0]]))
    lengths = np.where(steps == -1)[0] - np.where(steps == 1)[0]
    return dict(zip(*np.unique(lengths, return_counts=True), strict=True))


@TASK.style
def text(xs):
    digits = "".join(str(int(x)) for x in xs)
    return dict(Counter(map(len, re.findall("1+", digits))))


@TASK.style
def labelled_regions(xs):
    labels, _ = ndimage.label(np.append(xs, 0))
    return Counter(np.bincount(labels)[1:])


TASK.slip(
    "counted at every trial",
    loop,
    "run += 1\n",
    "run += 1\n            counts[run] += 1\n",
    "You count a run while it is still growing. Count it once, when it ends.",
)
last = partial(TASK.slip, style=loop, old="if run > 0:\n        counts[run] += 1")
last(
    "last run dropped",
    new="pass",
    advice="A run that reaches the end is never counted, because no failure follows it.",
)
last(
    "last run counted when empty",
    new="counts[run] += 1",
    advice="When the last trial is a failure you count a run of length 0. Leave that out.",
)
last(
    "last run overwrites",
    new="if run > 0:\n        counts[run] = 1",
    advice="The final run resets the tally for its length to 1. It should add to it.",
)
last(
    "lone last success dropped",
    new="if run > 1:\n        counts[run] += 1",
    advice="A single success at the very end is a run too, of length 1.",
)
last(
    "last run dropped if new and short",
    new="if run in counts or run > max(counts, default=0):\n        counts[run] += 1",
    advice="The final run is lost when its length is new, and not the longest. Count it as you "
    "count any other run.",
)
last(
    "last trial read",
    new="if xs[-1]:\n        counts[run] += 1",
    advice="An empty sequence has no first or last trial to look at. It gives an empty mapping.",
)
TASK.slip(
    "runs of length zero",
    loop,
    "elif run:",
    "else:",
    "You count a run of length 0 at a failure that ends no run. Leave those out.",
)
TASK.slip(
    "length never reset",
    loop,
    "            run = 0\n",
    "",
    "The length carries on after a failure. Start it again from zero.",
)
TASK.slip(
    "first trial skipped",
    loop,
    ".tolist()",
    ".tolist()[1:]",
    "The first trial is never looked at, so a run at the start comes out one short.",
)
TASK.slip(
    "last trial skipped",
    loop,
    ".tolist()",
    ".tolist()[:-1]",
    "The last trial is never looked at, so a run at the end comes out one short.",
)

kept = partial(TASK.slip, style=grouped, old="if value]")
kept(
    "failures counted",
    new="if not value]",
    advice="You count runs of failures. A success is a 1 or True.",
)
kept(
    "both kinds counted",
    new="]",
    advice="You count runs of failures as well. Only runs of successes are wanted.",
)
kept(
    "compared by identity",
    new="if value is True]",
    advice="No success is recognised. Do you test with `is True`? That is false for 1.",
)

tally = partial(TASK.slip, style=grouped, old="Counter(lengths)")
tally(
    "list of lengths",
    new="lengths",
    advice="You return the length of each run. Tally them into a mapping from length to count.",
)
tally(
    "counts stuck at one",
    new="dict.fromkeys(lengths, 1)",
    advice="Every count is 1. When a length comes up again, add to its count.",
)
tally(
    "every prefix counted",
    new="Counter(k for length in lengths for k in range(1, length + 1))",
    advice="A run also counts under every shorter length. Count it once, when it has ended.",
)
tally(
    "every window counted",
    new="Counter(k for n in lengths for k in range(1, n + 1) for _ in range(n - k + 1))",
    advice="You count every stretch of successes inside a run. Count only the whole run.",
)
tally(
    "successes counted",
    new="{k: k * count for k, count in Counter(lengths).items()}",
    advice="Your values count the successes in the runs. Each run should count once.",
)
tally(
    "single successes dropped",
    new="Counter(length for length in lengths if length > 1)",
    advice="A lone success is a run too, of length 1.",
)
tally(
    "lengths one too long",
    new="Counter(length + 1 for length in lengths)",
    advice="Every run is one too long. Does the failure beside it get counted?",
)
tally(
    "absent lengths listed",
    new="{k: lengths.count(k) for k in range(1, max(lengths, default=0) + 1)}",
    advice="Leave out the lengths that never occur.",
)
tally(
    "long runs dropped",
    new="Counter(length for length in lengths if length < 10)",
    advice="Long runs are missing. A run can be as long as the whole sequence.",
)
TASK.slip(
    "booleans as text",
    text,
    "str(int(x))",
    "str(x)",
    "Booleans are not recognised. As text, True is not '1'.",
)
TASK.slip(
    "return inside the loop",
    loop,
    "            run = 0\n",
    "            run = 0\n        return counts\n",
    "You stop after the first trial. Is your `return` indented inside the loop?",
)
TASK.slip(
    "return after the first run",
    loop,
    "            run = 0\n",
    "            return counts\n",
    "You stop when the first run ends. Is your `return` indented inside the loop?",
)


@TASK.mistake("A run at the start is lost, because no failure comes before it.")
def first_run_dropped(xs):
    failures = np.flatnonzero(np.append(xs, 0) == 0)
    return Counter(int(gap) for gap in np.diff(failures) - 1 if gap)


@TASK.mistake("Runs at the two ends are lost: you see only runs with a failure on both sides.")
def both_ends_dropped(xs):
    failures = np.flatnonzero(np.asarray(xs) == 0)
    return Counter(int(gap) for gap in np.diff(failures) - 1 if gap)


@TASK.mistake("The caller's list grows by one failure. Add yours to a copy.")
def appends_to_the_list(xs):
    xs = xs if isinstance(xs, list) else list(xs)
    xs.append(0)
    return Counter(len(list(group)) for value, group in groupby(xs) if value)


@TASK.mistake("For an array, a run at the end is lost. There + adds to each entry, not to the end.")
def adds_a_list_to_an_array(xs):
    counts, run = Counter(), 0
    for x in xs + [0]:
        if run and not x:
            counts[run] += 1
        run = run + 1 if x else 0
    return counts


@TASK.mistake("You count runs of length 0 between failures and at the ends. Leave those out.")
def counts_empty_pieces(xs):
    return Counter(map(len, "".join(str(int(x)) for x in xs).split("0")))
