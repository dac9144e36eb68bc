"""Hold an assignment's cases against its catalogue of right styles and known mistakes."""

import json
from collections.abc import Iterator
from dataclasses import replace

import cloudpickle

from mlcourse.authoring.catalogue import Catalogue, open_catalogue
from mlcourse.authoring.expected_results import hidden_cases
from mlcourse.authoring.freshness import checks_file
from mlcourse.authoring.running import repeatable, time_limit
from mlcourse.authoring.tasks import Task
from mlcourse.checker.evidence import Evidence
from mlcourse.checker.specs import Form, TaskSpec, read_task
from mlcourse.checker.trial import Attempt
from mlcourse.checker.verdict import first_failure
from mlcourse.course import Course
from mlcourse.files import Files


def read_specs(name: str, source: Files) -> dict[str, TaskSpec]:
    stored = json.loads(source[checks_file(name)])["tasks"] if checks_file(name) in source else []
    return {spec.name: spec for spec in map(read_task, stored)}


def with_hidden_cases(catalogue: Catalogue, task: Task, spec: TaskSpec) -> TaskSpec:
    """Return a task with all the cases that grading runs."""
    properties = [
        replace(stored, cases=[*stored.cases, *hidden_cases(catalogue, task, prop)])
        for prop, stored in zip(task.properties, spec.properties, strict=True)
        if not prop.practice
    ]
    return replace(spec, properties=properties)


def first_fault(attempt: Attempt) -> str:
    """Return what an answer fails first among its task's graded cases, or "" if it passes."""
    if used := attempt.forbidden():
        return f"without {used[0]}"
    evidence = Evidence(attempt)
    failures = (first_failure(evidence, prop, prop.cases) for prop in attempt.task.graded)
    return next((case.claim or case.code for case in failures if case), "")


def catalogue_faults(course: Course, name: str, source: Files) -> Iterator[str]:
    """Yield each style that fails a case, and each mistake that passes all the visible ones."""
    specs = read_specs(name, source)
    with open_catalogue(course, name) as catalogue:
        for task in catalogue.tasks.values():
            for fault in _faults(catalogue, task, specs[task.name]):
                yield f"{task.file.relative_to(course.root)}: {fault}"


def _faults(catalogue: Catalogue, task: Task, visible: TaskSpec) -> Iterator[str]:
    graded = with_hidden_cases(catalogue, task, visible)
    for prop in task.properties:
        shown, hidden = ({c.code for c in prop.cases if c.hidden == h} for h in (False, True))
        if not prop.practice and not (shown and (hidden or visible.form is Form.VARIABLE)):
            yield f"'{prop.name}' needs a visible and a hidden case. Add what it lacks."
        for shared in sorted(shown & hidden):
            yield f"a hidden case repeats a visible one: {shared}. Change its input."
    yield from _unpicklable(catalogue.attempt(graded))
    for style in dict.fromkeys([catalogue.solution(task), *task.styles]):
        # Another seed than the build's, so that a result that is left to chance shows.
        with repeatable(1), time_limit(f"{task.file}: the style {style.name}"):
            fault = first_fault(catalogue.attempt(graded, style))
        if fault and style == catalogue.solution(task):
            yield (
                f"the solution fails '{fault}' when it is run again. Seed what it draws, "
                "or give the case a `distribution` or a `standard_error`."
            )
        elif fault:
            yield f"the style {style.name} fails '{fault}'. Correct it, or loosen the case."
    for mistake in task.mistakes:
        with repeatable():
            caught = first_fault(catalogue.attempt(graded if task.withhold else visible, mistake))
        if not caught:
            yield f"no visible case catches the mistake '{mistake.name}'. Add one that does."


def _unpicklable(reference: Attempt) -> Iterator[str]:
    for case in (case for prop in reference.task.graded for case in prop.cases):
        try:
            cloudpickle.dumps(reference.run(case).arguments)
        except Exception as error:
            yield f"'{case.claim}' has input that cannot enter the sandbox: {error}. Pass data."
