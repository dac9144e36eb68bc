"""Load an assignment's tasks, and run reference solutions, styles and mistakes on their cases."""

import inspect
import linecache
import random
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from mlcourse.authoring.tasks import Answer, Task
from mlcourse.checker.calling import Namespace
from mlcourse.checker.specs import (
    TaskSpec,
)
from mlcourse.checker.trial import Attempt, run_setup
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files, read_tree


@dataclass
class Catalogue:
    tasks: dict[str, Task]
    reference: Namespace
    files: Files  # That the tasks came from.
    assignment: str

    def outline(self, task: Task) -> TaskSpec:
        """Return what the checker needs in order to call an answer."""
        parameters = list(inspect.signature(self.reference[task.name]).parameters)
        return TaskSpec(task.name, f"{self.assignment}_checks", task.setup, parameters)

    def attempt(self, spec: TaskSpec, answer: Answer | None = None) -> Attempt:
        """Return an answer, or else the reference, with the stand-ins that grading gives it."""
        namespace = {spec.name: self.reference[spec.name]}
        if answer:
            label = f"<{spec.name}: {answer.name}>"
            linecache.cache[label] = (0, None, answer.source.splitlines(keepends=True), label)
            exec(compile(answer.source, label, "exec"), namespace)
        helpers = (self.tasks[name] for name in self.tasks[spec.name].builds_on)
        return Attempt(spec, namespace, {task.name: task.styles[0].source for task in helpers})


@contextmanager
def open_catalogue(course: Course, name: str) -> Iterator[Catalogue]:
    """Load the assignment's tasks. Meanwhile its solutions and modules can be imported."""
    folders = [course.solutions(name).parent, course.source(name), course.tasks(name)]
    with (
        mock.patch.object(sys, "path", [*map(str, folders), *sys.path]),
        mock.patch.object(sys, "dont_write_bytecode", True),
    ):
        try:
            reference = _run(course.solutions(name))
            found = (_run(path).get("TASK") for path in sorted(course.tasks(name).glob("*.py")))
            tasks = {task.name: task for task in found if isinstance(task, Task)}
            for task in tasks.values():
                for missing in {task.name, *task.builds_on} - (reference.keys() & tasks.keys()):
                    raise UsageError(
                        f"The task {task.name} needs {missing}, which lacks a solution or a task. "
                        f"Add it to {course.solutions(name).name} and {course.tasks(name).name}/."
                    )
            for name_needed in {other for task in tasks.values() for other in task.builds_on}:
                if not tasks[name_needed].styles:
                    raise UsageError(f"A task builds on {name_needed}, so give that one a style.")
            yield Catalogue(tasks, reference, read_tree(course.tasks(name)), name)
        finally:
            run_setup.cache_clear()  # It holds objects from the modules that are dropped here.
            for key, module in list(sys.modules.items()):
                if Path(vars(module).get("__file__") or "" if module else "").parent in folders:
                    del sys.modules[key]


def _run(path: Path) -> dict[str, Any]:
    try:
        return runpy.run_path(str(path))
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(
            f"{path} cannot be loaded: {type(error).__name__}: {error}. Correct that file."
        ) from None


@contextmanager
def repeatable() -> Iterator[None]:
    """Make code that forgets its seed give the same results in every build."""
    random.seed(0)
    np.random.seed(0)
    with mock.patch("numpy.random.bit_generator.randbits", random.Random(0).getrandbits):
        yield
