"""Repeat on the judge's arguments what an answer did to its copies of them.

Both sides list the same objects with `changeable`. The student's side sends the new state of those
that changed, as plain data.
"""

import dis
from collections.abc import Iterable
from contextlib import suppress
from types import CellType, FunctionType
from typing import Any

import numpy as np

from mlcourse.checker.calling import is_local, is_mutable

GENERATORS = np.random.RandomState | np.random.Generator


def changeable(arguments: Iterable[Any]) -> list[Any]:
    """Return the arguments, and what those that are functions of the test's own may alter."""
    found = list(arguments)
    followed: set[int] = set()
    for item in found:  # It grows meanwhile.
        if isinstance(item, CellType):
            found.append(state_of(item))
        elif isinstance(item, FunctionType) and is_local(item) and id(item) not in followed:
            followed.add(id(item))
            found += item.__closure__ or ()
            found += [item.__globals__.get(name) for name in _global_names(item)]
    return found


def _global_names(function: FunctionType) -> list[str]:
    reads = (step for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL")
    return sorted({step.argval for step in reads})


def state_of(item: Any) -> Any:
    """Return what can change about an argument, or None."""
    if isinstance(item, np.random.RandomState):
        return item.get_state(legacy=False)
    if isinstance(item, np.random.Generator):
        return dict(item.bit_generator.state)
    if isinstance(item, CellType):
        with suppress(ValueError):  # It is not set yet.
            return item.cell_contents
    return item if is_mutable(item) else None


def write_back(item: Any, state: Any) -> None:
    if isinstance(item, GENERATORS):
        positions = state["state"].get("pos", 0), state.get("buffer_pos", 0)
        if not all(0 <= position <= 624 for position in positions):
            raise ValueError("the generator's state is corrupt")  # NumPy would read out of bounds.
        if isinstance(item, np.random.RandomState):
            item.set_state(state)
        else:
            item.bit_generator.state = state
    elif isinstance(item, CellType):
        if isinstance(state_of(item), int | float | str | None):  # As a `nonlocal` counter is.
            item.cell_contents = state
    elif isinstance(item, np.ndarray):
        if item.size == np.size(state):
            item.resize(np.shape(state), refcheck=False)
        item[...] = state
    elif isinstance(item, list):
        item[:] = state
    elif isinstance(item, dict | set):
        item.clear()
        item.update(state)
    elif is_mutable(item):  # pandas has no public way to replace all of a table in place.
        item.__init__(state)
