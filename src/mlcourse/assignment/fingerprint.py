"""One fingerprint of all that can change a test's result, but for the student's own files."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from nbgrader.preprocessors import Execute

import mlcourse
from mlcourse.assignment.template import Template
from mlcourse.course import Course
from mlcourse.files import CLUTTER, digest, read_tree

WORDING_ONLY = ("bundled", "reporting", "marking", "cli", "commands")  # Folders of this package.
MOST_SHARED_FILES = 10_000  # Of each readable folder. Changes to further ones go unnoticed.


def fingerprint(course: Course, templates: list[Template], *files: object) -> str:
    cells = [
        (t.name, digest(t.full), [(c.cell_type, c.source, c.metadata) for c in t.cells])
        for t in templates
    ]
    settings = course.settings.trait_values(config=True)
    del settings["deadlines"], settings["unconfined"]
    directory = course.directory
    of_nbgrader = cell_timeout(course), directory.include, directory.ignore
    program = read_tree(Path(mlcourse.__file__).parent, [*CLUTTER, *WORDING_ONLY])
    shared = [
        _stamps(islice(_with_contents(Path(folder).expanduser()), MOST_SHARED_FILES))
        for folder in course.settings.readable
    ]
    return digest(cells, *files, settings, of_nbgrader, program, shared, sys.version, _libraries())


def cell_timeout(course: Course) -> float | None:
    """Return the seconds that plain nbgrader would allow a cell, or None for no limit."""
    seconds = Execute(config=course.config).timeout
    return None if seconds is None or seconds <= 0 else seconds


def _libraries() -> list[tuple[str, int, int]]:
    """Return a stamp of each installed library. Reading their versions takes 20 times as long."""
    folders = {Path(folder).resolve() for folder in sys.path}
    patterns = ("*.dist-info/METADATA", "*.egg-info/PKG-INFO")
    return _stamps(path for folder in folders for name in patterns for path in folder.glob(name))


def _with_contents(path: Path) -> Iterator[Path]:
    yield path
    yield from path.rglob("*")


def _stamps(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    files = ((path, path.stat()) for path in paths if path.is_file())
    return sorted((str(path), info.st_size, info.st_mtime_ns) for path, info in files)
