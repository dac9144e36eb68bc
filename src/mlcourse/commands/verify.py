"""`mlcourse verify`: prove an assignment sound before it goes out."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mlcourse import sandbox
from mlcourse.assignment.loading import unregistered_assignment
from mlcourse.assignment.template import Assignment
from mlcourse.authoring.build import built_contents, stale_files
from mlcourse.authoring.verify_notebooks import PROOFS, notebook_faults
from mlcourse.authoring.verify_tasks import catalogue_faults
from mlcourse.course import Course
from mlcourse.engine.job import Method
from mlcourse.grading.flag_problems import lost_tests
from mlcourse.grading.grader import Grader
from mlcourse.grading.results import Examination
from mlcourse.grading.self_test import examine_release, without_usual_endings
from mlcourse.reporting.sentences import number, refusal, sentence

Claim = tuple[str, list[str]]  # A statement, and the faults that refute it.


def verify(course: Course, name: str, quick: bool) -> Iterator[Claim]:
    """Yield each claim as soon as it is settled. `quick` runs no notebook."""
    built = built_contents(course, name, use_cache=False)
    stale = [f"{file}: run `mlcourse build {name}`" for file in stale_files(course, name, built)]
    yield "the committed release is current", stale

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = {
            claim: pool.submit(notebook_faults, claim, built.source, built.release)
            for claim in ([] if quick else PROOFS)
        }
        if course.tasks(name).is_dir():
            faults = list(catalogue_faults(course, name, built.source))
            yield "each right style passes, and each mistake is caught", faults
        yield from ((claim, run.result()) for claim, run in runs.items())

    if not quick and sys.platform != "win32":  # Nothing is graded there.
        assignment = unregistered_assignment(course, name, built.source, built.release)
        yield from _grading_claims(course, assignment)


def _grading_claims(course: Course, assignment: Assignment) -> Iterator[Claim]:
    course.settings.unconfined |= bool(sandbox.obstacle())  # It is the author's own code.
    with closing(Grader(course, assignment)) as grader:
        solved, blank = (examine_release(grader, solved) for solved in (True, False))
    solved, blank = (without_usual_endings(one, solved) for one in (solved, blank))
    yield "grading gives the solved release full marks", list(_not_full(assignment, solved))
    faults = list(_not_nil(assignment, blank))
    yield "grading gives the blank release nothing, and asks nobody", faults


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
