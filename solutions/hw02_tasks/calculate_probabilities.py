"""Problem 1: the probabilities of two events."""

import math
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from mlcourse.authoring.tasks import Case, Generated, Property, Task, literal

RESULTS = ["P(A)", "P(B)", "P(A and B)", "P(A|B)", "P(B|A)"]
HIDDEN = {"hidden": True}

# Every p here sums to exactly 1 in floating point, as the original homework's stub insists. That
# is why the denominators are powers of two.
SETUP = '''
def four_quarters():
    """Return 400 probabilities, of which each hundred sums to 1/4, and two random events."""
    gen = np.random.RandomState(123)
    rows = gen.uniform(size=(4, 100))
    p = (rows / rows.sum(axis=1, keepdims=True)).ravel() / 4
    return p, gen.uniform(size=400) < 0.3, gen.uniform(size=400) > 0.6

def random_space(N, seed):
    """Return N uneven probabilities and two random events."""
    gen = np.random.RandomState(seed)
    edges = np.sort(gen.randint(2**30, size=N - 1))
    p = np.diff(edges, prepend=0, append=2**30) / 2**30
    return p, gen.uniform(size=N) < 0.65, gen.uniform(size=N) < 0.4
'''


def call(p, A, B):
    return f"p = {p}\nA = {literal(A)}\nB = {literal(B)}\ncalculate_probabilities(p, A, B)"


def mask(digits):
    return np.array([digit == "1" for digit in digits])


def space(claim, p, A, B, **options):
    return Case(claim, call(p, mask(A), mask(B)), **options)


def few_outcomes(rng, size):
    """Return a call with tied and impossible outcomes, and events that are often related."""
    while True:
        counts = rng.multinomial(rng.choice([8, 16]), np.full(size, 1 / size))
        A, other = rng.random((2, size)) < 0.6
        B = rng.choice([other, other, other, ~A, A | other, A & other, rng.permutation(A)])
        if counts[A].any() and counts[B].any():
            return call(f"{literal(counts)} / {counts.sum()}", A, B)


def ordinary(only):
    # Three decimals are enough here, so that a loss of precision costs only the last property.
    case, small = partial(Case, only=only, atol=6e-4), partial(space, only=only, atol=6e-4)
    return [
        small("five unequal outcomes", "np.array([11, 29, 41, 13, 34]) / 128", "11100", "01110"),
        small(
            "events that share several outcomes",
            "np.array([3, 59, 17, 83, 7, 37, 50]) / 256",
            "1101011",
            "0111001",
        ),
        case(
            "independent events among 400 outcomes",
            "p, _, _ = four_quarters()\ni = np.arange(400)\n"
            "calculate_probabilities(p, i < 200, (i >= 100) & (i < 300))",
        ),
        case("random events among 400 outcomes", "calculate_probabilities(*four_quarters())"),
        case("2,503 outcomes", "calculate_probabilities(*random_space(2503, seed=1))"),
        small("five outcomes", "np.array([71, 13, 97, 23, 52]) / 256", "10111", "11001", **HIDDEN),
        case("1,709 outcomes", "calculate_probabilities(*random_space(1709, seed=8))", **HIDDEN),
    ]


UNEVEN = "np.array([19, 5, 61, 43]) / 128"

TASK = Task(
    "calculate_probabilities",
    setup=SETUP,
    returns=RESULTS,
    hints=[
        "An event is a set of outcomes, and its probability is the total of theirs.",
        "Indexing an array with a boolean mask keeps the entries where the mask is True. Which "
        "mask marks the outcomes that are in both events?",
        "The mask A & B marks the outcomes in both events. Add up the entries of p that A keeps, "
        "those that B keeps, and those that A & B keeps. Each conditional probability is that "
        "third total divided by the probability of the event after the bar.",
    ],
    properties=[
        Property("adds up the outcomes of each event", ordinary(RESULTS[:2])),
        Property("finds the joint and conditional probabilities", ordinary(RESULTS[2:])),
        Property(
            "handles special events and changes no argument",
            [
                space(
                    "unlikely events, to every digit",
                    "np.array([2113, 9701, 3889, 2**20 - 15703]) / 2**20",
                    "1100",
                    "0110",
                ),
                Case(
                    "the same events with other probabilities",
                    call(UNEVEN, mask("1100"), mask("0111"))
                    + "\ncalculate_probabilities(p[::-1], A, B)",
                    advice="The second call is wrong. Does your function keep anything from one "
                    "call to the next?",
                ),
                space(
                    "a single outcome",
                    "np.array([1.0])",
                    "1",
                    "1",
                    advice="With one outcome, all five results are exactly 1. Is a value capped, "
                    "or the outcome skipped?",
                ),
                space(
                    "events with nothing in common",
                    UNEVEN,
                    "1000",
                    "0110",
                    advice="Disjoint events have joint and conditional probabilities of 0. Only "
                    "the given event's probability belongs in a denominator or a guard.",
                ),
                space("A lies inside B", UNEVEN, "0010", "0111"),
                space("B lies inside A", UNEVEN, "1101", "1001"),
                space("the same event twice", UNEVEN, "1010", "1010"),
                space("A is certain", UNEVEN, "1111", "0101"),
                space("only the first outcome is shared", UNEVEN, "1100", "1001"),
                space(
                    "tied outcomes",
                    "np.array([3, 3, 3, 7, 7, 9]) / 32",
                    "110101",
                    "011011",
                    advice="Outcomes with equal probabilities are still separate outcomes. Does "
                    "a set or np.unique merge them?",
                ),
                space("an impossible outcome", "np.array([0, 5, 9, 18]) / 32", "1110", "1011"),
                space(
                    "nearly certain and nearly independent",
                    "np.array([1, 2, 3000, 5189]) / 8192",
                    "0111",
                    "1010",
                ),
                space(
                    "events as rare as a few in a billion",
                    "np.array([1, 2, 5, 2**30 - 8]) / 2**30",
                    "1100",
                    "0110",
                    atol=0,
                    advice="Only tiny probabilities go wrong. Look for a small number added to a "
                    "denominator, a threshold, or rounding.",
                ),
                Generated("a few outcomes", few_outcomes, visible=10, hidden=5, sizes=range(2, 7)),
                space(
                    "rare events",
                    "np.array([2**30 - 11, 3, 1, 7]) / 2**30",
                    "0011",
                    "0101",
                    atol=0,
                    **HIDDEN,
                ),
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def masks(p, A, B):
    PA = np.sum(p[A])
    PB = np.sum(p[B])
    PAB = np.sum(p[A & B])
    return PA, PB, PAB, PAB / PB, PAB / PA


@TASK.style
def loop(p, A, B):
    a = b = both = 0.0
    for i in range(len(p)):
        if A[i]:
            a += p[i]
        if B[i]:
            b += p[i]
        if A[i] and B[i]:
            both += p[i]
    return [a, b, both, both / b, both / a]


@TASK.style
def dot_products_and_an_exact_assert(p, A, B):
    assert np.sum(p) == 1
    a, b, both = np.stack([A, B, A * B]) @ p
    return np.array([a, b, both, both / b, both / a])


@TASK.style
def union_and_bayes(p, A, B):
    a, b = math.fsum(compress(p, A)), math.fsum(compress(p, B))
    both = a + b - math.fsum(compress(p, A | B))
    a_given_b = both / b if b > 0 else 0.0
    return a, b, both, a_given_b, a_given_b * b / a


@TASK.style
def data_frame(p, A, B):
    table = pd.DataFrame({"p": p, "A": A, "B": B})
    a, b, both = (table.p[event].sum() for event in (table.A, table.B, table.A & table.B))
    return a, b, both, both / b, both / a


joint = partial(TASK.slip, style=masks, old="np.sum(p[A & B])")
joint(
    "assumes independence",
    new="PA * PB",
    advice="P(A) times P(B) is P(A and B) only for independent events. Add up the outcomes that "
    "the two events share.",
)
joint(
    "union",
    new="p[A | B].sum()",
    advice="You have the outcomes in A or B. The intersection holds only those in both. On masks, "
    "both A | B and A + B mark the outcomes in either event.",
)
joint(
    "exclusive or",
    new="p[A ^ B].sum()",
    advice="You have the outcomes in exactly one event. The intersection holds those in both.",
)
joint(
    "masks compared",
    new="p[A == B].sum()",
    advice="Two masks are also equal where both are False, so outcomes in neither event count too.",
)
joint(
    "A without B",
    new="p[A & ~B].sum()",
    advice="You have the outcomes in A that are not in B. The intersection holds those in both.",
)
joint(
    "smaller event",
    new="min(PA, PB)",
    advice="The smaller of P(A) and P(B) is P(A and B) only when one event lies inside the other.",
)
joint(
    "union taken as certain",
    new="PA + PB - 1",
    advice="P(A) + P(B) - 1 is P(A and B) only when every outcome is in at least one event.",
)
joint(
    "p used twice",
    new="np.sum((p * A) * (p * B))",
    advice="Each shared outcome enters as its probability squared. Combine the masks first, and "
    "use p once.",
)
joint(
    "shared outcomes counted",
    new="np.mean(A & B)",
    advice="Your P(A and B) counts outcomes as if they were equally likely. Weight them by p.",
)
joint(
    "values intersected",
    new="np.intersect1d(p[A], p[B]).sum()",
    advice="Different outcomes can have equal probabilities. Intersect the masks, not the values.",
)

result = partial(TASK.slip, style=masks, old="PA, PB, PAB, PAB / PB, PAB / PA")
result(
    "conditionals swapped",
    new="PA, PB, PAB, PAB / PA, PAB / PB",
    advice="P(A|B) and P(B|A) have changed places. Divide by the event after the bar.",
)
result(
    "both given B",
    new="PA, PB, PAB, PAB / PB, PAB / PB",
    advice="Your P(B|A) repeats P(A|B). The event that is given is now A.",
)
result(
    "both given A",
    new="PA, PB, PAB, PAB / PA, PAB / PA",
    advice="Your P(A|B) is really P(B|A). Divide by the event after the bar.",
)
result(
    "conditionals upside down",
    new="PA, PB, PAB, PB / PAB, PA / PAB",
    advice="Your conditional probabilities are upside down: the intersection goes on top.",
)
result(
    "conditionals multiplied",
    new="PA, PB, PAB, PAB * PB, PAB * PA",
    advice="You multiply by the probability of the given event. Conditioning divides by it.",
)
result(
    "ratio of the events",
    new="PA, PB, PAB, PA / PB, PB / PA",
    advice="Given B, only the part of A that lies inside B counts, not all of A.",
)
result(
    "conditioning ignored",
    new="PA, PB, PAB, PA, PB",
    advice="Your P(A|B) is just P(A), which holds only for independent events.",
)
result(
    "Bayes upside down",
    new="PA, PB, PAB, PAB / PB, PAB / PB * PA / PB",
    advice="In Bayes' rule for P(B|A), your P(A) and P(B) have changed places.",
)
result(
    "complement for the reverse",
    new="PA, PB, PAB, PAB / PB, 1 - PAB / PB",
    advice="One minus P(A|B) is the chance of `not A` given B. P(B|A) needs its own division.",
)
result(
    "conditionals counted",
    new="PA, PB, PAB, np.mean(A[B]), np.mean(B[A])",
    advice="Your conditional probabilities count outcomes as if they were equally likely.",
)
result(
    "epsilon added",
    new="PA, PB, PAB, PAB / (PB + 1e-12), PAB / (PA + 1e-12)",
    advice="A small number added to a denominator spoils rare events. Divide without it.",
)
result(
    "rare taken as impossible",
    new="PA, PB, PAB, PAB / PB if PB > 1e-8 else 0, PAB / PA if PA > 1e-8 else 0",
    advice="A rare event is not an impossible one. Is a small probability treated as zero?",
)
result(
    "rounded",
    new="np.round([PA, PB, PAB, PAB / PB, PAB / PA], 3)",
    advice="Your results are rounded. Return them in full.",
)

TASK.slip(
    "elif",
    loop,
    "if B[i]:",
    "elif B[i]:",
    "Outcomes in both events are missing from P(B). One outcome can count towards several totals.",
)
TASK.slip(
    "last outcome skipped",
    loop,
    "range(len(p))",
    "range(len(p) - 1)",
    "The last outcome is left out. Check where your loop or slice ends.",
)
TASK.slip(
    "first outcome skipped",
    loop,
    "range(len(p))",
    "range(1, len(p))",
    "The first outcome is left out. Indices start at 0.",
)
TASK.slip(
    "return inside the loop",
    loop,
    "    return [a, b, both, both / b, both / a]",
    "        return [a, b, both, np.divide(both, b), np.divide(both, a)]",
    "Only the first outcome is counted. Is your `return` indented inside the loop?",
)
result(
    "floor division",
    new="PA, PB, PAB, PAB // PB, PAB // PA",
    advice="Your conditional probabilities are rounded down. Look for // where / is meant.",
)
result(
    "NaN for disjoint events",
    new="PA, PB, PAB, PAB / PB if PAB else np.nan, PAB / PA if PAB else np.nan",
    advice="Disjoint events have conditional probabilities of 0, not NaN. Is P(A and B) in a "
    "guard or a denominator?",
)
TASK.slip(
    "equal probabilities merged",
    masks,
    "np.sum(p[A])\n    PB = np.sum(p[B])\n    PAB = np.sum(p[A & B])",
    "sum(set(p[A]))\n    PB = sum(set(p[B]))\n    PAB = sum(set(p[A & B]))",
    "Outcomes with equal probabilities are counted once, as in a set. Each counts by itself.",
)
for epsilon in "1e-6", "1e-8":
    result(
        f"{epsilon} added",
        new=f"PA, PB, PAB, PAB / (PB + {epsilon}), PAB / (PA + {epsilon})",
        advice="A small number added to a denominator spoils rare events. Divide without it.",
    )


@TASK.mistake("You count outcomes as if they were equally likely. Weight each one by p.")
def ignores_p(p, A, B):
    a, b, both = np.mean(A), np.mean(B), np.mean(A & B)
    return a, b, both, both / b, both / a


@TASK.mistake("You average the probabilities of an event's outcomes. Add them up.")
def mean_for_sum(p, A, B):
    a, b, both = p[A].mean(), p[B].mean(), p[A & B].mean()
    return a, b, both, both / b, both / a


@TASK.mistake("The caller's mask is overwritten. Put the intersection in a new array.")
def overwrites_a_mask(p, A, B):
    a, b = p[A].sum(), p[B].sum()
    A &= B
    return a, b, p[A].sum(), p[A].sum() / b, p[A].sum() / a
