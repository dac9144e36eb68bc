"""A class of invented students, made from the release and the catalogue by `examples/NAME.toml`."""

import tomllib
from collections.abc import Mapping
from typing import Any

import nbformat
from nbgrader.utils import is_solution

from mlcourse import code
from mlcourse.authoring.catalogue import open_catalogue
from mlcourse.authoring.tasks import Task
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files
from mlcourse.notebooks import dumps


def example_class(course: Course, name: str, release: Files) -> Files:
    """Return the files of `examples/NAME/`, or none if the course has no recipe for them."""
    recipe = course.examples(name).with_suffix(".toml")
    if not recipe.is_file():
        return {}
    try:
        students = tomllib.loads(recipe.read_text(encoding="utf-8"))
        with open_catalogue(course, name) as catalogue:
            blank = release[f"{name}.ipynb"]
            return {f"{s}.ipynb": _work(blank, catalogue.tasks, students[s]) for s in students}
    except (tomllib.TOMLDecodeError, KeyError) as error:
        raise UsageError(f"{recipe} is at fault: {error!r}. Correct it, or delete it.") from None


def _work(blank: bytes, tasks: Mapping[str, Task], student: Mapping[str, Any]) -> bytes:
    answers = {
        name: task.styles[student.get("style", 0) % len(task.styles)].source
        for name, task in tasks.items()
        if name not in student.get("skips", [])
    }
    for name, mistake in student.get("mistakes", {}).items():
        answers[name] = {known.name: known.source for known in tasks[name].mistakes}[mistake]
    notebook = answered(blank, answers)
    if student.get("metadata") is False:
        for cell in notebook.cells:
            cell.metadata = nbformat.NotebookNode()
    text = dumps(notebook).encode()
    return text[: len(text) // 2] if student.get("cut_off") else text


def answered(blank: bytes, answers: Mapping[str, str]) -> nbformat.NotebookNode:
    """Return the release with each answer's cell replaced by the source given for it."""
    notebook = nbformat.reads(blank.decode(), as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code" and is_solution(cell):
            whole = cell.metadata.get("mlcourse", {}).get("answers", [])
            names = [*whole, *sorted(code.bound_names(cell.source))]
            if sources := [answers[name] for name in names if name in answers]:
                cell.source = "\n\n\n".join(sources)
    return notebook
