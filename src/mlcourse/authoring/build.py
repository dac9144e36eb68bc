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
from mlcourse.authoring.register import SaveChangedCells
from mlcourse.course import Course
from mlcourse.errors import OldMetadata, UsageError
from mlcourse.files import Files, read_tree, write_tree
from mlcourse.gradebook import back_up, open_gradebook


@dataclass(frozen=True)
class Built:
    backup: Path | None  # Of the gradebook.
    changed: list[str]  # Files that differ from the release that was there before.


def build(course: Course, name: str) -> Built:
    """Update the source, the gradebook and the release."""
    folders = built_folders(course, name)
    release = folders[course.release(name)]
    with course.locked():
        _remove_abandoned_stages(course)
        with open_gradebook(course) as gradebook:
            backup = back_up(course, gradebook)
        run_nbgrader(course, name, folders[course.source(name)], register=True)
        earlier = read_tree(course.release(name))
        note_own_writes(course.root, course.source(name), folders[course.source(name)])
        for folder, files in folders.items():
            write_tree(folder, files)
        for stale in earlier.keys() - release.keys():
            (course.release(name) / stale).unlink()
    return Built(
        backup, [file for file in release if earlier and earlier.get(file) != release[file]]
    )


def built_folders(course: Course, name: str, use_cache: bool = True) -> dict[Path, Files]:
    """Return what the source, the release and any example class should hold."""
    source = prepared_source(course, name, use_cache)
    release = run_nbgrader(course, name, source, register=False)
    folders = {course.source(name): source, course.release(name): release | colab_editions(release)}
    examples = example_class(course, name, release)
    return folders | ({course.examples(name): examples} if examples else {})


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
        config.GenerateAssignment.pop(
            "post_convert_hook", None
        )  # It would act on the real release.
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
            SaveChangedCells if _saves_cells(step) else step
            for step in converter.preprocessors
            if register or not _saves_cells(step)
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


def _saves_cells(step: type | str) -> bool:
    return issubclass(step, SaveCells) if isinstance(step, type) else step.endswith(".SaveCells")
