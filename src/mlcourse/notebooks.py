"""Read and write the instructor's notebooks, and tell their kinds of cell apart."""

import json
import re

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from mlcourse.errors import UsageError

CHECK_CALL = re.compile(
    r"""^(?P<module>\w+_checks)\.check\(\s*(["'])(?P<function>\w+)\2\s*"""
    r"""(?:,\s*(["'])(?P<property>.+?)\4\s*)?,?\s*\)""",
    re.MULTILINE,
)
COLAB_MARK = "# This cell unpacks the files that come with the notebook. Run it first."
UNANSWERED = re.compile("NotImplementedError|not attempted")  # In the error of a blank answer.


def is_assignment_notebook(file: str) -> bool:
    return file.endswith(".ipynb") and "/" not in file


def read_notebook(name: object, content: bytes) -> NotebookNode:
    """Return a notebook of the source or the release. Students' go through `repair.reading`."""
    try:
        return nbformat.reads(content.decode("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, AssertionError, nbformat.ValidationError) as error:
        raise UsageError(f"{name} is not a valid notebook: {error}. Restore it.") from None


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def has_points(cell: NotebookNode) -> bool:
    return is_grade(cell) or is_task(cell)


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def new_cell(kind: str, source: str, cell_id: str) -> NotebookNode:
    """Return a cell without metadata. nbformat's own functions validate each, which is slow."""
    cell = NotebookNode(cell_type=kind, id=cell_id, metadata=NotebookNode(), source=source)
    if kind == "code":
        cell.update(execution_count=None, outputs=[])
    return cell


def dumps(notebook: NotebookNode) -> str:
    """Return a notebook that we made ourselves as text, without validating it again."""
    return json.dumps(notebook, indent=1, sort_keys=True) + "\n"
