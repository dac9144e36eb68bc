"""The student's code as the checker meets it: its errors, its helpers and its arguments."""

import functools
import random
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType, FunctionType, MethodType, TracebackType
from typing import Any

import numpy as np

from .kinds.tables import is_table
from .plain import encode

Namespace = dict[str, Any]
SHOWN_FRAMES = 3


@dataclass(frozen=True)
class Raised:
    """An exception from an answer, with only the student's own lines of its traceback."""

    kind: str
    message: str
    lines: list[str]
    inside: str  # The student's function that was running.

    @property
    def text(self) -> str:
        return f"{self.kind}: {self.message}".removesuffix(": ")

    @property
    def mark(self) -> str:
        """The kind, with the sizes and names in the message, whose words vary between versions."""
        found = re.findall(r"\b\d+|'[\w.]+'", self.message.partition("\n")[0])
        return " ".join([self.kind, *found[:8]])


def own_steps(error: BaseException, namespace: Namespace) -> list[TracebackType]:
    """Return the steps of an error's traceback that lie in the student's code."""
    steps, step = [], error.__traceback__
    while step:
        steps += [step] if step.tb_frame.f_globals is namespace else []
        step = step.tb_next
    return steps


def describe(error: BaseException, namespace: Namespace) -> Raised:
    """Return what a student needs to know of an exception. A proxy's error brings its own."""
    if hasattr(error, "raised_remotely"):
        return Raised(**error.raised_remotely)
    own = [(step.tb_frame, step.tb_lineno) for step in own_steps(error, namespace)]
    frames = traceback.StackSummary.extract(iter(own[-SHOWN_FRAMES:]))
    lines = [f"in {frame.name}, line {frame.lineno}:  {frame.line}" for frame in frames]
    inside = frames[-1].name if frames else ""
    return Raised(type(error).__name__, str(error)[:500], list(dict.fromkeys(lines)), inside)


@functools.cache
def _defined(source: str) -> Namespace:
    variables: Namespace = {}
    exec(source, variables)
    return variables


@contextmanager
def standing_in(namespace: Namespace, sources: Mapping[str, str]) -> Iterator[None]:
    """Replace the named functions in the student's namespace for a while."""
    own = {name: namespace[name] for name in sources if name in namespace}
    for name, source in sources.items():
        namespace[name] = _defined(source)[name]
    try:
        yield
    finally:
        for name in sources:
            namespace.pop(name, None)
        namespace.update(own)


@contextmanager
def keeping_random_state() -> Iterator[None]:
    """Undo draws from the global generators, so that looking for a cause changes no verdict."""
    numpys, pythons = np.random.get_state(), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(numpys)
        random.setstate(pythons)


def names_used(answer: Any, namespace: Namespace) -> set[str]:
    """Return the names that a function or class uses, itself or through the student's helpers."""
    names: set[str] = set()
    seen, pending = {}, [answer]
    while pending:
        if id(item := pending.pop()) in seen:
            continue
        seen[id(item)] = item
        if isinstance(item, CodeType):
            names.update(item.co_names)
            pending += [*item.co_consts, *map(namespace.get, item.co_names)]
        elif isinstance(item, FunctionType):
            pending.append(item.__code__)
        pending += members(item)
    return names


def is_local(value: Any) -> bool:
    """Return whether a function or class was defined in a notebook or a case, not in a module."""
    if not isinstance(value, FunctionType | type):
        return False
    return value.__module__ == "__main__" or value.__module__ not in sys.modules


def members(value: Any) -> list[Any]:
    """Return what an object of the student's is made of: methods, defaults, what it wraps."""
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, staticmethod | classmethod | MethodType):
        return [value.__func__]
    if isinstance(value, np.vectorize):
        return [value.pyfunc]
    if is_local(value) and isinstance(value, type):
        return [*value.__bases__, *vars(value).values()]
    inner = getattr(value, "__wrapped__", None) if callable(value) else None
    wrapped = [inner] if is_local(inner) else []
    if is_local(value):
        return [*wrapped, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    return [type(value)] if is_local(type(value)) else wrapped


def is_mutable(value: Any) -> bool:
    """Return whether the value is data that an answer could change in place."""
    return isinstance(value, list | dict | set | np.ndarray) or is_table(value)


def fingerprint(value: Any) -> Any:
    """Return something that changes when mutable data is altered."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    return repr(encode(value))  # As text, since NaN does not equal itself.
