"""Compare a result with one that is stored for a case, part by part."""

from dataclasses import replace
from typing import Any

from .kinds.base import Difference
from .plain import decode, differ
from .specs import CaseSpec


def compare(case: CaseSpec, got: Any, stored: Any) -> Difference | None:
    """Return how `got` differs from the stored result, or None if they agree."""
    expected, parts = decode(stored), case.parts
    if not parts or not _has_length(expected, len(parts)):
        return differ(expected, got, case)
    if not _has_length(got, len(parts)):
        return Difference("count", expected, got, case.atol)
    rules = replace(case, only=()) if case.only else case
    for part, wanted, found in zip(parts, expected, got, strict=True):
        if part in (case.only or parts) and (difference := differ(wanted, found, rules)):
            return replace(difference, part=part)
    return None


def _has_length(value: Any, length: int) -> bool:
    sequence = isinstance(value, list | tuple) or (hasattr(type(value), "ndim") and value.ndim > 0)
    return sequence and len(value) == length
