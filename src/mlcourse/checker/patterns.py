"""Relations between a wrong result and the right one, such as a square or a constant factor.

One is stated only if it holds in every failing case of the check, and no cause is guessed for it.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .calling import Namespace
from .kinds.base import Cause, Difference
from .kinds.numbers import as_numbers, close

EXACT = 1e-9  # A wider tolerance is that of a noisy estimate.
TRANSFORMS: list[tuple[Callable[[np.ndarray], np.ndarray], str, str]] = [
    (np.negative, "wrong sign", "has the wrong sign."),
    (np.square, "squared", "is the square of the right one."),
    (np.sqrt, "square root", "is the square root of the right one."),
    (np.log, "logarithm", "is the logarithm of the right one."),
    (np.exp, "exponential", "is the exponential of the right one."),
    (np.reciprocal, "reciprocal", "is one over the right one."),
    (lambda x: 1 - x, "complement", "is one minus the right one."),
    (lambda x: 100 * x, "percent", "is in percent. Return a fraction."),
    (np.trunc, "integers", "has lost its fractions, as it does by // or in an array of integers."),
]


class Miss(NamedTuple):
    """A case with a wrong result."""

    difference: Difference
    arguments: Namespace


def find_patterns(misses: list[Miss]) -> Iterator[Cause]:
    """Yield what is true of the first miss and of those like it, best first."""
    first = misses[0].difference
    what = first.part or "result"
    alike = [miss for miss in misses if miss.difference.part == first.part]
    differences = [miss.difference for miss in alike]
    if first.kind == "value" and not np.isfinite(first.got[np.isfinite(first.expected)]).all():
        advice = "Print the values along the way, to find the line where that first appears."
        yield Cause("not finite", f"Your {what} holds NaN or infinity. {advice}")
    found = [list(_relations(difference, what)) for difference in differences]
    yield from (cause for cause in found[0] if all(cause.name in dict(each) for each in found))
    if all(each.kind == "value" and np.isfinite(each.expected).all() for each in differences):
        yield from _of_values(alike, what)
    if first.kind == "shape":
        got, expected = (_in_words(array.shape) for array in (first.got, first.expected))
        advice = "Print the shapes along the way, to find the line where they go astray."
        yield Cause("wrong shape", f"Your {what} is {got}, and should be {expected}. {advice}")


def _in_words(shape: tuple) -> str:
    return f"an array of shape {shape}" if shape else "one number"


def _relations(difference: Difference, what: str) -> Iterator[Cause]:
    """Yield the relations that can be seen in one case."""
    expected, got = difference.expected, difference.got

    def same(one: np.ndarray, other: np.ndarray) -> bool:
        return one.shape == other.shape and bool(close(one, other, difference.atol).all())

    if difference.kind == "mapping":
        yield from _of_mapping(expected, got)
    if difference.kind not in ("shape", "value"):
        return
    shapes = f"Your {what} has the shape {got.shape}, and should have {expected.shape}."
    if same(got.T, expected):
        yield Cause("transposed", f"The numbers of your {what} are right, but transposed.")
    if same(got.squeeze(), expected.squeeze()) and expected.ndim:
        yield Cause("axis of length one", f"{shapes} The numbers are right.")
    if same(got.squeeze(), expected):
        advice = f"Your {what} is right, but inside {_in_words(got.shape)}. Return the number."
        yield Cause("array for a number", advice)
    if got.ndim == expected.ndim == 1 and (same(got, expected[1:]) or same(got, expected[:-1])):
        end = "first" if same(got, expected[1:]) else "last"
        yield Cause("off by one", f"Your {what} lacks its {end} entry. The others are right.")
    if got.shape != expected.shape:
        return
    if same(np.sort(got, None), np.sort(expected, None)):
        yield Cause("wrong order", f"The numbers of your {what} are right, but out of order.")
    for axis, line in enumerate(("column", "row") if expected.ndim == 2 else ()):
        if close(expected.sum(axis), 1, 0).all() and not close(got.sum(axis), 1, 0).all():
            goal = f"Each {line} should sum to 1"
            if close(got.sum(1 - axis), 1, 0).all():
                yield Cause("wrong axis", f"{goal}. Yours sum to 1 along the other axis.")
            yield Cause("not normalised", f"{goal}, and yours do not.")


def _of_mapping(expected: dict, got: dict) -> Iterator[Cause]:
    counts = as_numbers(list(got.values()))
    if counts is None or counts.ndim != 1:
        return
    if {key: value for key, value in got.items() if value} == expected:
        yield Cause("keys with no count", "Leave out the keys whose value is zero.")
    if got == {value: key for key, value in expected.items()}:
        yield Cause("keys and values swapped", "Your keys and values have changed places.")
    if got and all(isinstance(key, int) for key in [*got, *expected]):
        for step in (-1, 1):
            if got == {key + step: value for key, value in expected.items()}:
                yield Cause("off by one", f"Every key is off by {step:+}.")
    if expected.items() < got.items():
        extra = [key for key in got if key not in expected]
        yield Cause("extra keys", f"All is right, but for keys that do not belong: {extra}.")


def _of_values(misses: list[Miss], what: str) -> Iterator[Cause]:
    """Yield the relations that hold between all the numbers of all the cases."""
    differences = [miss.difference for miss in misses]
    expected = np.concatenate([d.expected.ravel() for d in differences])
    got = np.concatenate([d.got.ravel() for d in differences])
    atol = np.concatenate([np.full(d.got.size, d.atol) for d in differences])
    # One number fits too many stories.
    if len(np.unique(expected[expected != 0])) < 2 or not got.any():
        return
    for transform, name, advice in TRANSFORMS:
        if close(got, transform(expected), atol).all():
            yield Cause(name, f"Your {what} {advice}")
    if atol.max() > EXACT:
        return
    if any(np.allclose(got, expected.round(n), rtol=1e-12, atol=0) for n in range(1, 9)):
        yield Cause("rounded", f"Your {what} is rounded. Return it in full.")
    largest = np.abs(expected).argmax()
    factor, offset = got[largest] / expected[largest], got[largest] - expected[largest]
    named = [[name for name, size in _factors(m.arguments) if _is_times(m, size)] for m in misses]
    if common := [name for name in named[0] if all(name in names for names in named)]:
        yield Cause("constant factor", f"Your {what} is the right one times {common[0]}.")
    if close(got, factor * expected, atol).all():
        yield Cause("constant factor", f"Your {what} is the right one times {factor:.6g}.")
    if close(got - offset, expected, 1e-7 * abs(expected[largest])).all():
        name = "off by one" if close(abs(offset), 1, 0) else "constant offset"
        yield Cause(name, f"Your {what} is off by the same amount, {offset:+.6g}, everywhere.")


def _is_times(miss: Miss, factor: Any) -> bool:
    difference = miss.difference
    return bool(close(difference.got, factor * difference.expected, difference.atol).all())


def _factors(arguments: Namespace) -> Iterator[tuple[str, float]]:
    """Yield the factors that one might forget or apply twice, with their names."""
    sizes = {"π": np.pi, "2π": 2 * np.pi, "√(2π)": np.sqrt(2 * np.pi)}
    for name, value in arguments.items():
        if (array := as_numbers(value)) is None:
            continue
        counts = {f"{name}.shape[{axis}]": n for axis, n in enumerate(array.shape)}
        for label, n in (counts or {name: array.item()}).items():
            sizes[label] = n
            if n > 1 and n == round(n):
                sizes[f"({label} - 1) / {label}"] = (n - 1) / n
                sizes[f"({label} + 1) / {label}"] = (n + 1) / n
    for label, size in sizes.items():
        if size:
            yield label, size
            yield f"1 / ({label})" if " " in label else f"1 / {label}", 1 / size
