"""Take nbgrader's steps from a source notebook to its release, with the gradebook's cells.

The release itself is not trusted: Formgrader's preview opens it for editing.
"""

import contextlib
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import nbgraderformat
from nbgrader.api import Notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import CheckCellMetadata, InstantiateTests, SaveCells
from nbgrader.utils import is_locked

from mlcourse.assignment.template import Template
from mlcourse.authoring.register import release_steps
from mlcourse.configuration import QUIET
from mlcourse.course import Course
from mlcourse.engine.job import Method
from mlcourse.errors import OldMetadata, UsageError
from mlcourse.files import Files
from mlcourse.notebooks import CHECK_CALL, grade_id, has_points, is_test, read_notebook


class NotBuilt(UsageError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The tests or points of {name} have changed since it was built. "
            f"Run `mlcourse build {name}`, then this command again."
        )


def make_template(
    course: Course, name: str, file: str, source: Files, release: Files, stored: Notebook | None
) -> Template:
    """`stored` is the notebook in the gradebook. Without it, the source's own cells are taken."""
    path = course.source(name) / file
    notebook = _read(path, source[file])
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise UsageError(f"{file} is in {language}. Grade it with plain nbgrader.")
    solved = {grade_id(cell): cell.source for cell in notebook.cells if grade_id(cell)}
    converter = GenerateAssignment(course.directory, config=course.config, log=QUIET)
    where = {"assignment": name, "notebook": path.stem, "student": "."}
    resources = {"nbgrader": where, "metadata": {"path": str(path.parent)}}
    full: dict[str, str] = {}
    for step in release_steps(converter):
        if issubclass(step, SaveCells):
            if stored:
                _take_stored_cells(name, notebook, stored, InstantiateTests(parent=converter))
            full = {grade_id(cell): cell.source for cell in notebook.cells if is_locked(cell)}
        elif not issubclass(step, CheckCellMetadata) and not (stored and step is InstantiateTests):
            try:
                with contextlib.chdir(course.root):
                    notebook, _ = step(parent=converter).preprocess(notebook, resources)
            except RuntimeError, KeyError:  # `build` will say what is wrong with it.
                raise NotBuilt(name) from None

    # Scratch code that was put into the source since then may well hold an answer.
    released = {cell.source for cell in _read(course.release(name) / file, release[file]).cells}
    notebook.cells = [
        cell
        for cell in notebook.cells
        if grade_id(cell) or cell.cell_type != "code" or cell.source in released
    ]
    checked = any(is_test(cell) and CHECK_CALL.search(cell.source) for cell in notebook.cells)
    method = Method.CHECKER if checked else Method.ORDINARY
    return Template(path.stem, notebook, full, solved, method)


def _read(path: Path, content: bytes) -> NotebookNode:
    notebook = read_notebook(path, content)
    for cell in notebook.cells:
        marks = cell.metadata.get("nbgrader")
        if marks and marks.get("schema_version", 0) < nbgraderformat.SCHEMA_VERSION:
            raise OldMetadata(path)
    return notebook


def _take_stored_cells(
    name: str, notebook: NotebookNode, stored: Notebook, autotests: InstantiateTests
) -> None:
    """Put the gradebook's text into the cells, if it has the same points and the same tests."""
    points = {cell.name: cell.max_score for cell in [*stored.grade_cells, *stored.task_cells]}
    graded = filter(has_points, notebook.cells)
    if points != {grade_id(cell): float(cell.metadata.nbgrader.points) for cell in graded}:
        raise NotBuilt(name)
    texts = {cell.name: cell.source for cell in stored.source_cells}
    for cell in notebook.cells:
        text = texts.get(grade_id(cell))
        # nbgrader writes automatic tests anew, and with a new salt, each time.
        same = text is not None and (
            text.strip() == cell.source.strip() or autotests.autotest_delimiter in cell.source
        )
        if cell.cell_type == "code" and is_locked(cell) and not same:
            raise NotBuilt(name)
        cell.source = cell.source if text is None else text
