"""Record what the reference solution and each known mistake return on a task's cases."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mlcourse.authoring.catalogue import Catalogue, repeatable
from mlcourse.authoring.tasks import Case, Property, Task
from mlcourse.checker.compare import compare
from mlcourse.checker.diagnose import NUDGES, nudge
from mlcourse.checker.picture import as_curve
from mlcourse.checker.plain import Opaque, decode, encode
from mlcourse.checker.specs import (
    CaseSpec,
    Deviation,
    Effect,
    PictureSpec,
    PropertySpec,
    TaskSpec,
)
from mlcourse.checker.trial import Attempt
from mlcourse.errors import UsageError

DIGITS = 8  # The checker's tolerance rests on this.
MOST_NUMBERS = 5000


def visible_spec(catalogue: Catalogue, task: Task) -> TaskSpec:
    """Return the task as students get it: results and advice, and no code of any answer."""
    spec = catalogue.outline(task)
    reference = catalogue.attempt(spec)
    mistakes = {mistake.name: catalogue.attempt(spec, mistake) for mistake in task.mistakes}
    if len(mistakes) < len(task.mistakes):
        raise UsageError(f"Two mistakes of {task.name} have the same name. Rename one.")

    def record(prop: Property, case: Case) -> CaseSpec:
        stored = replace(_with_expected(reference, task, case), advice=case.advice)
        if prop.practice:
            return stored
        known = {name: _deviation(attempt, stored) for name, attempt in mistakes.items()}
        return replace(
            stored,
            mistakes={name: result for name, result in known.items() if result},
            depends_on=_sensitivities(reference, stored),
        )

    return replace(
        spec,
        hints=task.hints,
        builds_on=task.builds_on,
        advice={mistake.name: mistake.advice for mistake in task.mistakes},
        picture=_picture(reference, task),
        properties=[
            PropertySpec(
                prop.name,
                [record(prop, case) for case in prop.cases if not case.hidden],
                prop.keeps_arguments,
                prop.practice,
            )
            for prop in task.properties
        ],
    )


def hidden_cases(catalogue: Catalogue, task: Task, prop: Property) -> list[CaseSpec]:
    reference = catalogue.attempt(catalogue.outline(task))
    return [_with_expected(reference, task, case) for case in prop.cases if case.hidden]


def _picture(reference: Attempt, task: Task) -> PictureSpec | None:
    if not (picture := task.picture):
        return None
    stored = _with_expected(reference, task, Case(picture.title, picture.code))
    if as_curve(stored.expected) is None:
        raise UsageError(f"The picture of {task.name} must end in `x, y`, two lists of one length.")
    return PictureSpec(stored, picture.xlabel, picture.ylabel)


def _with_expected(reference: Attempt, task: Task, case: Case) -> CaseSpec:
    stored = CaseSpec(case.claim, case.code.strip(), float(case.atol))
    where, remedy = f"The case '{case.claim}' of {task.name}", "Correct the case or the solution."
    try:
        with repeatable():
            trial = reference.run(stored)
    except Exception as error:
        raise UsageError(f"{where} cannot run: {error!r}. {remedy}") from None
    if not trial.finished:
        why = f"{trial.raised.kind}: {trial.raised.message}" if trial.raised else "its own code"
        raise UsageError(f"{where} fails on the reference solution ({why}). {remedy}")
    whole = isinstance(trial.value, tuple) and len(trial.value) == len(task.returns)
    stored = replace(stored, parts=list(task.returns) if whole else [], only=list(case.only))
    if not set(case.only) <= set(stored.parts):
        raise UsageError(f"{where} asks for {case.only}, which it does not return. {remedy}")
    value = trial.value if case.expected is None else decode(encode(case.expected))
    stored = replace(stored, expected=_rounded(value, stored))
    if _count(stored.expected) > MOST_NUMBERS:
        raise UsageError(f"{where} gives over {MOST_NUMBERS} numbers. Compare a slice of them.")
    if difference := compare(stored, trial.value, stored.expected):
        raise UsageError(
            f"{where} expects {difference.expected}, "
            f"but the reference solution gives {difference.got}. {remedy}"
        )
    return stored


def _deviation(mistake: Attempt, case: CaseSpec) -> Deviation | None:
    """Return what a mistake does on a case, or None if it is right there."""
    with repeatable():
        trial = mistake.run(case)
    if trial.raised:
        return Deviation(Effect.RAISES, trial.raised.kind)
    if trial.unusable:
        return Deviation(Effect.UNUSABLE)
    if compare(case, trial.value, case.expected) is None:
        return None
    gives = _rounded(trial.value, case)
    # A long result would swell the release; smaller cases tell the mistake apart as well.
    return Deviation(Effect.GIVES, gives) if _count(gives) <= 60 else Deviation(Effect.DIFFERS)


def _sensitivities(reference: Attempt, case: CaseSpec) -> dict[str, str]:
    """Return, for each argument that the result depends on, a nudge that shows it."""
    found = {}
    for name in reference.task.parameters:
        for how in NUDGES:
            trial = reference.run(case, nudge(name, how))
            if trial.finished and compare(case, trial.value, case.expected):
                found[name] = how
                break
    return found


def _rounded(value: Any, case: CaseSpec) -> Any:
    """Return a result as nested lists, cut to the digits on which all machines agree."""
    if case.only and isinstance(value, tuple | list) and len(value) == len(case.parts):
        pairs = zip(case.parts, value, strict=True)
        value = [member if part in case.only else None for part, member in pairs]

    def cut(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {"dict": [[encode(key), cut(entry)] for key, entry in item.items()]}
        if not isinstance(item, Opaque | str) and hasattr(item, "tolist"):
            item = item.tolist()
        if isinstance(item, list | tuple):
            return [cut(entry) for entry in item]
        if isinstance(item, float):
            noise = min(case.atol, 1e-12) / 100
            return 0.0 if abs(item) <= noise else float(f"{item:.{DIGITS}g}")
        return {"object": "an object"} if isinstance(item, Opaque) else encode(item)

    return cut(value)


def _count(stored: Any) -> int:
    return sum(map(_count, stored)) if isinstance(stored, list) else 1
