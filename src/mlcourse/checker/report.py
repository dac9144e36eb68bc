"""What the student reads. It is plain text, which suits every theme and every file format."""

import re
import textwrap
from typing import Any

import numpy as np

from .compare import Difference, close
from .patterns import Cause
from .plain import decode
from .specs import (
    CaseSpec,
    TaskSpec,
)
from .trial import Trial

WIDTH, MARGIN = 88, 12

Rows = list[tuple[str, str]]


class CheckFailed(AssertionError):
    """A failed check. Jupyter shows its message alone, with no traceback."""

    def __init__(self, message: str, cause: str = "", outline: str = "", advice: str = "") -> None:
        super().__init__(message)
        self.cause = cause  # The name of the mistake, for the class report.
        self.advice = advice  # The sentence that goes with that name.
        self.outline = outline  # For a hidden case: all that feedback may show.

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


class NotAttempted(CheckFailed, NotImplementedError):
    """There is no answer to check yet."""


class CheckerFault(CheckFailed):
    """The checker or its files are at fault. Grading never charges this to the student."""


def message(title: str, rows: Rows) -> str:
    lines = [title]
    for label, text in rows:
        prose = label in ("Checking", "Using", "Advice", "Next")
        wrapped = textwrap.wrap(text, WIDTH - MARGIN) if prose else text.splitlines()
        lines += [f"  {'' if i else label:{MARGIN - 2}}{line}" for i, line in enumerate(wrapped)]
    return "\n".join(lines)


def failure_rows(
    task: TaskSpec, case: CaseSpec, trial: Trial, difference: Difference | None, cause: Cause | None
) -> Rows:
    """Return what was observed, then what is suspected."""
    rows = [("Checking", case.claim), ("Input", case.code), ("Using", _helpers(task, case))]
    if difference and isinstance(case.expected, bool):
        rows += [("Expected", str(case.expected)), ("Got", _show(trial.value))]
    elif difference:
        prefix = f"{difference.part} = " if difference.part else ""
        margin = f" ± {difference.atol:.2g}" if difference.atol > 1e-9 else ""
        rows += [
            ("Expected", _show(difference.expected, prefix) + margin),
            ("Got", _show(difference.got, prefix)),
            ("Where", _locate(difference)),
        ]
    elif trial.raised:
        error = f"{trial.raised.kind}: {trial.raised.message}".removesuffix(": ")
        rows += [("Expected", _show_expected(case)), ("Got", error)]
        rows += [("Your code", "\n".join(trial.raised.lines))]
    elif trial.unusable:
        rows += [("Returned", _show(trial.value))]
    printed = "\n".join(line[:WIDTH] for line in trial.printed.splitlines()[:6])
    return [*rows, ("Printed", printed), ("Advice", cause.advice if cause else "")]


def _helpers(task: TaskSpec, case: CaseSpec) -> str:
    """Return where to find the names in a case that the student's notebook lacks."""
    defined = re.findall(r"^(?:def )?(\w+) ?[(=]", task.setup, re.MULTILINE)
    used = [name for name in defined if re.search(rf"\b{name}\b", case.code)]
    call = f'{task.module}.show_setup("{task.name}")'
    return f"{', '.join(used)}: see {call}" if used else ""


def _show_expected(case: CaseSpec) -> str:
    expected = decode(case.expected)
    named = zip(case.parts, expected, strict=True) if case.parts else [("", expected)]
    shown = [(part, value) for part, value in named if part in (case.only or [part])]
    return "\n".join(_show(value, f"{part} = " * bool(part)) for part, value in shown)


def _show(value: Any, prefix: str = "") -> str:
    if not isinstance(value, np.ndarray):
        return prefix + textwrap.shorten(repr(value), 160, placeholder=" ...")
    text = np.array2string(
        value,
        max_line_width=WIDTH - MARGIN,
        separator=", ",
        prefix=prefix,
        threshold=24,
        edgeitems=2 if value.ndim > 1 else 3,
        formatter={"float_kind": "{:.7g}".format},
    )
    return prefix + text + (f"  (shape {value.shape})" if value.size > 6 else "")


def _locate(difference: Difference) -> str:
    if difference.kind != "value" or difference.got.size <= 6:
        return ""
    wrong = np.argwhere(~close(difference.got, difference.expected, difference.atol))
    at = tuple(wrong[0])
    return (
        f"{len(wrong)} of {difference.got.size} values differ; at {wrong[0].tolist()} "
        f"you have {difference.got[at]:.7g} for {difference.expected[at]:.7g}"
    )
