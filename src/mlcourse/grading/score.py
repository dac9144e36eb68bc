"""From what the engine saw to each test's result, and to the notebook that Formgrader shows."""

from nbformat import NotebookNode, from_dict

from mlcourse.engine.job import Failure, Result
from mlcourse.grading.results import Outcome, TestResult
from mlcourse.grading.work import Run, error_text
from mlcourse.notebooks import grade_id, is_test
from mlcourse.repair.sanitize_markdown import sanitize_markdown

OUTCOMES = {
    None: Outcome.PASSED,
    Failure.ERROR: Outcome.FAILED,
    Failure.SYNTAX: Outcome.FAILED,
    Failure.NOT_ATTEMPTED: Outcome.NOT_ATTEMPTED,
    Failure.UNDEFINED: Outcome.UNDEFINED,
    Failure.STOPPED: Outcome.STOPPED,
}


def score_tests(run: Run) -> dict[str, TestResult]:
    key = run.rebuilt.template.key
    return {
        key(slot.cell): _test_result(result, slot.cell.metadata.nbgrader.points)
        for slot, _, result in run
        if is_test(slot.cell)
    }


def _test_result(result: Result, points: float) -> TestResult:
    outcome, score = OUTCOMES[result.failure], _score(result, points)
    if outcome is Outcome.PASSED and score is not None and score < points:
        outcome = Outcome.FAILED
    for_student, for_staff = error_text(result.public), error_text(result.outputs)
    more = for_staff if for_staff != for_student else ""
    return TestResult(
        outcome, score, result.limit, result.mistake, result.advice, for_student, more
    )


def _score(result: Result, points: float) -> float | None:
    """Apply nbgrader's rule, by which a test that ends in a number gives that many points."""
    if result.failure:
        return 0
    if result.credit is None or not result.credit >= 0:
        return points
    return result.credit if result.credit <= points else None


def staff_notebook(run: Run) -> NotebookNode:
    """Return the notebook with hidden tests and outputs, and nothing that a browser would run."""
    notebook, full = run.rebuilt.notebook, run.rebuilt.template.full
    for cell, (slot, _, result) in zip(notebook.cells, run, strict=True):
        cell.source = full.get(grade_id(cell), cell.source)
        if cell.cell_type == "code":
            cell.outputs = from_dict(result.outputs)
        elif slot.is_students:
            cell.source = sanitize_markdown(cell.source)
    return notebook
