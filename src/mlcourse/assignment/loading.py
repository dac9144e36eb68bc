"""Make an assignment from its source and the gradebook.

The release is not trusted: Formgrader's preview opens it for editing.
"""

import contextlib
import json
import os
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import nbgraderformat
from nbgrader.api import Gradebook, MissingEntry, Notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import CheckCellMetadata, InstantiateTests, SaveCells
from nbgrader.utils import is_locked
from traitlets.utils.importstring import import_item

from mlcourse.assignment.fingerprint import fingerprint
from mlcourse.assignment.template import Assignment, Template
from mlcourse.authoring.freshness import needs_build
from mlcourse.configuration import QUIET
from mlcourse.course import Course
from mlcourse.engine.job import Method
from mlcourse.errors import UsageError
from mlcourse.files import CLUTTER, read_tree
from mlcourse.notebooks import CHECK_CALL, dumps, grade_id, has_points, is_test


class _NotBuilt(UsageError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The tests or points of {name} have changed since it was built. "
            f"Run `mlcourse build {name}`, then this command again."
        )


def is_registered(course: Course, gradebook: Gradebook, name: str) -> bool:
    try:
        notebooks = gradebook.find_assignment(name).notebooks
    except MissingEntry:
        return False
    released = (course.release(name) / f"{notebook.name}.ipynb" for notebook in notebooks)
    return bool(notebooks) and all(path.is_file() for path in released)


def load_assignment(course: Course, gradebook: Gradebook, name: str) -> Assignment:
    if not is_registered(course, gradebook, name):
        raise UsageError(f"{name} has not been built. Run `mlcourse build {name}` first.")
    notebooks = gradebook.find_assignment(name).notebooks
    source = course.source(name)
    if {n.name for n in notebooks} != {path.stem for path in source.glob("[!.]*.ipynb")}:
        raise _NotBuilt(name)
    templates = [_template(course, name, notebook) for notebook in notebooks]
    if needs_build(course, name):
        raise _NotBuilt(name)

    files = read_tree(source, [*CLUTTER, *course.directory.ignore, "*.ipynb"])
    executable = frozenset(file for file in files if os.access(source / file, os.X_OK))
    theirs = course.config.Autograde.get("exclude_overwriting", {}).get(name, [])
    editable = {file: files.pop(file) for file in theirs if file in files}
    # A notebook with nothing to answer or to grade is a supplied file, as for `%run tools.ipynb`.
    graded = [template for template in templates if template.parts] or templates
    supplied = {f"{t.name}.ipynb": dumps(t.release).encode() for t in templates if t not in graded}
    everything = fingerprint(course, templates, files, sorted(theirs), sorted(executable))
    title = _title(course, name, graded[0].name) if len(graded) == 1 else name
    return Assignment(name, title, graded, files | supplied, editable, executable, everything)


def _title(course: Course, name: str, notebook: str) -> str:
    """Return the first top heading that is not a header which other assignments share."""

    def headings(path: Path) -> list[str]:
        with contextlib.suppress(ValueError, LookupError, TypeError):
            cells = json.loads(path.read_bytes())["cells"]
            texts = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
            return re.findall(r"^# +(.+?)[ #]*$", "\n".join(texts), re.MULTILINE)
        return []

    others = (course.source(other) for other in course.assignments() if other != name)
    shared = {
        text for folder in others for path in folder.glob("*.ipynb") for text in headings(path)
    }
    own = headings(course.source(name) / f"{notebook}.ipynb")
    return next((text for text in own if text not in shared), name)


def _template(course: Course, name: str, stored: Notebook) -> Template:
    """Take nbgrader's steps from source to release, with the cells' text from the gradebook."""
    path = course.source(name) / f"{stored.name}.ipynb"
    notebook = _read(path)
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise UsageError(f"{path.name} is in {language}. Grade it with plain nbgrader.")
    solved = {grade_id(cell): cell.source for cell in notebook.cells if grade_id(cell)}
    converter = GenerateAssignment(course.directory, config=course.config, log=QUIET)
    where = {"assignment": name, "notebook": stored.name, "student": "."}
    resources = {"nbgrader": where, "metadata": {"path": str(path.parent)}}
    for step in converter.preprocessors:
        kind = import_item(step) if isinstance(step, str) else step
        if issubclass(kind, SaveCells):
            if not _agrees(notebook, stored, InstantiateTests(parent=converter).autotest_delimiter):
                raise _NotBuilt(name)
            texts = {cell.name: cell.source for cell in stored.source_cells}
            for cell in notebook.cells:
                cell.source = texts.get(grade_id(cell), cell.source)
        elif not issubclass(kind, InstantiateTests | CheckCellMetadata):
            try:
                with contextlib.chdir(course.root):
                    notebook, _ = kind(parent=converter).preprocess(notebook, resources)
            except (RuntimeError, KeyError):  # `build` will say what is wrong with it.
                raise _NotBuilt(name) from None

    # Scratch code that was put into the source since then may well hold an answer.
    released = {cell.source for cell in _read(course.release(name) / path.name).cells}
    notebook.cells = [
        cell
        for cell in notebook.cells
        if grade_id(cell) or cell.cell_type != "code" or cell.source in released
    ]
    full = {cell.name: cell.source for cell in stored.source_cells if cell.locked}
    checked = any(is_test(cell) and CHECK_CALL.search(cell.source) for cell in notebook.cells)
    method = Method.CHECKER if checked else Method.ORDINARY
    return Template(stored.name, notebook, full, solved, method)


def _read(path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise UsageError(f"{path} is not a valid notebook: {error}. Restore it.") from None
    for cell in notebook.cells:
        marks = cell.metadata.get("nbgrader")
        if marks and marks.get("schema_version", 0) < nbgraderformat.SCHEMA_VERSION:
            raise UsageError(
                f"{path} has the metadata of an older nbgrader. Back up the course, "
                "then run `nbgrader update .` in its folder."
            )
    return notebook


def _agrees(notebook: NotebookNode, stored: Notebook, autotest: str) -> bool:
    """Return whether the gradebook has these points, and this code in the locked cells."""
    points = {cell.name: cell.max_score for cell in [*stored.grade_cells, *stored.task_cells]}
    texts = {cell.name: cell.source for cell in stored.source_cells}
    wanted = {
        grade_id(c): float(c.metadata.nbgrader.points) for c in notebook.cells if has_points(c)
    }
    return points == wanted and all(
        # nbgrader writes automatic tests anew, and with a new salt, each time.
        grade_id(cell) in texts
        and (autotest in cell.source or texts[grade_id(cell)].strip() == cell.source.strip())
        for cell in notebook.cells
        if cell.cell_type == "code" and is_locked(cell)
    )
