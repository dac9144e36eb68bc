"""Bring an assignment's source folder up to date with its solutions and tasks, in memory."""

import json
import zipfile
from pathlib import Path

import nbformat
from jinja2 import Template

from mlcourse import checker
from mlcourse.authoring.catalogue import Catalogue, open_catalogue
from mlcourse.authoring.fill import describe, fill_hidden_tests, fill_solutions
from mlcourse.authoring.record import visible_spec
from mlcourse.authoring.regions import find_regions
from mlcourse.checker.trial import Spec
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files, digest, read_tree, zipped
from mlcourse.notebooks import CHECK_CALL, is_assignment_notebook

SHIPPED = Path(__file__).parent / "shipped"


def prepared_source(course: Course, name: str) -> Files:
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
            order = "".join(cell.source for nb in notebooks.values() for cell in nb.cells)
            files |= _checker_files(name, files, catalogue, module, order)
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


def _checker_files(name: str, files: Files, catalogue: Catalogue, module: str, text: str) -> Files:
    package = read_tree(Path(checker.__file__).parent)
    made = {
        "checker.pyz": zipped({f"checker/{n}": c for n, c in package.items()}, zipfile.ZIP_STORED),
        f"{name}_checks.py": _render("checks.py.j2", name),
        "README.md": _render("README.md.j2", name),
    }
    store = f"{name}_checks.json"
    own = {n: c for n, c in files.items() if n not in {store, *made} and not n.endswith(".ipynb")}
    recorder = Path(__file__).with_name("record.py").read_bytes()
    try:
        earlier = json.loads(files[store])
    except (KeyError, ValueError):
        earlier = {}
    specs: dict[str, Spec] = {}
    for task in sorted(catalogue.tasks.values(), key=lambda task: text.find(f"def {task.name}(")):
        # Running every mistake is slow, so a record stands while all that it came from does.
        others = {f"{other}.py" for other in catalogue.tasks.keys() - {task.name, *task.builds_on}}
        inputs = {file: content for file, content in catalogue.files.items() if file not in others}
        origin, spec = digest(inputs, module, own, recorder), earlier.get(task.name, {})
        specs[task.name] = spec if spec.get("origin") == origin else visible_spec(catalogue, task)
        specs[task.name]["origin"] = origin
    lines = (f"{json.dumps(key)}:{json.dumps(specs[key], separators=(',', ':'))}" for key in specs)
    return made | {store: ("{\n" + ",\n".join(lines) + "\n}\n").encode()}


def _render(template: str, name: str) -> bytes:
    text = (SHIPPED / template).read_text(encoding="utf-8")
    return Template(text, keep_trailing_newline=True).render(name=name).encode()
