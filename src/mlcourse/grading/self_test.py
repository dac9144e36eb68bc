"""Grade the instructor's own notebook, so that no student pays for a test that it fails too."""

import copy
from collections.abc import Collection
from dataclasses import replace

from mlcourse.assignment.template import Assignment
from mlcourse.engine.job import EngineFault
from mlcourse.errors import UsageError
from mlcourse.files import Files
from mlcourse.grading.flag_problems import lost_tests
from mlcourse.grading.grader import Grader
from mlcourse.grading.results import Examination, Outcome
from mlcourse.notebooks import dumps, grade_id
from mlcourse.notes import Finding, Ungradable, note
from mlcourse.submissions.receipts import Receipt


def released_files(assignment: Assignment, solved: bool) -> Files:
    """Return what a student would hand in who gave the instructor's answers, or none."""
    files = dict(assignment.editable)
    for template in assignment.templates:
        notebook = copy.deepcopy(template.release)
        for number in template.answers if solved else []:
            cell = notebook.cells[number]
            cell.source = template.solved.get(grade_id(cell), cell.source)
        files[f"{template.name}.ipynb"] = dumps(notebook).encode()
    return files


def examine_release(grader: Grader, solved: bool) -> Examination:
    name = grader.assignment.name
    try:
        return grader.examine(
            Receipt("", ""), released_files(grader.assignment, solved)
        ).examination
    except Ungradable as error:
        return Examination(refusal=error.reasons)
    except EngineFault as error:
        raise UsageError(
            f"Your own notebook cannot be graded on this machine: {error}. "
            f"No student was graded. `mlcourse verify {name}` may show why."
        ) from None


def faulty_tests(assignment: Assignment, solved: Examination) -> dict[str, str]:
    """Return the tests that fail here on the instructor's own answers, each with its error."""
    tests = solved.tests
    return {
        key: tests[key].for_staff or tests[key].for_student
        for key in lost_tests(assignment, tests)
        if (tests[key].for_staff or tests[key].for_student)  # Or it only gave partial credit.
        and tests[key].outcome is not Outcome.NOT_ATTEMPTED
        and assignment.parts[key] not in assignment.unsolved
    }


def without_usual_endings(examination: Examination, solved: Examination) -> Examination:
    """Ask nobody about a test that ends in False on the instructor's own answer too."""
    usual = [problem for problem in solved.problems if problem.finding is Finding.ENDS_IN_FALSE]
    return replace(examination, problems=tuple(p for p in examination.problems if p not in usual))


def excuse_faulty_tests(examination: Examination, faulty: Collection[str]) -> Examination:
    """Leave unscored, for a person to settle, each failure of a test that is itself at fault."""
    excused = {
        key: replace(test, outcome=Outcome.FAULTY_TEST, score=None)
        for key, test in examination.tests.items()
        if key in faulty and test.outcome not in (Outcome.PASSED, Outcome.NOT_ATTEMPTED)
    }
    if not excused:
        return examination
    problems = [note(Finding.FAULTY_TEST, key.partition("/")[2], cells=[key]) for key in excused]
    return replace(
        examination,
        tests=examination.tests | excused,
        problems=(*problems, *examination.problems),
        provisional=True,
    )
