"""An assignment as last built: the release gives the cells, the gradebook their full text."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry, Notebook
from nbgrader.utils import is_solution

import mlcourse
from mlcourse import code
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import CLUTTER, Files, digest, read_tree
from mlcourse.notebooks import CHECK_CALL, dumps, grade_id, has_points, is_test


@dataclass
class Template:
    """One notebook of the assignment."""

    name: str
    release: NotebookNode
    full: dict[str, str]  # Each locked cell's text by its id, with hidden tests and mark scheme.

    @property
    def cells(self) -> list[NotebookNode]:
        return self.release.cells

    @functools.cached_property
    def sources(self) -> set[str]:
        """The text of each cell as released."""
        return {cell.source for cell in self.cells}

    @functools.cached_property
    def checked(self) -> bool:
        """Whether it uses our checker, and so has tests that can be judged outside the sandbox."""
        return any(is_test(cell) and CHECK_CALL.search(cell.source) for cell in self.cells)

    @functools.cached_property
    def answers(self) -> dict[int, list[str]]:
        """The functions that each answer cell defines, by the cell's position."""
        return {
            number: code.functions(cell.source) if cell.cell_type == "code" else []
            for number, cell in enumerate(self.cells)
            if is_solution(cell)
        }

    @functools.cached_property
    def functions(self) -> list[str]:
        return [name for names in self.answers.values() for name in names]

    @functools.cached_property
    def parts(self) -> dict[str, str]:
        """The part that each answer and each graded cell belongs to, by the cell's id.

        With our checker, a part is a function and all its tests. Otherwise it is a graded cell.
        """
        parts, latest = {}, ""
        waiting: list[str] = []  # Answers that the next graded cell will test.
        for number, cell in enumerate(self.cells):
            own = grade_id(cell)
            if self.checked and self.answers.get(number):
                parts[own] = latest = self.answers[number][-1]
            elif has_points(cell):
                part = (self._subject(cell, latest) if self.checked else "") or own
                parts |= dict.fromkeys([*waiting, own], part)
                waiting = []
            elif is_solution(cell):
                waiting.append(own)
                latest = ""
        return parts | {own: own for own in waiting}

    def _subject(self, cell: NotebookNode, latest: str) -> str:
        if not is_test(cell):
            return ""
        if call := CHECK_CALL.search(cell.source):
            return call["function"]
        text = self.full[grade_id(cell)]
        named = [name for name in self.functions if re.search(rf"\b{name}\b", text)]
        return named[0] if named and latest not in named else latest


@dataclass
class Assignment:
    name: str
    templates: list[Template]
    given: Files  # What lies beside the notebooks.
    editable: list[str]  # Those of the given files that students hand in their own version of.
    tests: str  # A fingerprint of the cells and files,
    fingerprint: str  # and one that starts with it and covers the settings and this program too.

    @property
    def title(self) -> str:
        text = "\n".join(c.source for c in self.templates[0].cells if c.cell_type == "markdown")
        heading = re.search(r"^# +(.+)", text, re.MULTILINE)
        return heading[1].strip() if heading and len(self.templates) == 1 else self.name

    @functools.cached_property
    def parts(self) -> dict[tuple[str, str], str]:
        """The part of each (notebook, cell), after the notebook's name where two share one."""
        names = [part for template in self.templates for part in set(template.parts.values())]
        return {
            (template.name, cell): part if names.count(part) == 1 else f"{template.name}/{part}"
            for template in self.templates
            for cell, part in template.parts.items()
        }

    @functools.cached_property
    def points(self) -> dict[tuple[str, str], float]:
        """The points of each (notebook, cell) that has any, in order."""
        return {(t.name, cell): n for t in self.templates for cell, n in _points(t.release).items()}

    @property
    def modules(self) -> list[str]:
        """The installed modules that the instructor's code imports, to be loaded only once."""
        sources = [
            text.decode(errors="replace") for n, text in self.given.items() if n[-3:] == ".py"
        ]
        for template in self.templates:
            code_cells = [cell for cell in template.cells if cell.cell_type == "code"]
            sources += [template.full.get(grade_id(cell), cell.source) for cell in code_cells]
        local = {name.split("/")[0].removesuffix(".py") for name in self.given}
        found = dict.fromkeys(m for source in sources for m in code.imported_modules(source))
        lazy = ["tables"] if any("read_hdf" in source for source in sources) else []  # By pandas.
        return [module for module in found if module.split(".")[0] not in local] + lazy


def is_registered(course: Course, gradebook: Gradebook, name: str) -> bool:
    try:
        notebooks = gradebook.find_assignment(name).notebooks
    except MissingEntry:
        return False
    return bool(notebooks) and all(_released(course, name, n).is_file() for n in notebooks)


def load_assignment(course: Course, gradebook: Gradebook, name: str) -> Assignment:
    if not is_registered(course, gradebook, name):
        raise UsageError(f"{name} has not been built. Run `mlcourse build {name}` first.")
    templates = [_template(course, name, n) for n in gradebook.find_assignment(name).notebooks]
    given = read_tree(course.source(name), [*CLUTTER, *course.directory.ignore, "*.ipynb"])
    editable = course.config.Autograde.get("exclude_overwriting", {}).get(name, [])
    settings = course.settings.trait_values(config=True) | dict.fromkeys(
        ["deadlines", "unconfined"]
    )
    tool = read_tree(Path(mlcourse.__file__).parent, [*CLUTTER, "bundled", "reporting"])
    cells = [
        (template.name, dumps(template.release), digest(template.full)) for template in templates
    ]
    timeout = course.config.Execute.get("timeout", "")
    tests = digest(cells, given, editable)
    return Assignment(
        name, templates, given, editable, tests, tests + digest(settings, timeout, tool)
    )


def _released(course: Course, name: str, notebook: Notebook) -> Path:
    return course.release(name) / f"{notebook.name}.ipynb"


def _template(course: Course, name: str, notebook: Notebook) -> Template:
    release = nbformat.read(_released(course, name, notebook), as_version=4)
    stored = {cell.name: cell for cell in notebook.source_cells}
    template = Template(
        notebook.name, release, {n: c.source for n, c in stored.items() if c.locked}
    )
    language = release.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise UsageError(f"{notebook.name} is in {language}. Grade it with plain nbgrader.")
    points = {cell.name: cell.max_score for cell in [*notebook.grade_cells, *notebook.task_cells]}
    current = points == _points(release)
    source = course.source(name) / f"{notebook.name}.ipynb"
    if current and template.checked and source.is_file():
        edited = nbformat.read(source, as_version=4)
        tests = [cell for cell in edited.cells if is_test(cell)]
        current = points == _points(edited) and all(
            template.full[grade_id(cell)] == cell.source for cell in tests
        )
    if not current:
        raise UsageError(
            f"The tests or points of {name} have changed since it was built. "
            f"Run `mlcourse build {name}`, then this command again."
        )
    return template


def _points(notebook: NotebookNode) -> dict[str, float]:
    return {grade_id(c): c.metadata.nbgrader.points for c in notebook.cells if has_points(c)}
