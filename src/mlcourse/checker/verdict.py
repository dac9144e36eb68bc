"""Decide whether an answer has a property, and if it does not, say why."""

from collections.abc import Sequence

from .calling import names_used
from .diagnose import Evidence, general_causes, known_mistake
from .patterns import Cause
from .picture import show_picture
from .report import CheckFailed, NotAttempted, failure_rows, message
from .specs import (
    CaseSpec,
    PropertySpec,
)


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


def not_attempted(name: str) -> NotAttempted:
    advice = (
        "Put your answer in place of the `raise NotImplementedError()` line and run that cell, "
        f'then run this check again. For a nudge, call hint("{name}", 1).'
    )
    return NotAttempted(message(f"{name}: not attempted", [("Next", advice)]), "not attempted")


def not_defined(name: str) -> CheckFailed:
    advice = f"Run the cell with `def {name}`. See that it has no error, and keeps that spelling."
    return NotAttempted(
        message(f"{name}: not attempted, or not run", [("Next", advice)]), "not defined"
    )


def explain(
    evidence: Evidence, prop: PropertySpec, case: CaseSpec, broken: list[str]
) -> CheckFailed:
    """Return the failure of a visible case. `broken` names failing functions that it builds on."""
    name, namespace = evidence.attempt.task.name, evidence.attempt.namespace
    trial, difference = evidence.trial(case), evidence.difference(case)
    broken = [other for other in broken if other in names_used(namespace[name], namespace)]
    if trial.raised and trial.raised.kind == "NotImplementedError":
        if trial.raised.inside not in broken:
            return not_attempted(name)
        cause: Cause | None = _fix_first(name, trial.raised.inside)
    elif trial.finished and not difference:
        advice = f"Your function changes `{trial.changed[0]}` in place, so the caller's data "
        cause = Cause("changes an argument", advice + "are altered. Work on a copy.")
    elif broken:
        cause = _fix_first(name, broken[0])
    else:
        cause = known_mistake(evidence, case)
        cause = cause or next(general_causes(evidence, case, prop.cases), None)
    rows = failure_rows(evidence.attempt.task, case, trial, difference, cause)
    if not (cause and cause.name and cause.advice):
        rows.append(("Next", f'Work this input by hand, or call hint("{name}", 1).'))
    if difference:
        show_picture(evidence.attempt)
    title = f"{name}: not right yet ({prop.name})"
    cause = cause or Cause("", "")
    return CheckFailed(message(title, rows), cause.name, advice=cause.advice)


def explain_hidden(evidence: Evidence, prop: PropertySpec, case: CaseSpec) -> CheckFailed:
    """Return the failure of a hidden case: in full for staff, and in outline for the student."""
    title = f"{evidence.attempt.task.name}: not right yet ({prop.name})"
    rows = failure_rows(
        evidence.attempt.task, case, evidence.trial(case), evidence.difference(case), None
    )
    advice = (
        "Your function passes the visible cases for this property, but not others of the same "
        "kind. Look for a size, a value or a result that is written into your code."
    )
    outline = message(title, [("Advice", advice)])
    return CheckFailed(message(title, rows), "fails only hidden cases", outline, advice)


def _fix_first(name: str, other: str) -> Cause:
    return Cause(
        f"builds on {other}",
        f"Your {name} calls {other}, which does not pass its own checks yet. Fix that first. "
        f"In grading a right {other} stands in, so one mistake costs its points only once.",
    )
