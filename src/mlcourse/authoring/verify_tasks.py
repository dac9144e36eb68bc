"""Hold an assignment's cases against its catalogue of right styles and known mistakes."""

import json
import pickle
from collections.abc import Iterator

from mlcourse.authoring.catalogue import open_catalogue, repeatable
from mlcourse.authoring.expected_results import hidden_cases
from mlcourse.authoring.freshness import checks_file
from mlcourse.checker.diagnose import Evidence
from mlcourse.checker.specs import (
    CaseSpec,
    PropertySpec,
    read_task,
)
from mlcourse.checker.trial import Attempt
from mlcourse.checker.verdict import first_failure
from mlcourse.course import Course
from mlcourse.files import Files


def catalogue_faults(course: Course, name: str, source: Files) -> Iterator[str]:
    """Yield each style that fails a case, and each mistake that passes all the visible ones."""
    specs = {
        data["name"]: read_task(data) for data in json.loads(source[checks_file(name)])["tasks"]
    }
    with open_catalogue(course, name) as catalogue, repeatable():
        for task in catalogue.tasks.values():
            spec = specs[task.name]
            graded = [
                (stored, hidden_cases(catalogue, task, prop))
                for prop, stored in zip(task.properties, spec.properties, strict=True)
                if not prop.practice
            ]
            for prop, hidden in graded:
                if not hidden or not prop.cases:
                    yield f"{task.name}: '{prop.name}' needs a visible and a hidden case"
                for shared in {c.code for c in hidden} & {c.code for c in prop.cases}:
                    yield f"{task.name}: a hidden case repeats a visible one: {shared}"
            yield from _unpicklable(catalogue.attempt(spec), graded)
            for style in task.styles:
                evidence = Evidence(catalogue.attempt(spec, style))
                for prop, hidden in graded:
                    if case := first_failure(evidence, prop, [*prop.cases, *hidden]):
                        yield f"{task.name}: the style {style.name} fails '{case.claim}'"
            for mistake in task.mistakes:
                evidence = Evidence(catalogue.attempt(spec, mistake))
                if not any(first_failure(evidence, prop, prop.cases) for prop, _ in graded):
                    yield f"{task.name}: no visible case catches the mistake '{mistake.name}'"


def _unpicklable(
    reference: Attempt, graded: list[tuple[PropertySpec, list[CaseSpec]]]
) -> Iterator[str]:
    for case in (case for prop, hidden in graded for case in [*prop.cases, *hidden]):
        try:
            pickle.dumps(reference.run(case).arguments)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            name = reference.task.name
            yield f"{name}: '{case.claim}' has input that cannot enter the sandbox: {error}"
