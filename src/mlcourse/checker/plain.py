"""Turn whatever an answer gives into JSON-ready data and back, and compare it by its kind.

Every result makes this trip before it is compared, in the notebook and across the sandbox's wall
alike. So both reach the same verdict, and no method of the student's takes part in a comparison.
"""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .kinds.base import Cause, Difference, Kind, Rules
from .kinds.choices import Choices
from .kinds.containers import Mappings, Sequences, Sets, Text
from .kinds.numbers import ComplexNumbers, Numbers
from .kinds.plots import Plot
from .kinds.samples import Samples
from .kinds.sealed import Sealed
from .kinds.tables import OneColumn, Table

# The first that claims a value gets it.
KINDS = [
    *(Text(), Mappings(), Sets(), Table(), OneColumn(), Plot(), Choices(), Samples(), Sealed()),
    *(ComplexNumbers(), Numbers(), Sequences()),
]
BY_TAG = {tag: kind for kind in KINDS for tag in kind.tags}
SCALARS = {type(None), bool, int, float}
_OWNERS: dict[type, Kind | None] = {}  # Of the types met so far.


@dataclass(frozen=True, eq=False, repr=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing."""

    description: str

    def __repr__(self) -> str:
        return self.description


def encode(value: Any, keep: Callable[[Any], Any] | None = None) -> Any:
    """Return the value as JSON-ready data. `keep` gives a key for an object of no known kind."""
    if isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if type(value) in SCALARS:
        return value
    if _is_flat_list(value):
        return list(value)
    if type(value) not in _OWNERS:
        _OWNERS[type(value)] = next((kind for kind in KINDS if kind.owns(value)), None)
    if kind := _OWNERS[type(value)]:
        return kind.encode(value, lambda member: encode(member, keep))
    return {"object": [reprlib.repr(value), keep(value) if keep else None]}


def decode(data: Any, fetch: Callable[[Any, str], Any] | None = None) -> Any:
    """Undo `encode`. `fetch` turns a kept object's key and description into a handle on it."""
    if _is_flat_list(data):
        return list(data)
    if isinstance(data, list):
        return [decode(item, fetch) for item in data]
    if not isinstance(data, dict):
        return data
    [(tag, content)] = data.items()
    if tag in BY_TAG:
        return BY_TAG[tag].decode(tag, content, lambda member: decode(member, fetch))
    description, key = content
    return fetch(key, str(description)) if fetch else Opaque(str(description))


def _is_flat_list(value: Any) -> bool:
    """Such a list is its own encoding, and may be too long to go through item by item."""
    return type(value) is list and SCALARS.issuperset(map(type, value))


def kind_of(value: Any) -> Kind:
    """Return the handler that compares and shows a decoded value."""
    return next((kind for kind in KINDS if kind.judges(value)), Kind())


def differ(expected: Any, got: Any, rules: Rules) -> Difference | None:
    """Return how a result differs from the expected value, or None if they agree."""
    if expected is None or got is None:
        return None if expected is got else Difference("other", expected, got)
    if type(expected) in SCALARS and type(got) in SCALARS and got == expected:
        return None
    kind = kind_of(expected)
    if type(kind) is Kind:  # An object, which equals nothing, or an integer too big for NumPy.
        return Difference("other", expected, got)
    if (converted := kind.convert(got)) is None:
        noun = (
            "real numbers"
            if isinstance(kind_of(got), ComplexNumbers) and isinstance(kind, Numbers)
            else kind.noun
        )
        cause = Cause("wrong kind of result", f"The result must be {noun}.")
        return Difference("other", expected, got, cause=cause)
    return kind.compare(expected, converted, rules)


def show(value: Any, prefix: str = "") -> str:
    return kind_of(value).show(value, prefix)


def atoms(value: Any, rules: Rules) -> list[Any]:
    return kind_of(value).atoms(value, rules)
