"""Make an assignment from its source and the gradebook."""

import contextlib
import json
import os
import re
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry

from mlcourse.assignment.fingerprint import fingerprint
from mlcourse.assignment.make_template import NotBuilt, make_template
from mlcourse.assignment.template import Assignment, Template
from mlcourse.authoring.freshness import needs_build
from mlcourse.course import Course
from mlcourse.files import Files, is_ignored, read_tree
from mlcourse.notebooks import dumps, is_assignment_notebook


def is_registered(course: Course, gradebook: Gradebook, name: str) -> bool:
    try:
        notebooks = gradebook.find_assignment(name).notebooks
    except MissingEntry:
        return False
    released = (course.release(name) / f"{notebook.name}.ipynb" for notebook in notebooks)
    return bool(notebooks) and all(path.is_file() for path in released)


def load_assignment(course: Course, gradebook: Gradebook, name: str) -> Assignment:
    """Return the assignment as last built, or refuse if its tests have been edited since."""
    source, release = read_tree(course.source(name)), read_tree(course.release(name))
    templates = []
    for stored in gradebook.find_assignment(name).notebooks:
        if (file := f"{stored.name}.ipynb") not in source:
            raise NotBuilt(name)
        templates.append(make_template(course, name, file, source, release, stored))
    if needs_build(course, name):
        raise NotBuilt(name)
    return _assemble(course, name, templates, source)


def unregistered_assignment(course: Course, name: str, source: Files, release: Files) -> Assignment:
    """Return the assignment that grading would see, if these files were built."""
    notebooks = filter(is_assignment_notebook, source)
    templates = [make_template(course, name, file, source, release, None) for file in notebooks]
    return _assemble(course, name, templates, source)


def _assemble(course: Course, name: str, templates: list[Template], source: Files) -> Assignment:
    ignore = [*course.directory.ignore, "*.ipynb"]
    files = {file: content for file, content in source.items() if not is_ignored(file, ignore)}
    executable = frozenset(f for f in files if os.access(course.source(name) / f, os.X_OK))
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
