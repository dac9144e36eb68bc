"""The student's function as the checker meets it: its errors, and the helpers it calls."""

import functools
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType
from typing import Any

Namespace = dict[str, Any]
SHOWN_FRAMES = 3


@dataclass(frozen=True)
class Raised:
    """An exception from an answer, with only the student's own lines of its traceback."""

    kind: str
    message: str
    lines: list[str]
    inside: str  # The student's function that was running.


def describe(error: BaseException, namespace: Namespace) -> Raised:
    """Return what a student needs to know of an exception. A proxy's error brings its own."""
    if hasattr(error, "raised_remotely"):
        return Raised(**error.raised_remotely)
    own = [
        (frame, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace
    ]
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


def names_used(function: Any, namespace: Namespace) -> set[str]:
    """Return the names that the function uses, itself or through the student's helpers."""
    seen: set[str] = set()
    pending = [getattr(function, "__code__", None)]
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            used = [namespace.get(new) for new in set(code.co_names) - seen]
            seen.update(code.co_names)
            pending += code.co_consts
            pending += [getattr(helper, "__code__", None) for helper in used]
    return seen
