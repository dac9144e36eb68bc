"""Decide whether an answer has a property, and if it does not, say why."""

from collections.abc import Sequence

from .calling import names_used
from .diagnose import general_causes
from .evidence import Evidence
from .exceptions.stubs import LEFTOVER
from .kinds.base import Cause
from .kinds.choices import Options
from .known_mistakes import acts_like, known_mistake
from .layout import message
from .picture import show_picture
from .report import CheckFailed, failure_rows
from .specs import CaseSpec, Form, PropertySpec, TaskSpec
from .unanswered import not_attempted, unreadable_cell

# What is said of the result alone. An exception on another input tells more.
SAY_LITTLE = {"", "wrong shape", "axis of length one", "array for a number"}


def first_failure(
    evidence: Evidence, prop: PropertySpec, cases: Sequence[CaseSpec]
) -> CaseSpec | None:
    """Return the first of the cases that the answer fails. Authors put the smallest first."""
    for case in cases:
        trial = evidence.trial(case)
        altered = prop.keeps_arguments and trial.changed
        if not trial.finished or altered or evidence.difference(case):
            return case
    return None


def uses_forbidden(task: TaskSpec, prop: PropertySpec, names: list[str]) -> CheckFailed:
    used = " and ".join(f"`{name}`" for name in names)
    advice = f"Your answer uses {used}, which this problem rules out. Work that step out yourself."
    rows = [("Checking", f"it does without {', '.join(task.forbid)}"), ("Advice", advice)]
    title = f"{task.name}: not right yet ({prop.name})"
    return CheckFailed(message(title, rows), f"uses {names[0]}", advice=advice)


def explain(
    evidence: Evidence, prop: PropertySpec, case: CaseSpec, broken: list[str]
) -> CheckFailed:
    """Return the failure of a visible case. `broken` names failing functions that it builds on."""
    task, namespace = evidence.attempt.task, evidence.attempt.namespace
    name = task.name
    trial, difference = evidence.explained(case), evidence.difference(case)
    if task.form is not Form.VARIABLE:
        broken = [other for other in broken if other in names_used(namespace[name], namespace)]
    cause: Cause | None
    if trial.raised and trial.raised.inside in broken:
        cause = _fix_first(task, trial.raised.inside)
    elif evidence.is_stub(case):
        return not_attempted(task, namespace)
    elif unread := next(unreadable_cell(task, namespace), None):
        cause = Cause(unread.name, f"This is an earlier version of {name}. {unread.advice}")
    elif trial.explanation.name == LEFTOVER:
        cause = Cause(LEFTOVER, trial.explanation.advice)
    elif trial.finished and not difference:
        advice = f"Your code changes `{trial.changed[0]}` in place, so the caller's data "
        cause = Cause("changes an argument", advice + "are altered. Work on a copy.")
    elif broken:
        cause = _fix_first(task, broken[0])
    else:
        cause = known_mistake(evidence, case)
        cause = cause or next(general_causes(evidence, case, prop.cases), None)
        if difference and (not cause or cause.name in SAY_LITTLE):
            # On a small input NumPy stretches axes of length 1. A larger one shows the line.
            for other in (other for other in prop.cases if evidence.trial(other).raised):
                if evidence.explained(other).explanation.name:
                    return explain(evidence, prop, other, broken)
    rows = failure_rows(evidence.attempt.task, case, trial, difference, cause)
    if not (cause and cause.name and cause.advice):
        step = "Go over each step" if task.form is Form.VARIABLE else "Work this input by hand"
        rows.append(("Next", step + (f', or call hint("{name}", 1).' if task.hints else ".")))
    if difference:
        show_picture(evidence.attempt, difference)
    title = f"{name}: not right yet ({prop.name})"
    cause = cause or Cause("", "")
    return CheckFailed(message(title, rows), cause.name, advice=cause.advice)


def explain_hidden(evidence: Evidence, prop: PropertySpec, case: CaseSpec) -> CheckFailed:
    """Return the failure of a hidden case: in full for staff, and in outline for the student."""
    task, difference = evidence.attempt.task, evidence.difference(case)
    title = f"{task.name}: not right yet ({prop.name})"
    seen = difference.cause if difference else None
    rows = failure_rows(task, case, evidence.trial(case), difference, seen)
    cause = Cause(
        "fails only hidden cases",
        "Your answer passes the visible cases for this property, but not others of the same "
        "kind. Look for a size, a value or a result that is written into your code.",
    )
    if difference and seen and isinstance(difference.expected, Options):
        cause = seen  # The author's own words, so the student may read them.
    elif task.form is Form.VARIABLE:
        known = (Cause(*m) for m in case.advice_for.items() if acts_like(evidence, m[0], case))
        cause = next(known, Cause("wrong value", "This is not the right answer."))
    outline = message(title, [("Advice", cause.advice)])
    return CheckFailed(message(title, rows), cause.name, outline, cause.advice)


def _fix_first(task: TaskSpec, other: str) -> Cause:
    advice = f"Your {task.name} builds on {other}, which does not pass its own checks yet. "
    advice += "Fix that first."
    if task.form is not Form.VARIABLE:
        advice += f" In grading a right {other} stands in, so one mistake costs points only once."
    return Cause(f"builds on {other}", advice)
