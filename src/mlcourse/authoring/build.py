"""Make the release through nbgrader. Nothing in the course changes until all of it has worked."""

import copy
import logging
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import SchemaTooOldError
from nbgrader.preprocessors import SaveCells

from mlcourse.authoring.colab import colab_editions
from mlcourse.authoring.examples import example_class
from mlcourse.authoring.init_record import note_own_writes
from mlcourse.authoring.prepare import prepared_source
from mlcourse.authoring.register import SaveChangedCells, release_steps
from mlcourse.course import Course
from mlcourse.errors import OldMetadata, UsageError
from mlcourse.files import Files, read_tree, write_tree
from mlcourse.gradebook import back_up, open_gradebook


@dataclass(frozen=True)
class Contents:
    """What an assignment's folders should hold after a build."""

    source: Files
    release: Files
    examples: Files  # Empty if the course has no recipe for an example class.


@dataclass(frozen=True)
class Built:
    backup: Path | None  # Of the gradebook.
    changed: list[str]  # Files that differ from the release that was there before.


def build(course: Course, name: str) -> Built:
    """Update the source, the gradebook, the release and the example class."""
    contents = built_contents(course, name)
    with course.locked():
        _remove_abandoned_stages(course)
        with open_gradebook(course) as gradebook:
            backup = back_up(course, gradebook)
        run_nbgrader(course, name, contents.source, register=True)
        earlier = read_tree(course.release(name))
        note_own_writes(course.root, course.source(name), contents.source)
        write_tree(course.source(name), contents.source)
        write_tree(course.examples(name), contents.examples)
        write_tree(course.release(name), contents.release)
        for stale in earlier.keys() - contents.release.keys():
            (course.release(name) / stale).unlink()
    changed = [file for file, content in contents.release.items() if earlier.get(file) != content]
    return Built(backup, changed if earlier else [])


def built_contents(course: Course, name: str, use_cache: bool = True) -> Contents:
    """Build in memory, and change nothing in the course but its cache."""
    source = prepared_source(course, name, use_cache)
    release = run_nbgrader(course, name, source, register=False)
    return Contents(source, release | colab_editions(release), example_class(course, name, release))


def stale_files(course: Course, name: str, contents: Contents) -> list[Path]:
    """Return the files that a build would change."""
    folder = course.release(name)
    held = read_tree(folder)
    names = sorted({*held, *contents.release})
    stale = [folder / file for file in names if held.get(file) != contents.release.get(file)]
    # A fresh clone lacks what `build` writes into these two, so only files that exist count.
    others = {course.source(name): contents.source, course.examples(name): contents.examples}
    for folder, wanted in others.items():
        held = read_tree(folder)
        stale += [folder / file for file in held if held[file] != wanted.get(file, held[file])]
    return stale


def _remove_abandoned_stages(course: Course) -> None:
    for stage in course.root.glob(".build-*"):
        owner = stage.name.split("-")[1]
        if not (owner.isdecimal() and psutil.pid_exists(int(owner))):
            shutil.rmtree(stage, ignore_errors=True)


class _GenerateOne(GenerateAssignment):
    """nbgrader's converter, which would itself read a course's path as a pattern."""

    def init_notebooks(self) -> None:
        folder = self._format_source(self.coursedir.assignment_id, self.coursedir.student_id)
        found = Path(folder).glob(f"{self.coursedir.notebook_id}.ipynb")
        # Joined as text, since nbgrader expects the "." that stands for the student.
        self.notebooks = [f"{folder}{os.sep}{path.name}" for path in found if path.name[0] != "."]
        self.assignments = {folder: self.notebooks}


class _FirstError(logging.Handler):
    """Keeps the exception behind a failure, which nbgrader logs and then replaces."""

    error: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.error = self.error or sys.exception()


def run_nbgrader(course: Course, name: str, source: Files, register: bool) -> Files:
    """Return what `generate_assignment` makes of the files, with or without the gradebook."""
    log, first = logging.Logger("nbgrader", logging.ERROR), _FirstError()
    log.addHandler(first)
    # The stage is inside the course, where relative paths in its configuration still hold.
    with tempfile.TemporaryDirectory(prefix=f".build-{os.getpid()}-", dir=course.root) as folder:
        config = copy.deepcopy(course.config)
        config.GenerateAssignment.pop("post_convert_hook", None)  # It acts on the real release.
        config.CourseDirectory.update(
            assignment_id=name,
            source_directory=f"{Path(folder).name}/source",
            release_directory=f"{Path(folder).name}/release",
        )
        stage = Course(CourseDirectory(config=config))
        write_tree(stage.source(name), source)
        converter = _GenerateOne(stage.directory, config=config, log=log)
        converter.no_database = not register
        converter.preprocessors = [
            SaveChangedCells if issubclass(step, SaveCells) else step
            for step in release_steps(converter)
            if register or not issubclass(step, SaveCells)
        ]
        try:
            converter.start()
        except NbGraderException as error:
            if isinstance(first.error, UsageError):
                raise first.error from None
            if isinstance(first.error, SchemaTooOldError):
                raise OldMetadata(course.source(name)) from None
            cause = str(first.error or error).partition("\n\n")[0]
            raise UsageError(
                f"nbgrader cannot make the release of {name}: {cause}\n"
                f"Correct the notebook in {course.source(name)}, and build again."
            ) from None
        return read_tree(stage.release(name))
