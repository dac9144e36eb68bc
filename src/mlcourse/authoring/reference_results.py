"""Run the reference solution on one case, and name what is wrong with the case."""

import textwrap
from dataclasses import fields, replace
from typing import Any

from mlcourse.authoring.running import repeatable, time_limit
from mlcourse.authoring.stored_values import count_values, holds_object, stored_form
from mlcourse.authoring.tasks import Case, Choice, Property, Task, options_for
from mlcourse.authoring.tolerances import draws_from, tolerance
from mlcourse.checker.compare import compare
from mlcourse.checker.figures import Drawing
from mlcourse.checker.helpers import run_setup
from mlcourse.checker.kinds.base import RTOL, Rules
from mlcourse.checker.kinds.plots import PLOT_PARTS
from mlcourse.checker.plain import decode, encode, show
from mlcourse.checker.specs import CaseSpec
from mlcourse.checker.trial import Attempt
from mlcourse.checker.watcher import Trial
from mlcourse.errors import UsageError

MOST_VALUES = 5000


def expected_case(reference: Attempt, task: Task, prop: Property, case: Case) -> CaseSpec:
    """Return the case as it is stored, with the value that it expects."""
    try:
        run_setup(reference.task.setup)
    except Exception as error:
        raise UsageError(f"{task.file}: the `setup` cannot run: {error!r}. Correct it.") from None
    try:
        stored = _as_spec(case)
        with repeatable(), time_limit("it"):
            trial = _run_reference(reference, stored)
        if prop.keeps_arguments and trial.changed:
            raise UsageError(f"changes `{trial.changed[0]}`, which needs in_place=True")
        return _expecting(stored, trial.value, task, case)
    except UsageError as error:
        raise UsageError(
            f"{task.file}: the case '{case.claim}' of {task.name} {error}. "
            f"Correct the case or the solution. The case is:\n{str(case.code).strip()[:500]}"
        ) from None


def _as_spec(case: Case) -> CaseSpec:
    if not isinstance(case.claim, str) or not isinstance(case.code, str):
        raise UsageError("must have its claim and its code in quotes")
    if (
        not (isinstance(case.atol, int | float) and isinstance(case.rtol, int | float))
        or case.atol < 0
        or case.rtol < RTOL
    ):
        raise UsageError(f"needs a number as `atol`, at least 0, and as `rtol`, at least {RTOL}")
    rules = {each.name: getattr(case, each.name) for each in fields(Rules)}
    rules |= {"atol": float(case.atol), "rtol": float(case.rtol), "only": list(case.only)}
    return CaseSpec(case.claim, textwrap.dedent(case.code).strip(), **rules)


def _run_reference(reference: Attempt, case: CaseSpec) -> Trial:
    try:
        trial = reference.run(case)
    except Exception as error:
        raise UsageError(f"cannot run: {type(error).__name__}: {error}") from None
    if not trial.finished:
        why = f"{trial.raised.kind}: {trial.raised.message}" if trial.raised else trial.unusable
        raise UsageError(f"fails on the reference solution ({why})")
    if not trial.calls or reference.task.name not in case.code:
        raise UsageError(f"never uses {reference.task.name}, so any answer would pass")
    return trial


def _expecting(stored: CaseSpec, got: Any, task: Task, case: Case) -> CaseSpec:
    """Return the case with its expected value, which the reference's result must agree with."""
    whole = isinstance(got, tuple) and len(got) == len(task.returns)
    stored = replace(stored, parts=list(task.returns) if whole else [])
    parts = PLOT_PARTS if isinstance(got, Drawing) else stored.parts
    if not set(case.only) <= set(parts):
        raise UsageError(f"asks for {case.only!r}, which is no list out of {list(parts)}")
    if isinstance(got, Drawing) and not got.panels:
        raise UsageError("draws no curve, points, bars or image")
    value = got if case.expected is None else decode(encode(case.expected))
    if isinstance(task, Choice):
        value = options_for(task.name, got, task.reasons)
    elif case.distribution is not None:
        value, stored = draws_from(case.distribution, got), replace(stored, random=True)
    elif case.standard_error is not None:
        atol = tolerance(case.standard_error, value, exact=case.expected is not None)
        stored = replace(stored, atol=atol, random=True)
    stored = replace(stored, expected=stored_form(value, stored))
    if holds_object(stored.expected):
        raise UsageError("ends in an object, which cannot be compared as its attributes can")
    if count_values(stored.expected) > MOST_VALUES:
        raise UsageError(f"gives over {MOST_VALUES} numbers, where a slice of them would do")
    if difference := compare(stored, got, stored.expected):
        raise UsageError(
            f"expects {show(difference.expected)}, but the reference solution gives "
            + (difference.where or show(difference.got))
        )
    return stored
