"""Why there is no answer to check: a stub, another spelling, or a cell that Python cannot read."""

import ast
import re
from collections.abc import Iterator

from .calling import Namespace, is_local
from .exceptions.wording import alike, described
from .kinds.base import Cause
from .layout import message
from .report import NotAttempted
from .specs import Form, TaskSpec

STARTS = {Form.FUNCTION: "def {}", Form.CLASS: "class {}", Form.VARIABLE: "{} = ..."}


def not_attempted(task: TaskSpec, namespace: Namespace) -> NotAttempted:
    if mishap := next(mishaps(task, namespace), None):
        return _told(task, mishap, "not attempted")
    advice = (
        "Put your answer in place of the `raise NotImplementedError()` line and run that cell, "
        "then run this check again."
    )
    advice += f' For a nudge, call hint("{task.name}", 1).' if task.hints else ""
    return NotAttempted(message(f"{task.name}: not attempted", [("Next", advice)]), "not attempted")


def not_defined(task: TaskSpec, namespace: Namespace) -> NotAttempted:
    if mishap := next(mishaps(task, namespace), None):
        return _told(task, mishap, "not defined")
    advice = (
        f"Run the cell with `{STARTS[task.form].format(task.name)}`. "
        "See that it has no error, and keeps that spelling."
    )
    title = f"{task.name}: not attempted, or not run"
    return NotAttempted(message(title, [("Next", advice)]), "not defined")


def _told(task: TaskSpec, mishap: Cause, cause: str) -> NotAttempted:
    return NotAttempted(message(f"{task.name}: {mishap.name}", [("Next", mishap.advice)]), cause)


def mishaps(task: TaskSpec, namespace: Namespace) -> Iterator[Cause]:
    """Yield what keeps an answer that was written from being found, in a few words and in full."""
    yield from unreadable_cell(task, namespace)
    is_variable = task.form is Form.VARIABLE
    value = namespace.get(task.name)
    if not is_variable and value is not None and not callable(value):
        advice = f"`{task.name}` is now {described(value)}, as a line has assigned to that name. "
        yield Cause("overwritten", advice + "Give the variable another, and run your answer again.")
    own = [
        name
        for name, value in namespace.items()
        if name not in task.handout.names and name[:1] != "_"
        if (not callable(value) if is_variable else is_local(value))
    ]
    for other in alike(task.name, own, 0.9 if is_variable else 0.8)[:1]:
        advice = f"You have defined `{other}`, and the checks look for `{task.name}`. "
        yield Cause(f"you wrote {other}", advice + "Rename it, and run its cell again.")


def unreadable_cell(task: TaskSpec, namespace: Namespace) -> Iterator[Cause]:
    """Yield the cause if the answer's cell had a syntax error when it was last run."""
    history = namespace.get("_ih")  # IPython's list of the cells that were run.
    for cell in reversed(history if isinstance(history, list) else []):
        if defines(cell, task.name):
            try:
                compile(cell, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            except SyntaxError as error:
                advice = f"Python cannot read line {error.lineno} of its cell: {error.msg}. "
                advice += "None of that cell has run. Correct it, and run it again."
                yield Cause("its cell has a syntax error", advice)
            return


def defines(cell: str, name: str) -> bool:
    return bool(re.search(rf"^ ?(?:(?:def|class) +{name}\b|{name} *=(?!=))", cell, re.MULTILINE))
