"""Compare a result with the expected one: first its kind, then its shape, then its values."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .plain import NUMERIC, decode
from .specs import (
    CaseSpec,
)

# Expected values are stored to 8 digits, and sound methods in double precision agree to 10 or
# more. So a right answer is within 1e-7, and this leaves a factor of ten.
RTOL = 1e-6


@dataclass(frozen=True)
class Difference:
    """The first place where a result is wrong. For "shape" and "value", both sides are arrays."""

    kind: Literal["kind", "count", "mapping", "shape", "value"]
    part: str  # The name of a member of the returned tuple, or "".
    expected: Any
    got: Any
    atol: float


def as_numbers(value: Any) -> np.ndarray | None:
    """Return the value as an array of floats, or None if it is not a regular block of numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in NUMERIC else None


def close(got: Any, expected: Any, atol: Any) -> np.ndarray:
    return np.isclose(got, expected, rtol=RTOL, atol=atol)


def compare(case: CaseSpec, got: Any, stored: Any) -> Difference | None:
    """Return how `got` differs from a result stored for the case, or None if they agree."""
    expected, parts, atol = decode(stored), case.parts, case.atol
    if not parts or not _has_length(expected, len(parts)):
        return _compare_part("", expected, got, atol)
    if not _has_length(got, len(parts)):
        return Difference("count", "", expected, got, atol)
    differences = (
        _compare_part(part, wanted, found, atol)
        for part, wanted, found in zip(parts, expected, got, strict=True)
        if part in (case.only or parts)
    )
    return next(filter(None, differences), None)


def _has_length(value: Any, length: int) -> bool:
    sequence = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    return sequence and len(value) == length


def _compare_part(part: str, expected: Any, got: Any, atol: float) -> Difference | None:
    if isinstance(expected, dict):
        if not hasattr(got, "items"):
            return Difference("kind", part, expected, got, atol)
        got = dict(got.items())
        agree = got.keys() == expected.keys() and not any(
            _compare_part(part, expected[key], got[key], atol) for key in expected
        )
        return None if agree else Difference("mapping", part, expected, got, atol)

    wanted, found = as_numbers(expected), as_numbers(got)
    if wanted is None:  # Text, None, or a ragged list.
        if isinstance(expected, list) and _has_length(got, len(expected)):
            pairs = zip(expected, got, strict=True)
            return next(filter(None, (_compare_part(part, *pair, atol) for pair in pairs)), None)
        agree = type(got) is type(expected) and not isinstance(got, list) and got == expected
        return None if agree else Difference("kind", part, expected, got, atol)
    if found is None:
        return Difference("kind", part, wanted, got, atol)
    if found.shape != wanted.shape:
        return Difference("shape", part, wanted, found, atol)
    agree = close(found, wanted, atol) | (np.isnan(found) & np.isnan(wanted))
    return None if agree.all() else Difference("value", part, wanted, found, atol)
