"""Record a task as the checker needs it: its cases, and what each known mistake gives on them."""

from dataclasses import replace
from typing import Any

from mlcourse.authoring.catalogue import Catalogue
from mlcourse.authoring.reference_results import expected_case
from mlcourse.authoring.running import repeatable, time_limit
from mlcourse.authoring.stored_values import count_values, stored_form
from mlcourse.authoring.tasks import Case, Property, Task
from mlcourse.checker.compare import compare
from mlcourse.checker.diagnose import NUDGES, nudge
from mlcourse.checker.exceptions.wording import shapes_in
from mlcourse.checker.figures import Drawing
from mlcourse.checker.kinds.choices import Options
from mlcourse.checker.kinds.samples import Draws
from mlcourse.checker.kinds.sealed import outline_of, seal
from mlcourse.checker.picture import as_curve
from mlcourse.checker.plain import decode, encode
from mlcourse.checker.specs import (
    CaseSpec,
    Deviation,
    Effect,
    Form,
    PictureSpec,
    PropertySpec,
    TaskSpec,
)
from mlcourse.checker.trial import Attempt
from mlcourse.errors import UsageError

MOST_OF_A_MISTAKE = 60  # More would swell the release; smaller cases tell it apart as well.


def visible_spec(catalogue: Catalogue, task: Task) -> TaskSpec:
    """Return the task as students get it: results and advice, and no code of any answer."""
    spec = catalogue.outline(task)
    reference = catalogue.attempt(spec)
    if task.forbid and (used := catalogue.attempt(spec, catalogue.solution(task)).forbidden()):
        raise UsageError(
            f"{task.file}: the solution uses {used[0]}, which is forbidden. Do without."
        )
    mistakes = {} if task.withhold else _mistakes(catalogue, task)

    def record(prop: Property, case: Case) -> CaseSpec:
        stored = replace(expected_case(reference, task, prop, case), advice=case.advice)
        if not prop.practice:
            stored = _with_mistakes(stored, task, mistakes)
            stored = replace(stored, depends_on=_sensitivities(reference, stored))
        return _concealed(stored, task) if spec.form is Form.VARIABLE else stored

    properties = [
        PropertySpec(
            prop.name,
            [record(prop, case) for case in prop.cases if not case.hidden],
            prop.keeps_arguments,
            prop.practice,
        )
        for prop in task.properties
    ]
    results = [case.expected for prop in properties for case in prop.cases]
    if results and all(result is None for result in results):
        raise UsageError(
            f"{task.file}: every case of {task.name} gives None. Return a result; or set "
            "plot=True if it draws, or in_place=True and end each case in the changed argument."
        )
    advice = {m.name: m.advice for m in task.mistakes if m.name in mistakes}
    picture = _picture(reference, task)
    return replace(spec, hints=task.hints, advice=advice, picture=picture, properties=properties)


def hidden_cases(catalogue: Catalogue, task: Task, prop: Property) -> list[CaseSpec]:
    """Return the cases that only grading runs: all of them, where the verdict is withheld."""
    reference = catalogue.attempt(catalogue.outline(task))
    chosen = [case for case in prop.cases if case.hidden or task.withhold]
    cases = [expected_case(reference, task, prop, case) for case in chosen]
    if not task.withhold:
        return cases
    cases = [_with_mistakes(case, task, _mistakes(catalogue, task)) for case in cases]
    advice = {mistake.name: mistake.advice for mistake in task.mistakes}
    return [
        replace(case, advice_for={name: advice[name] for name in case.mistakes}) for case in cases
    ]


def _mistakes(catalogue: Catalogue, task: Task) -> dict[str, Attempt]:
    spec = catalogue.outline(task)
    return {mistake.name: catalogue.attempt(spec, mistake) for mistake in task.mistakes}


def _picture(reference: Attempt, task: Task) -> PictureSpec | None:
    if not (picture := task.picture):
        return None
    stored = expected_case(reference, task, Property("", []), Case(picture.title, picture.code))
    if as_curve(stored.expected) is None:
        raise UsageError(f"{task.file}: the picture must end in `x, y`, two lists of one length.")
    return PictureSpec(stored, picture.xlabel, picture.ylabel)


def _with_mistakes(case: CaseSpec, task: Task, mistakes: dict[str, Attempt]) -> CaseSpec:
    known = {}
    for name, mistake in mistakes.items():
        with repeatable(), time_limit(f"{task.file}: the mistake '{name}' on '{case.claim}'"):
            trial = mistake.run(case)
        if trial.raised:
            known[name] = Deviation(Effect.RAISES, trial.raised.mark)
        elif trial.unusable:
            known[name] = Deviation(Effect.UNUSABLE)
        elif compare(case, trial.value, case.expected):
            gives = stored_form(trial.value, case)
            short = count_values(gives) <= MOST_OF_A_MISTAKE or mistake.task.form is Form.VARIABLE
            known[name] = (
                Deviation(Effect.GIVES, gives)
                if short
                else Deviation(Effect.DIFFERS, shapes_in(trial.value))
            )
    return replace(case, mistakes=known)


def _sensitivities(reference: Attempt, case: CaseSpec) -> dict[str, str]:
    """Return, for each argument that the result depends on, a nudge that shows it."""
    found = {}
    task = reference.task
    names = [*task.parameters, *(name for names in task.methods.values() for name in names)]
    for name in [] if case.random or task.plot else dict.fromkeys(names):
        for how in NUDGES:
            with repeatable():
                trial = reference.run(case, nudge(name, how))
            if trial.finished and compare(case, trial.value, case.expected):
                found[name] = how
                break
    return found


def _concealed(case: CaseSpec, task: Task) -> CaseSpec:
    """Return a visible case of a variable, with nothing in it that gives the answer away."""

    def conceal(stored: Any) -> Any:
        value = decode(stored)
        if isinstance(value, Options) and task.withhold:
            return encode(Options(dict.fromkeys(value.reasons, ""), None, value.several))
        if task.withhold:
            return encode(outline_of(value) if not isinstance(value, Draws) else value)
        if value is None or isinstance(value, Options | Drawing | Draws):
            return stored  # A choice can be tried out anyway, and the others are no short answer.
        return encode(seal(value, case, salt=f"{task.name} {case.claim}"))

    mistakes = {
        name: Deviation(effect, conceal(detail) if effect is Effect.GIVES else detail)
        for name, (effect, detail) in case.mistakes.items()
    }
    return replace(case, expected=conceal(case.expected), mistakes=mistakes)
