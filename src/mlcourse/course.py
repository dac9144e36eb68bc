"""A course folder: its configuration, and where everything in it lives."""

import glob
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from nbgrader.coursedir import CourseDirectory

from mlcourse.configuration import CONFIG_FILE, read_config
from mlcourse.deadlines import Deadline
from mlcourse.errors import UsageError
from mlcourse.settings import Grading

WILDCARD = "\0"  # No path holds it.


class Course:
    def __init__(self, directory: CourseDirectory) -> None:
        self.directory = directory
        self.config = directory.config
        self.root = Path(directory.root)
        self.settings = Grading(config=self.config)
        self.deadlines = {
            name: Deadline.from_config(name, raw) for name, raw in self.settings.deadlines.items()
        }

    @classmethod
    def find(cls, start: Path) -> Course:
        """Return the course that the folder is in."""
        for root in [start.resolve(), *start.resolve().parents]:
            if (root / CONFIG_FILE).is_file() or (root / "gradebook.db").is_file():
                return cls(CourseDirectory(config=read_config(root)))
        # Jupyter's own configuration folders may name the course, as they do on a hub.
        course = cls(CourseDirectory(config=read_config(start.resolve())))
        if _fitting(course.source(WILDCARD)):
            return course
        raise UsageError(
            f"{start.resolve()} is not in a course: no folder here or above has a {CONFIG_FILE}. "
            "Change to your course folder, or make one with `mlcourse init DIR`."
        )

    def _step(self, step: str, name: str, student: str = ".") -> Path:
        return Path(self.directory.format_path(step, student, name))

    def source(self, name: str) -> Path:
        return self._step(self.directory.source_directory, name)

    def release(self, name: str) -> Path:
        return self._step(self.directory.release_directory, name)

    def submitted(self, name: str, student: str) -> Path:
        return self._step(self.directory.submitted_directory, name, student)

    def autograded(self, name: str, student: str) -> Path:
        return self._step(self.directory.autograded_directory, name, student)

    def feedback(self, name: str, student: str) -> Path:
        return self._step(self.directory.feedback_directory, name, student)

    def submitters(self, name: str) -> list[str]:
        """Return everyone who has a folder for the assignment in nbgrader's `submitted/`."""
        return _fitting(self.submitted(name, WILDCARD))

    @property
    def excluded(self) -> set[str]:
        """The students whom nbgrader is told to leave out."""
        return set(filter(None, re.split(r"\s*,\s*", self.directory.student_id_exclude)))

    def solutions(self, name: str) -> Path:
        return self.root / "solutions" / f"{name}.py"

    def tasks(self, name: str) -> Path:
        return self.root / "solutions" / f"{name}_tasks"

    def examples(self, name: str) -> Path:
        return self.root / "examples" / name

    def results(self, name: str) -> Path:
        return self.root / "results" / name

    def facts(self, name: str) -> Path:
        return self.root / "facts" / name

    def assignments(self, name: str | None = None) -> list[str]:
        """Return the names of all assignments, or the one name after checking that it is one."""
        known = [n for n in _fitting(self.source(WILDCARD)) if any(self.source(n).glob("*.ipynb"))]
        if not known:
            raise UsageError(
                f"{self.source('NAME')} holds no notebook for any NAME. "
                "Start an assignment with `mlcourse new NAME`."
            )
        if name is not None and name not in known:
            raise UsageError(f"There is no assignment '{name}'. Choose from: {', '.join(known)}.")
        return known if name is None else [name]

    @property
    def is_busy(self) -> bool:
        """Whether another run holds the lock."""
        try:
            with self._lock().acquire(timeout=0):
                return False
        except Timeout:
            return True

    def _lock(self) -> BaseFileLock:
        mode = 0o664 if self.directory.groupshared else 0o644
        return FileLock(self.root / ".mlcourse.lock", mode=mode, is_singleton=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock when its holder dies."""
        lock = self._lock()
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another mlcourse run in this course to end.", file=sys.stderr)
            lock.acquire()
        try:
            with self._shared_with_group():
                yield
        finally:
            lock.release()

    @contextmanager
    def _shared_with_group(self) -> Iterator[None]:
        """Under nbgrader's `groupshared`, let the other instructors change what we write."""
        if not self.directory.groupshared:
            yield
            return
        previous = os.umask(0o002)
        try:
            steps = (self.directory.submitted_directory, self.directory.autograded_directory)
            for step in (*steps, self.directory.feedback_directory, "results", "facts"):
                (folder := self.root / step).mkdir(exist_ok=True)
                with suppress(PermissionError):  # It is another instructor's, who has done this.
                    folder.chmod(folder.stat().st_mode | stat.S_ISGID | stat.S_IRWXG)
            yield
        finally:
            os.umask(previous)


def _fitting(pattern: Path) -> list[str]:
    """Return each name that makes the pattern a folder, wherever nbgrader's layout puts it."""
    before, _, after = f"{pattern}{os.sep}".partition(WILDCARD)
    folders = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(folder[len(before) : -len(after)] for folder in folders)
