"""A class of invented students, made from the release and the catalogue by `examples/NAME.toml`."""

from collections.abc import Mapping

import msgspec
import nbformat
from nbgrader.utils import is_solution

from mlcourse import code
from mlcourse.authoring.catalogue import open_catalogue
from mlcourse.authoring.tasks import Task
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files
from mlcourse.notebooks import dumps, read_notebook


class InventedStudent(msgspec.Struct, forbid_unknown_fields=True):
    """One table of the recipe."""

    style: int = 0  # Which of each task's right styles they write.
    mistakes: dict[str, str] = {}  # The name of a known mistake, by task.
    skips: list[str] = []  # Tasks that they do not attempt.
    metadata: bool = True  # Whether their cells keep it.
    cut_off: bool = False  # Whether half of their file is lost.


def example_class(course: Course, name: str, release: Files) -> Files:
    """Return the files of `examples/NAME/`, or none if the course has no recipe for them."""
    recipe = course.examples(name).with_suffix(".toml")
    if not recipe.is_file():
        return {}
    try:
        students = msgspec.toml.decode(recipe.read_bytes(), type=dict[str, InventedStudent])
        with open_catalogue(course, name) as catalogue:
            blank = release[f"{name}.ipynb"]
            return {f"{s}.ipynb": _work(blank, catalogue.tasks, students[s]) for s in students}
    except (msgspec.DecodeError, UnicodeError, KeyError) as error:
        cause = f"the assignment has no {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{recipe} is at fault: {cause}. Correct it, or delete it.") from None


def _work(blank: bytes, tasks: Mapping[str, Task], student: InventedStudent) -> bytes:
    answers = {
        name: task.styles[student.style % len(task.styles)].source
        for name, task in tasks.items()
        if name not in student.skips
    }
    for name, mistake in student.mistakes.items():
        answers[name] = {known.name: known.source for known in tasks[name].mistakes}[mistake]
    notebook = answered(blank, answers)
    if not student.metadata:
        for cell in notebook.cells:
            cell.metadata = nbformat.NotebookNode()
    text = dumps(notebook).encode()
    return text[: len(text) // 2] if student.cut_off else text


def answered(blank: bytes, answers: Mapping[str, str]) -> nbformat.NotebookNode:
    """Return the release with each answer's cell replaced by the source given for it."""
    notebook = read_notebook("The release", blank)
    for cell in notebook.cells:
        if cell.cell_type == "code" and is_solution(cell):
            whole = cell.metadata.get("mlcourse", {}).get("answers", [])
            names = [*whole, *sorted(code.bound_names(cell.source))]
            if sources := [answers[name] for name in names if name in answers]:
                cell.source = "\n\n\n".join(sources)
    return notebook
