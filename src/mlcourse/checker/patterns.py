"""Mistakes that look alike in any problem, recognised from the two results alone.

Each finding states a relation that was measured, so it is true even when its guess is not.
"""

from collections.abc import Callable, Iterator

import numpy as np

from .calling import Namespace
from .kinds.base import Cause, Difference
from .kinds.numbers import as_numbers, close

RETURNS_NOTHING = Cause("returns nothing", "Your function returns None. Is the `return` missing?")
TRANSFORMS: list[tuple[Callable[[np.ndarray], np.ndarray], str, str]] = [
    (np.negative, "wrong sign", "has the wrong sign. Check the order of a subtraction."),
    (np.square, "squared", "is the square of the right one. Is a square root missing?"),
    (np.sqrt, "square root", "is the square root of the right one. Is there a root too many?"),
    (np.log, "logarithm", "is the logarithm of the right one. Is an exponential missing?"),
    (np.exp, "exponential", "is the exponential of the right one. Is a logarithm missing?"),
    (np.reciprocal, "reciprocal", "is one over the right one. Is a fraction upside down?"),
    (lambda x: 1 - x, "complement", "is one minus the right one: the opposite event."),
    (lambda x: 100 * x, "percent", "is in percent. Return a fraction."),
    (np.trunc, "integers", "has lost its fractions. Look for // or an array of integers."),
]


def find_patterns(
    first: Difference, others: list[Difference], arguments: Namespace
) -> Iterator[Cause]:
    """Yield the causes that fit a difference, best first. `others` are from other failing cases."""
    if first.got is None:
        yield RETURNS_NOTHING
    elif first.kind == "count":
        yield Cause("wrong number of results", f"Return {len(first.expected)} results together.")
    elif first.kind == "other":
        if first.numbers and first.numbers.kind == "value":
            yield from find_patterns(first.numbers, [], arguments)
        if first.cause:
            yield first.cause
    elif first.kind == "mapping":
        yield from _of_mapping(first.expected, first.got)
    elif first.kind == "shape":
        yield from _of_shape(first.expected, first.got, first.atol)
    elif not np.isfinite(first.got[np.isfinite(first.expected)]).all():
        advice = "Do you divide by zero, take a negative number's root, or put it there yourself?"
        yield Cause("not finite", f"Your result holds NaN or infinity. {advice}")
    elif np.isfinite(first.expected).all():
        yield from _of_arrangement(first.expected, first.got, first.atol)
        alike = [other for other in others if (other.kind, other.part) == ("value", first.part)]
        yield from _of_values([first, *alike], arguments)
        yield from _of_values([first], arguments)
        yield from _of_axes(first.expected, first.got, first.atol)


def last_resorts(first: Difference, passes_others: bool) -> Iterator[Cause]:
    """Yield what can still be said of wrong values when no pattern fits."""
    if first.kind == "value" and first.expected.any():
        error = np.abs(first.got - first.expected).max() / np.abs(first.expected).max()
        if 0 < error < 1e-3:
            advice = "Look for a small number added for safety, a rounded constant, or float32."
            yield Cause("slightly off", f"You are off by one part in {1 / error:,.0f}. {advice}")
        if passes_others and not first.got.any():
            advice = "You return 0 here. Print the values along the way, to see where it comes in."
            yield Cause("zero for some inputs", advice)
    if passes_others:
        advice = "Most cases of this check pass. What sets this input apart, for your code?"
        yield Cause("", advice)


def _of_mapping(expected: dict, got: dict) -> Iterator[Cause]:
    extra, missing = got.keys() - expected.keys(), expected.keys() - got.keys()
    counts = as_numbers(list(got.values()))
    if counts is None or counts.ndim != 1:
        return
    if extra and {key: value for key, value in got.items() if value} == expected:
        yield Cause("keys with no count", "Leave out the keys whose value is zero.")
    if got == {value: key for key, value in expected.items()}:
        yield Cause("keys and values swapped", "Your keys and values have changed places.")
    if got and all(isinstance(key, int) for key in [*got, *expected]):
        for step in (-1, 1):
            if got == {key + step: value for key, value in expected.items()}:
                yield Cause("off by one", f"Every key is off by {step:+}.")
    if extra and not missing and all(got[key] == expected[key] for key in expected):
        yield Cause("extra keys", f"All is right, but for keys that do not belong: {list(extra)}.")


def _of_shape(expected: np.ndarray, got: np.ndarray, atol: float) -> Iterator[Cause]:
    shapes = f"The shape is {got.shape} and should be {expected.shape}."
    if expected.ndim == 0:
        yield Cause("array for a number", f"Return one number, not an array of shape {got.shape}.")
    if got.shape == expected.T.shape and close(got.T, expected, atol).all():
        yield Cause("transposed", f"The numbers are right, but transposed. {shapes}")
    if got.squeeze().shape == expected.squeeze().shape:
        yield Cause("axis of length one", f"An axis of length 1 is extra or missing. {shapes}")
    if got.ndim == expected.ndim == 1 and abs(len(got) - len(expected)) <= min(
        2, len(expected) // 2
    ):
        yield Cause("off by one", f"{shapes} Check both ends, and the limits of your ranges.")
    if got.ndim < expected.ndim:
        yield Cause("axis lost", f"{shapes} An axis is lost. Print the shapes along the way.")
    yield Cause("wrong shape", f"{shapes} Print the shapes along the way, and check each axis.")


def _of_arrangement(expected: np.ndarray, got: np.ndarray, atol: float) -> Iterator[Cause]:
    if expected.ndim == 2 and got.T.shape == expected.shape and close(got.T, expected, atol).all():
        yield Cause("transposed", "The numbers are right, but rows and columns are swapped.")
    if expected.ndim == 2 and close(got, expected.T.reshape(got.shape), atol).all():
        yield Cause("reshaped", "The numbers are right, but scrambled. Reshaping is no transpose.")
    if expected.size > 1 and close(np.sort(got, None), np.sort(expected, None), atol).all():
        yield Cause("wrong order", "The numbers are right, but in the wrong order.")
    if expected.ndim == 1 and len(np.unique(expected)) > 3:
        for late, early in ((got, expected), (expected, got)):
            if close(late[1:], early[:-1], atol).all():
                yield Cause("off by one", "The values are shifted by one place. Check the start.")


def _of_values(differences: list[Difference], arguments: Namespace) -> Iterator[Cause]:
    expected = np.concatenate([d.expected.ravel() for d in differences])
    got = np.concatenate([d.got.ravel() for d in differences])
    atol = np.concatenate([np.full(d.got.size, d.atol) for d in differences])
    distinct, exact = len(np.unique(expected[expected != 0])), atol.max() < 1e-9
    # One round number, or one noisy estimate, fits too many stories.
    if distinct < 2 and not (exact and (expected.round(3) != expected).any()):
        return
    for transform, name, advice in TRANSFORMS:
        if got.any() and close(got, transform(expected), atol).all():
            yield Cause(name, f"Your result {advice}")
    if not exact or not got.any():
        return
    for decimals in range(1, 9):
        if np.allclose(got, expected.round(decimals), rtol=1e-12, atol=0):
            yield Cause("rounded", "Your result is rounded. Return it in full.")
    largest = np.abs(expected).argmax()
    factor, offset = got[largest] / expected[largest], got[largest] - expected[largest]
    if close(got, factor * expected, atol).all():
        names = (name for name, value in _factors(arguments) if close(factor, value, 0))
        # A single ratio of two small whole numbers is too easily a coincidence.
        named = next((name for name in names if distinct > 1 or " 1) / " not in name), None)
        if named or distinct > 1:
            size = f"{factor:.6g}" + (f", which here is {named}" if named else "")
            advice = f"Your result is the right one times {size}."
            advice += " Check the normalisation." * (distinct > 1 or named not in ("2", "1 / 2"))
            yield Cause("constant factor", advice)
    if distinct > 1 and close(got - offset, expected, 1e-7 * abs(expected[largest])).all():
        name = "off by one" if close(abs(offset), 1, 0) else "constant offset"
        yield Cause(name, f"Your result is off by the same amount, {offset:+.6g}, everywhere.")


def _factors(arguments: Namespace) -> Iterator[tuple[str, float]]:
    """Yield the factors that one might forget or apply twice, with their names."""
    sizes = {"2": 2.0, "π": np.pi, "2π": 2 * np.pi, "√(2π)": np.sqrt(2 * np.pi)}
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


def _of_axes(expected: np.ndarray, got: np.ndarray, atol: float) -> Iterator[Cause]:
    if expected.ndim == 2:
        lines = ("column", "row")
        for axis in (0, 1):
            totals = got.sum(axis, keepdims=True)
            if not close(expected.sum(axis), 1, 0).all() or close(totals, 1, 0).all():
                continue
            goal = f"Each {lines[axis]} should sum to 1"
            if close(got.sum(1 - axis), 1, 0).all():
                yield Cause("wrong axis", f"{goal}, but your {lines[1 - axis]}s do. Check `axis`.")
            yield Cause("not normalised", f"{goal}, and yours do not. Check what you divide by.")
    if expected.ndim > 1 and len(expected) > 1 and expected[0].size > 1:
        wanted, found = expected.reshape(len(expected), -1), got.reshape(len(got), -1)
        factors = (found * wanted).sum(1, keepdims=True) / (wanted**2).sum(1, keepdims=True)
        if factors.all() and close(found, factors * wanted, atol + 1e-7 * abs(found).max()).all():
            advice = "Each entry along the first axis is off by a factor of its own."
            yield Cause("not normalised", f"{advice} Check what you divide by.")
    wrong = np.flatnonzero(~close(got, expected, atol).reshape(len(np.atleast_1d(got)), -1).all(1))
    if expected.ndim and len(expected) > 3 and wrong.tolist() in ([0], [len(expected) - 1]):
        end = "first" if wrong[0] == 0 else "last"
        yield Cause("wrong at one end", f"Only the {end} entry is wrong. Check that end.")
