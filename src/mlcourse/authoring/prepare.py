"""Bring an assignment's source folder up to date with its solutions and tasks, in memory."""

import json
import re
import zipfile
from dataclasses import asdict
from pathlib import Path

import nbformat
from jinja2 import Template

from mlcourse import checker
from mlcourse.authoring.cache import cached
from mlcourse.authoring.catalogue import Catalogue, open_catalogue
from mlcourse.authoring.expected_results import visible_spec
from mlcourse.authoring.freshness import authored_files, checks_file, checksum_line
from mlcourse.authoring.handout import handout_of
from mlcourse.authoring.insert_hidden_tests import insert_hidden_tests
from mlcourse.authoring.insert_solutions import insert_solutions
from mlcourse.authoring.regions import describe, find_regions
from mlcourse.authoring.tasks import Task, options_for
from mlcourse.checker.specs import as_data
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files, digest, read_tree, zipped
from mlcourse.notebooks import CHECK_CALL, is_assignment_notebook, read_notebook

SHIPPED = Path(__file__).parent / "shipped"


def prepared_source(course: Course, name: str, use_cache: bool = True) -> Files:
    """Return the files that `source/NAME` should hold."""
    files = read_tree(course.source(name))
    notebooks = {file: _read(file, files[file]) for file in files if is_assignment_notebook(file)}
    if not course.solutions(name).is_file():
        if any(CHECK_CALL.search(cell.source) for nb in notebooks.values() for cell in nb.cells):
            raise UsageError(f"{course.solutions(name)} is missing. Restore it, and build again.")
        return files  # An ordinary nbgrader assignment.
    with open_catalogue(course, name) as catalogue:
        tested, answered = set(), set()
        for file, notebook in notebooks.items():
            home = f"solutions/{name}.py"
            answered |= insert_solutions(notebook, file, catalogue.module, home, catalogue.tasks)
            tested |= insert_hidden_tests(notebook, file, catalogue)
            files[file] = (nbformat.writes(notebook) + "\n").encode()
        _check_all_used(catalogue, answered, tested)
        if catalogue.tasks or catalogue.questions:
            files |= _checker_files(name)
            files[checks_file(name)] = _checks(course, catalogue, notebooks, files, use_cache)
    return files


def _checks(
    course: Course,
    catalogue: Catalogue,
    notebooks: dict[str, nbformat.NotebookNode],
    files: Files,
    use_cache: bool,
) -> bytes:
    """Return the checks file: JSON with a line for each task, in the order of the notebooks."""
    name = catalogue.assignment
    text = "\n".join(cell.source for notebook in notebooks.values() for cell in notebook.cells)
    checked = [call["function"] for call in CHECK_CALL.finditer(text)]
    tasks = sorted(catalogue.tasks.values(), key=lambda t: [*checked, t.name].index(t.name))
    lines = ",\n".join(_recorded(course, catalogue, task, files, use_cache) for task in tasks)
    questions = json.dumps(_questions(catalogue, text))
    handout = json.dumps(as_data(handout_of(notebooks.values(), files)))
    rest = f'"tasks":[\n{lines}\n],"questions":{questions},\n"handout":{handout}}}\n'.encode()
    return checksum_line(course, name, files | {checks_file(name): rest}) + b"\n" + rest


def _questions(catalogue: Catalogue, notebooks: str) -> dict[str, dict]:
    for name in re.findall(r"""\bself_check\(\s*["'](\w+)["']""", notebooks):
        if name not in catalogue.questions:
            raise UsageError(
                f"The notebook asks self_check('{name}'), and there is no such Question. "
                f"Correct the name, or write one in solutions/{catalogue.assignment}_tasks/."
            )
    return {
        name: asdict(options_for(name, question.right, question.reasons))
        for name, question in catalogue.questions.items()
    }


def _read(file: str, content: bytes) -> nbformat.NotebookNode:
    notebook = read_notebook(file, content)
    for number, cell in enumerate(notebook.cells):
        find_regions(cell.source, describe(file, number, cell))
    return notebook


def _check_all_used(catalogue: Catalogue, answered: set[str], tested: set[tuple]) -> None:
    for task in catalogue.tasks.values():
        for prop in task.properties:
            if not prop.practice and (task.name, prop.name) not in tested:
                raise UsageError(
                    f"{task.file}: no test cell checks the property '{prop.name}' of {task.name}. "
                    "Add a cell of the type Autograder tests for it, or take it out of the task."
                )
        if task.name not in answered:
            raise UsageError(
                f"{task.file}: no answer cell defines {task.name}. Add a cell of the type "
                f"Autograded answer, with the ID {task.name} and an empty solution region."
            )


def _checker_files(name: str) -> Files:
    package = read_tree(Path(checker.__file__).parent)
    return {
        "checker.pyz": zipped({f"checker/{n}": c for n, c in package.items()}, zipfile.ZIP_STORED),
        f"{name}_checks.py": _render("checks.py.j2", name),
        "README.md": _render("README.md.j2", name),
    }


def _recorded(
    course: Course, catalogue: Catalogue, task: Task, source: Files, use_cache: bool
) -> str:
    """Return the task's line of the checks file."""

    def record() -> str:
        return json.dumps(as_data(visible_spec(catalogue, task)), separators=(",", ":"))

    if not use_cache:
        return record()
    name = catalogue.assignment
    own = authored_files(name, source)
    related = {catalogue.tasks[other].file.name for other in [task.name, *task.builds_on]}
    others = {other.file.name for other in catalogue.tasks.values()} - related
    task_files = {file: content for file, content in catalogue.files.items() if file not in others}
    inputs = digest(name, task.name, task_files, course.solutions(name).read_bytes(), own)
    return cached(course.root / ".mlcourse" / "build" / name / task.name, inputs, record)


def _render(template: str, name: str) -> bytes:
    text = (SHIPPED / template).read_text(encoding="utf-8")
    return Template(text, keep_trailing_newline=True).render(name=name).encode()
