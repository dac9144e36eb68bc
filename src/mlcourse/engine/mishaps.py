"""Put into words and types how a cell ended: its errors, and the number that it gave."""

import numbers
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from IPython.core.error import StdinNotImplementedError

from mlcourse.engine.job import NO_SCORE, Failure, Output, error_output

SHOWN_FRAMES = 4


def failure_of(error: BaseException) -> Failure:
    if getattr(error, "cause", "") == "not defined":  # From our checker.
        return Failure.UNDEFINED
    if isinstance(error, UnboundLocalError | StdinNotImplementedError):
        return Failure.ERROR
    if isinstance(error, NameError):
        return Failure.UNDEFINED
    if isinstance(error, NotImplementedError):
        return Failure.NOT_ATTEMPTED
    return Failure.SYNTAX if isinstance(error, SyntaxError) else Failure.ERROR


def error_for(
    error: BaseException, variables: dict, blank_lines: Mapping[str, int], values: list[str]
) -> Output:
    """Return an error with the notebook's own lines of its traceback, and the `values` below."""
    name = type(error).__name__
    if hasattr(error, "_render_traceback_"):
        return error_output(name, "\n".join(error._render_traceback_()))
    if isinstance(error, SyntaxError) and error.lineno:
        lines = traceback.format_exception_only(error)[1:]
        return error_output(name, f"line {error.lineno}:\n" + "".join(lines).rstrip())
    own = [
        pair for pair in traceback.walk_tb(error.__traceback__) if pair[0].f_globals is variables
    ]
    lines = []
    for frame in traceback.StackSummary.extract(iter(own[:1] + own[1:][1 - SHOWN_FRAMES :])):
        number = (frame.lineno or 0) + blank_lines.get(frame.filename, 0)
        place = "" if frame.name == "<module>" else f"in {frame.name}, "
        lines.append(f"{place}line {number}:  {frame.line}")
    lines += getattr(error, "raised_remotely", {}).get("lines", [])  # From behind a proxy.
    message = "<a message that cannot be shown>"
    with suppress(Exception):
        message = str(error)[:2000]
    headline = f"{name}: {message}".removesuffix(": ")
    return error_output(name, "\n".join([*dict.fromkeys(lines), headline, *values]))


def as_credit(value: Any) -> float | None:
    """Return the number that a test ended in. By nbgrader's rule, whatever prints as one is one."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if value is False or value is np.False_:
        return NO_SCORE
    if isinstance(value, bool | np.bool_ | list | tuple | dict | set | str | np.ndarray):
        return None
    with suppress(Exception):
        number = float(value if isinstance(value, numbers.Number) else repr(value))  # type: ignore[arg-type]
        return number if number >= 0 else NO_SCORE
    return None
