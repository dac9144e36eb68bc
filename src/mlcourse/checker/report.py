"""What the student reads. It is plain text, which suits every theme and every file format."""

import re
import textwrap

from .kinds.base import Cause, Difference
from .plain import decode, show
from .specs import CaseSpec, Form, TaskSpec
from .watcher import Trial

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
        prose = label in ("Checking", "Using", "Then", "Advice", "Next")
        wrapped = textwrap.wrap(text, WIDTH - MARGIN) if prose else text.splitlines()
        lines += [f"  {'' if i else label:{MARGIN - 2}}{line}" for i, line in enumerate(wrapped)]
    return "\n".join(lines)


def failure_rows(
    task: TaskSpec, case: CaseSpec, trial: Trial, difference: Difference | None, cause: Cause | None
) -> Rows:
    """Return what was observed, then what is suspected."""
    code = "" if task.form is Form.VARIABLE and case.code == task.name else case.code
    rows = [("Checking", case.claim), ("Input", code), ("Using", _helpers(task, case))]
    if difference and isinstance(case.expected, bool):
        rows += [("Expected", str(case.expected)), ("Got", show(trial.value))]
    elif difference:
        prefix = f"{difference.part} = " if difference.part else ""
        margin = f" ± {difference.atol:.2g}" if difference.atol > 1e-9 else ""
        rows += [
            ("Expected", show(difference.expected, prefix) + margin),
            ("Got", show(difference.got, prefix)),
            ("Where", difference.where),
        ]
    elif trial.raised:
        error = f"{trial.raised.kind}: {trial.raised.message}".removesuffix(": ")
        rows += [("Expected", _show_expected(case)), ("Got", error)]
        rows += [("Your code", "\n".join(trial.raised.lines))]
    elif trial.unusable:
        rows += [("Returned", show(trial.value)), ("Then", trial.unusable[: 2 * WIDTH])]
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
    shown = [(part, value) for part, value in named if not part or part in (case.only or [part])]
    return "\n".join(show(value, f"{part} = " * bool(part)) for part, value in shown)
