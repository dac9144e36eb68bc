"""Bring an assignment's source folder up to date with its solutions and tasks, in memory."""

import json
import zipfile
from pathlib import Path

import nbformat
from jinja2 import Template

from mlcourse import checker
from mlcourse.authoring.cache import cached
from mlcourse.authoring.catalogue import Catalogue, open_catalogue
from mlcourse.authoring.expected_results import visible_spec
from mlcourse.authoring.freshness import checks_file, checksum_line, generated_files
from mlcourse.authoring.insert_solutions import describe, fill_hidden_tests, fill_solutions
from mlcourse.authoring.regions import find_regions
from mlcourse.authoring.tasks import Task
from mlcourse.checker.specs import as_data
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files, digest, read_tree, zipped
from mlcourse.notebooks import CHECK_CALL, is_assignment_notebook

SHIPPED = Path(__file__).parent / "shipped"


def prepared_source(course: Course, name: str, use_cache: bool = True) -> Files:
    """Return the files that `source/NAME` should hold."""
    files = read_tree(course.source(name))
    notebooks = {file: _read(file, files[file]) for file in files if is_assignment_notebook(file)}
    if not course.solutions(name).is_file():
        if any(CHECK_CALL.search(cell.source) for nb in notebooks.values() for cell in nb.cells):
            raise UsageError(f"{course.solutions(name)} is missing. Restore it, and build again.")
        return files  # An ordinary nbgrader assignment.
    module = course.solutions(name).read_text(encoding="utf-8")
    with open_catalogue(course, name) as catalogue:
        tested = set()
        for file, notebook in notebooks.items():
            fill_solutions(notebook, file, module, f"solutions/{name}.py")
            tested |= fill_hidden_tests(notebook, file, catalogue)
            files[file] = (nbformat.writes(notebook) + "\n").encode()
        _check_all_tested(catalogue, tested)
        if catalogue.tasks:
            text = "".join(cell.source for nb in notebooks.values() for cell in nb.cells)
            tasks = sorted(catalogue.tasks.values(), key=lambda t: text.find(f"def {t.name}("))
            lines = [_recorded(course, catalogue, task, files, use_cache) for task in tasks]
            rest = ('"tasks":[\n' + ",\n".join(lines) + "\n]}\n").encode()
            files |= _checker_files(name) | {checks_file(name): rest}
            files[checks_file(name)] = checksum_line(course, name, files) + b"\n" + rest
    return files


def _read(file: str, content: bytes) -> nbformat.NotebookNode:
    try:
        notebook = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise UsageError(f"{file} is not a valid notebook: {error}. Restore it.") from None
    for number, cell in enumerate(notebook.cells):
        find_regions(cell.source, describe(file, number, cell))
    return notebook


def _check_all_tested(catalogue: Catalogue, tested: set[tuple]) -> None:
    for task in catalogue.tasks.values():
        for prop in task.properties:
            if not prop.practice and (task.name, prop.name) not in tested:
                raise UsageError(
                    f"No test cell checks the property '{prop.name}' of {task.name}. "
                    "Add a cell for it, or take it out of the task."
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
    own = {
        n: c
        for n, c in source.items()
        if n not in generated_files(name) and not n.endswith(".ipynb")
    }
    others = {f"{other}.py" for other in catalogue.tasks.keys() - {task.name, *task.builds_on}}
    task_files = {file: content for file, content in catalogue.files.items() if file not in others}
    inputs = digest(name, task.name, task_files, course.solutions(name).read_bytes(), own)
    return cached(course.root / ".mlcourse" / "build" / name / task.name, inputs, record)


def _render(template: str, name: str) -> bytes:
    text = (SHIPPED / template).read_text(encoding="utf-8")
    return Template(text, keep_trailing_newline=True).render(name=name).encode()
