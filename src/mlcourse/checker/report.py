"""A failed check, and the rows that a student reads in it."""

from .helpers import pasteable
from .kinds.base import Cause, Difference
from .layout import WIDTH, Rows
from .plain import decode, show
from .specs import CaseSpec, Form, TaskSpec
from .watcher import Trial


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


def failure_rows(
    task: TaskSpec, case: CaseSpec, trial: Trial, difference: Difference | None, cause: Cause | None
) -> Rows:
    """Return what was observed, then what is suspected."""
    code = "" if task.form is Form.VARIABLE and case.code == task.name else case.code
    rows = [("Checking", case.claim), ("Input", pasteable(task, code))]
    if difference and isinstance(case.expected, bool):
        rows += [("Expected", str(case.expected)), ("Got", show(trial.value))]
    elif difference and case.parts and not difference.part:
        rows += [("Expected", _show_expected(case)), ("Got", show(difference.got))]
    elif difference:
        prefix = f"{difference.part} = " if difference.part else ""
        margin = f" ± {difference.atol:.2g}" if difference.atol > 1e-9 else ""
        rows += [
            ("Expected", show(difference.expected, prefix) + margin),
            ("Got", show(difference.got, prefix)),
            ("Where", difference.where),
        ]
    elif trial.raised:
        rows += [("Expected", _show_expected(case)), ("Got", trial.raised.text)]
        rows += [("Your code", "\n".join(trial.raised.lines)), ("Values", trial.explanation.values)]
    elif trial.unusable:
        rows += [("Returned", show(trial.value)), ("Then", trial.unusable[: 2 * WIDTH])]
    printed = "\n".join(line[:WIDTH] for line in trial.printed.splitlines()[:6])
    return [*rows, ("Printed", printed), ("Advice", cause.advice if cause else "")]


def _show_expected(case: CaseSpec) -> str:
    expected = decode(case.expected)
    named = zip(case.parts, expected, strict=True) if case.parts else [("", expected)]
    shown = [(part, value) for part, value in named if not part or part in (case.only or [part])]
    return "\n".join(show(value, f"{part} = " * bool(part)) for part, value in shown)
