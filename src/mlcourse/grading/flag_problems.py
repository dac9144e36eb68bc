"""Notice lost points that a fair teaching assistant might give back, and slips worth a remark."""

import re
from collections.abc import Collection, Iterator

from nbgrader.utils import is_solution

from mlcourse import code
from mlcourse.assignment.template import Assignment
from mlcourse.engine.job import NO_SCORE, Failure, Method
from mlcourse.grading.results import Outcome, TestResult
from mlcourse.grading.work import Run
from mlcourse.notebooks import grade_id, is_test
from mlcourse.notes import Finding, Note, note
from mlcourse.repair.rebuild import Slot

# The stub's last line, and then more code at the same depth.
CODE_BELOW_STUB = re.compile(
    r"^([ \t]*)raise NotImplementedError.*\n(?:[ \t]*(?:#.*)?\n)*\1([^\s#].*)", re.MULTILINE
)


def lost_tests(assignment: Assignment, tests: dict[str, TestResult]) -> list[str]:
    """Return the tests on which points were lost, which those worth nothing never are."""
    failed = (key for key, test in tests.items() if test.outcome is not Outcome.PASSED)
    return [key for key in failed if assignment.points[key]]


def slips_of_form(assignment: Assignment, run: Run, tests: dict[str, TestResult]) -> Iterator[Note]:
    """Yield a problem for each test that gave no proper score, or never reached its answer."""
    lost = lost_tests(assignment, tests)
    for key in (
        key for key, test in tests.items() if test.score is None and assignment.points[key]
    ):
        yield note(Finding.TOO_MUCH_CREDIT, assignment.parts[key], cells=[key])
    for slot, _, result in run:
        key = run.rebuilt.template.key(slot.cell)
        if result.credit == NO_SCORE and assignment.points[key]:
            yield note(Finding.ENDS_IN_FALSE, grade_id(slot.cell), cells=[key])
    defined = {
        n for slot, _, _ in run if slot.is_students for n in code.functions(slot.cell.source)
    }
    for slot, part, result in run:
        cells = [key for key in lost if assignment.parts[key] == part]
        if not cells or not slot.is_students or slot.cell.cell_type != "code":
            continue
        undefined = any(tests[key].outcome is Outcome.UNDEFINED for key in cells)
        if undefined and result.failure is not Failure.SYNTAX and _is_renamed(run, slot, defined):
            yield note(Finding.RENAMED_FUNCTION, part, cells=cells)
        elif undefined and not result.failure and _sets_another_name(run, slot):
            yield note(Finding.RENAMED_VARIABLE, part, cells=cells)
        elif _has_code_below_stub(slot):
            yield note(Finding.CODE_BELOW_STUB, part, cells=cells)


def remarks_on(assignment: Assignment, run: Run, tests: dict[str, TestResult]) -> Iterator[Note]:
    failed = {assignment.parts[key] for key in lost_tests(assignment, tests)}
    for slot, part, result in run:
        if result.limit:
            yield note(Finding.STOPPED, part if is_test(slot.cell) else "", result.limit.name)
        if result.failure is Failure.SYNTAX and slot.is_students and part in failed:
            ordinary = run.rebuilt.template.method is Method.ORDINARY  # Its parts are its tests.
            yield note(Finding.SYNTAX_ERROR, (ordinary and grade_id(slot.cell)) or part)


def _is_renamed(run: Run, slot: Slot, defined: Collection[str]) -> bool:
    if not is_solution(slot.cell) or not code.functions(slot.cell.source):
        return False
    wanted = code.functions(slot.original.source) if slot.original else []
    # Our checker says when the answer itself is undefined. Elsewhere it may be any typo.
    return run.rebuilt.template.method is Method.CHECKER or not set(wanted) <= set(defined)


def _sets_another_name(run: Run, slot: Slot) -> bool:
    checked = run.rebuilt.template.method is Method.CHECKER and is_solution(slot.cell)
    return checked and bool(code.bound_names(slot.cell.source))


def _has_code_below_stub(slot: Slot) -> bool:
    released = slot.original.source if slot.original else ""
    return any(line not in released for _, line in CODE_BELOW_STUB.findall(slot.cell.source))
