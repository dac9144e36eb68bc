"""The cases, hints, right styles and known mistakes of `weighted_mean`."""

import numpy as np

from mlcourse.authoring.tasks import Case, Property, Task


def call(x, sigma):
    return f"weighted_mean(np.array({x}), np.array({sigma}))"


TASK = Task(
    "weighted_mean",
    hints=[
        "A precise measurement should count for more than a rough one.",
        "Work out all the weights first, as one array.",
        "Sum each measurement times its weight, and divide by the sum of the weights.",
    ],
    properties=[
        Property(
            "averages equally good measurements",
            [
                Case("one measurement", call([4.7], [0.3])),
                Case("three with the same error", call([1.3, -2.1, 6.4], [0.7] * 3)),
                Case("five of them", call([8.2, 0.9, -3.3, 1.1, 5.6], [1.9] * 5), hidden=True),
            ],
        ),
        Property(
            "trusts precise measurements more",
            [
                Case("one precise and one rough", call([1.0, 6.0], [0.5, 3.0])),
                Case("negative values", call([-2.3, 0.4, -7.1], [0.2, 1.3, 0.6])),
                Case("four errors", call([9.1, 8.7, 9.9, 7.2], [0.4, 0.1, 1.7, 2.3]), hidden=True),
            ],
            keeps_arguments=True,
        ),
    ],
)


@TASK.style
def with_a_loop(x, sigma):
    total = weights = 0
    for value, error in zip(x, sigma, strict=True):
        weight = 1 / error**2
        total += weight * value
        weights += weight
    return total / weights


@TASK.style
def with_average(x, sigma):
    return np.average(x, weights=sigma**-2.0)


TASK.slip(
    "error not squared",
    with_a_loop,
    "error**2",
    "error",
    "You weight by one over the error. The weight is one over the variance.",
)
TASK.slip(
    "divides by N",
    with_a_loop,
    "total / weights",
    "total / len(x)",
    "You divide by the number of measurements. Divide by the sum of the weights.",
)


@TASK.mistake("This is the plain mean: the errors play no part in it.")
def ignores_the_errors(x, sigma):
    return np.mean(x)
