"""A course folder: its configuration, and where everything in it lives."""

import difflib
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from traitlets import HasTraits, TraitError
from traitlets.config import Config, Configurable, PyFileConfigLoader

from mlcourse.errors import UsageError
from mlcourse.lms.lateness import Deadline
from mlcourse.settings import Grading

CONFIG_FILE = "nbgrader_config.py"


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
    def find(cls, start: Path) -> "Course":
        """Return the course that the folder is in."""
        for root in [start.resolve(), *start.resolve().parents]:
            if (root / CONFIG_FILE).is_file() or (root / "gradebook.db").is_file():
                config = _read_config(root)
                config.CourseDirectory.setdefault("root", str(root))
                return cls(CourseDirectory(config=config))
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

    def solutions(self, name: str) -> Path:
        return self.root / "solutions" / f"{name}.py"

    def tasks(self, name: str) -> Path:
        return self.root / "solutions" / f"{name}_tasks"

    def examples(self, name: str) -> Path:
        return self.root / "examples" / name

    def results(self, name: str) -> Path:
        return self.root / "results" / name

    def assignments(self, name: str | None = None) -> list[str]:
        """Return the names of all assignments, or the one name after checking that it is one."""
        folders = self.source("any").parent.glob("*/")
        known = sorted(f.name for f in folders if f.name[0] != "." and any(f.glob("*.ipynb")))
        if not known:
            raise UsageError(
                f"{self.source('NAME')} holds no notebook for any NAME. "
                "Start an assignment with `mlcourse new NAME`."
            )
        if name is not None and name not in known:
            raise UsageError(f"There is no assignment '{name}'. Choose from: {', '.join(known)}.")
        return known if name is None else [name]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock when its holder dies."""
        lock = FileLock(self.root / ".mlcourse.lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another mlcourse run in this course to end.", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _read_config(root: Path) -> Config:
    if not (root / CONFIG_FILE).is_file():
        return Config()
    previous = Path.cwd()
    try:
        os.chdir(root)  # As under nbgrader, paths in the file are relative to the course.
        config = PyFileConfigLoader(CONFIG_FILE, path=str(root)).load_config()
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [(f.filename, f.lineno) for f in frames if f.filename.endswith("_config.py")]
        if isinstance(error, SyntaxError):
            places.append((error.filename or CONFIG_FILE, error.lineno))
        file, line = places[-1] if places else (CONFIG_FILE, 1)
        raise UsageError(
            f"{Path(file).name}, line {line}: {type(error).__name__}: {error}. Correct that line."
        ) from None
    finally:
        os.chdir(previous)
    _check_settings(config)
    return config


def _check_settings(config: Config) -> None:
    """Refuse misspelt names and wrong values, most of which traitlets would pass over."""
    classes, pending = {}, [Configurable]
    while pending:
        classes[pending[-1].__name__] = pending[-1]
        pending += pending.pop().__subclasses__()
    remedy = "Correct it in the course's configuration file."
    for section, values in config.items():
        if section not in classes:
            # Other sections may belong to plug-ins that are not loaded.
            if guess := difflib.get_close_matches(section, ["Grading", "CourseDirectory"], 1, 0.8):
                raise UsageError(f"c.{section} is unknown: did you mean c.{guess[0]}? {remedy}")
            continue
        traits = classes[section].class_traits(config=True)
        for key, value in values.items():
            if key not in traits:
                guess = difflib.get_close_matches(key, traits, 1, 0.8)
                if guess or section == "Grading":
                    known = ", ".join(guess or sorted(traits))
                    raise UsageError(f"c.{section}.{key} is no setting. Try: {known}. {remedy}")
            elif not hasattr(value, "get_value"):  # A list or dict still being added to.
                try:
                    getattr(traits[key], "validate", lambda *_: None)(HasTraits(), value)
                except TraitError as error:
                    cause = str(error).replace(" of a HasTraits instance", "")
                    raise UsageError(f"c.{section}.{key}: {cause} {remedy}") from None
