"""Put a value's type and shape into words, as a teaching assistant would ask to see them."""

import difflib
import inspect
import numbers
import reprlib
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from ..kinds.tables import is_table

ENTRIES = {"b": " of True and False", "i": " of integers", "U": " of text", "O": " of objects"}


class Unknown:
    """The value of code that cannot be evaluated again."""


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Number | np.bool_)


def is_function(value: Any) -> bool:
    return callable(value) and (
        inspect.isroutine(value) or isinstance(value, np.ufunc) or hasattr(value, "__wrapped__")
    )


def is_frame(value: Any) -> bool:
    return is_table(value) and value.ndim == 2


def shape_of(value: Any) -> tuple[int, ...] | None:
    """Return the shape of a number, an array, a table or a regular list, or else None."""
    if not (is_number(value) or is_table(value) or isinstance(value, np.ndarray | list | tuple)):
        return None
    try:
        return np.shape(value)
    except ValueError:
        return None


def shapes_in(value: Any) -> str:
    """Return the shape of a result, or of each of its members, as text."""
    shape = shape_of(value)
    is_ragged = shape is None and isinstance(value, list | tuple)
    return str([shape_of(member) for member in value[:9]] if is_ragged else shape)


def described(value: Any) -> str:
    if value is None or isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, Unknown):
        return "a value that cannot be shown"
    if isinstance(value, int | np.integer):
        return f"the integer {reprlib.repr(int(value))}"
    if isinstance(value, float | np.floating):
        return f"the float {float(f'{value:.8g}')}"
    if isinstance(value, str):
        return f"the text {reprlib.repr(str(value))}"
    if isinstance(value, np.ndarray):
        return f"an array{ENTRIES.get(value.dtype.kind, '')} of shape {value.shape}"
    if is_table(value):
        return f"a {type(value).__name__} of shape {value.shape}"
    if isinstance(value, tuple) and len(value) < 5 and all(type(v) is int for v in value):
        return f"the tuple {value}"
    if isinstance(value, list | tuple | set | dict | range):
        kind = type(value).__name__
        return f"a {kind} of {counted(len(value), 'item')}" if value else f"an empty {kind}"
    if isinstance(value, ModuleType | type):
        return f"the {'class' if isinstance(value, type) else 'module'} {value.__name__}"
    return "a function" if is_function(value) else f"an object of type {type(value).__name__}"


def columns_of(value: Any) -> str:
    return f", with the columns {listed(value.columns)}" if is_frame(value) else ""


def counted(number: int, noun: str) -> str:
    plural = {"axis": "axes", "entry": "entries", "index": "indices"}.get(noun, f"{noun}s")
    return f"{number} {noun if number == 1 else plural}"


def listed(items: Iterable[Any], form: str = "{!r}", most: int = 8) -> str:
    words = [form.format(item.item() if isinstance(item, np.generic) else item) for item in items]
    return ", ".join([word[:30] for word in words[:most]] + ["..."] * (len(words) > most))


def either(names: Iterable[str]) -> str:
    return " or ".join(f"`{name}`" for name in dict.fromkeys(names))


def public(owner: Any) -> Iterator[str]:
    return (name for name in dir(owner) if not name.startswith("_"))


def alike(name: str, known: Iterable[str], cutoff: float = 0.8) -> list[str]:
    """Return the known names that are closest in spelling, whatever the case and underscores."""

    def likeness(other: str) -> float:
        one, two = (word.lower().replace("_", "") for word in (name, other))
        if len(one) > 3 and sorted(one) == sorted(two) and one != two and one[0] == two[0]:
            return 0.95  # Letters have changed places.
        matcher = difflib.SequenceMatcher(None, one, two)
        return matcher.ratio() if matcher.quick_ratio() >= cutoff else 0

    scores = {other: likeness(other) for other in known if other != name}
    best = max([cutoff, *scores.values()])
    return [other for other, score in scores.items() if score == best][:3]
