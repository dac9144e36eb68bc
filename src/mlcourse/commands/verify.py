"""`mlcourse verify`: the author's proofs, and then what grading itself makes of the release."""

import sys
from collections.abc import Iterator
from contextlib import closing

from mlcourse import sandbox
from mlcourse.assignment.loading import unregistered_assignment
from mlcourse.assignment.template import Assignment
from mlcourse.authoring import verify as authoring
from mlcourse.authoring.build import built_folders
from mlcourse.course import Course
from mlcourse.engine.job import Method
from mlcourse.grading.flag_problems import lost_tests
from mlcourse.grading.grader import Grader
from mlcourse.grading.results import Examination
from mlcourse.grading.self_test import examine_release
from mlcourse.reporting.sentences import number, refusal, sentence


def verify(course: Course, name: str, quick: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield each claim with the faults that refute it. `quick` runs no notebook."""
    yield from authoring.verify(course, name, quick)
    if quick or sys.platform == "win32":  # Nothing is graded there.
        return
    folders = built_folders(course, name)
    source, release = folders[course.source(name)], folders[course.release(name)]
    assignment = unregistered_assignment(course, name, source, release)
    course.settings.unconfined |= bool(sandbox.obstacle())  # It is the author's own code.
    with closing(Grader(course, assignment)) as grader:
        solved, blank = (examine_release(grader, solved) for solved in (True, False))
    yield "grading gives the solved release full marks", list(_not_full(assignment, solved))
    yield (
        "grading gives the blank release nothing, and asks nobody",
        list(_not_nil(assignment, blank)),
    )


def _not_full(assignment: Assignment, solved: Examination) -> Iterator[str]:
    yield from refusal(solved.refusal)
    for key in lost_tests(assignment, solved.tests):
        test, points = solved.tests[key], number(assignment.points[key])
        if assignment.parts[key] not in assignment.unsolved:
            why = test.for_staff or test.for_student
            yield f"{key} earns {number(test.score)} of {points}:\n{why}"
    yield from map(sentence, solved.problems)


def _not_nil(assignment: Assignment, blank: Examination) -> Iterator[str]:
    yield from refusal(blank.refusal)
    # An ordinary course may give points for a test that any notebook passes.
    checked = (t for t in assignment.templates if t.method is Method.CHECKER)
    for key in (template.key(cell) for template in checked for cell in template.cells):
        if key in blank.tests and blank.tests[key].score:
            yield f"{key} earns {number(blank.tests[key].score)} with no answer"
    yield from map(sentence, blank.problems)
