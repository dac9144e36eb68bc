"""Run an assignment's notebooks as its author and its students will, and yield what goes wrong."""

from collections.abc import Iterator

from nbgrader.utils import is_solution

from mlcourse.authoring.colab import SUFFIX
from mlcourse.authoring.run_notebook import cell_label, failing_cells
from mlcourse.files import Files
from mlcourse.notebooks import (
    CHECK_CALL,
    UNANSWERED,
    grade_id,
    is_assignment_notebook,
    is_test,
    read_notebook,
)


def _source_runs(source: Files, release: Files, file: str) -> Iterator[str]:
    notebook = read_notebook(file, source[file])
    yield from (f"{cell}: {error}" for cell, error in failing_cells(notebook, source).items())


def _filled_release_runs(source: Files, release: Files, file: str) -> Iterator[str]:
    solved = read_notebook(file, source[file])
    answers = {grade_id(cell): cell for cell in solved.cells if is_solution(cell)}
    notebook = read_notebook(file, release[file])
    notebook.cells = [answers.get(grade_id(cell), cell) for cell in notebook.cells]
    yield from (f"{cell}: {error}" for cell, error in failing_cells(notebook, release).items())


def _blank_release_fails(source: Files, release: Files, file: str) -> Iterator[str]:
    # Where there is a one-file edition, it is the one run here, in an empty folder.
    edition = release.get(file.removesuffix(".ipynb") + SUFFIX)
    notebook = read_notebook(file, edition or release[file])
    errors = failing_cells(notebook, {} if edition else release)
    if "set-up" in errors:
        yield errors["set-up"]
    after_answer = False
    for number, cell in enumerate(notebook.cells):
        after_answer |= is_solution(cell)
        error = errors.get(cell_label(number, cell), "")
        if error and not (after_answer and (UNANSWERED.search(error) or "NameError" in error)):
            yield f"{cell_label(number, cell)}: {error}"
        elif not error and is_test(cell) and CHECK_CALL.search(cell.source):
            yield f"{cell_label(number, cell)}: passes with no answer"


PROOFS = {
    "the source runs with no error or warning": _source_runs,
    "the release, filled with the solutions, runs on the released files": _filled_release_runs,
    "the blank release fails only where an answer is missing": _blank_release_fails,
}


def notebook_faults(claim: str, source: Files, release: Files) -> list[str]:
    """Return what refutes one of the `PROOFS`, in any of the notebooks."""
    notebooks, proof = filter(is_assignment_notebook, source), PROOFS[claim]
    return [f"{file}: {fault}" for file in notebooks for fault in proof(source, release, file)]
