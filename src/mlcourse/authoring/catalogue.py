"""Load an assignment's tasks, and run reference solutions, styles and mistakes on their cases."""

import inspect
import linecache
import os
import re
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from mlcourse.authoring.excerpts import whole_source
from mlcourse.authoring.running import repeatable
from mlcourse.authoring.task_files import check_task, complete_task, load_tasks, run_file
from mlcourse.authoring.tasks import Answer, Question, Task
from mlcourse.checker.calling import Namespace
from mlcourse.checker.helpers import run_setup
from mlcourse.checker.specs import Form, TaskSpec
from mlcourse.checker.trial import Attempt
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files, read_tree

IMPORTS = {"pd": "import pandas as pd", "plt": "import matplotlib.pyplot as plt"}


@dataclass
class Catalogue:
    assignment: str
    module: str  # The text of the reference solutions,
    reference: Namespace  # and what it defines.
    files: Files  # That the tasks came from.
    tasks: dict[str, Task] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)

    def form(self, task: Task) -> Form:
        answer = self.reference[task.name]
        if isinstance(answer, type):
            return Form.CLASS
        return Form.FUNCTION if callable(answer) else Form.VARIABLE

    def outline(self, task: Task) -> TaskSpec:
        """Return what the checker needs in order to use an answer."""
        answer, form = self.reference[task.name], self.form(task)
        members = vars(answer) if form is Form.CLASS else {}
        codes = "\n".join([task.setup, *(c.code for prop in task.properties for c in prop.cases)])
        imports = [
            line
            for name, line in IMPORTS.items()
            if re.search(rf"\b{name}\.", codes) and line not in codes
        ]
        return TaskSpec(
            task.name,
            f"{self.assignment}_checks",
            "\n".join([*imports, task.setup]),
            [] if form is Form.VARIABLE else list(inspect.signature(answer).parameters),
            form,
            {
                name: list(inspect.signature(member).parameters)[1:]
                for name, member in members.items()
                if inspect.isfunction(member) and name[0] != "_"
            },
            task.forbid,
            task.plot,
            task.in_place,
            task.withhold,
            builds_on=task.builds_on,
        )

    def solution(self, task: Task) -> Answer:
        """Return the reference solution as an answer that stands by itself."""
        return Answer("the solution", whole_source(self.module, [task.name], task.builds_on))

    def stand_ins(self, task: Task) -> dict[str, str]:
        """Return the right answers that replace the student's own for the task's `builds_on`.

        A variable gets none, since the student's notebook has computed it already.
        """
        lent = [] if self.form(task) is Form.VARIABLE else task.builds_on
        return {name: self.tasks[name].styles[0].source for name in lent}

    def attempt(self, spec: TaskSpec, answer: Answer | None = None) -> Attempt:
        """Return an answer, or else the reference, with the stand-ins that grading gives it."""
        task = self.tasks[spec.name]
        namespace = {name: self.reference[name] for name in [task.name, *task.builds_on]}
        if answer:
            label = f"<{spec.name}: {answer.name}>"
            linecache.cache[label] = (0, None, answer.source.splitlines(keepends=True), label)
            namespace["__name__"] = "__main__"
            try:
                with repeatable():
                    exec(compile(answer.source, label, "exec"), namespace)
            except Exception as error:
                raise UsageError(
                    f"{task.file}: '{answer.name}' cannot be defined: {error!r}. Correct it."
                ) from None
        return Attempt(spec, namespace, self.stand_ins(task))


@contextmanager
def open_catalogue(course: Course, name: str) -> Iterator[Catalogue]:
    """Load the assignment's tasks. Meanwhile its solutions and modules can be imported."""
    folders = [course.solutions(name).parent, course.source(name), course.tasks(name)]
    with (
        mock.patch.object(sys, "path", [*map(str, folders), *sys.path]),
        mock.patch.object(sys, "dont_write_bytecode", True),
        mock.patch.dict(os.environ, MPLBACKEND="agg"),
        chdir(course.source(name)),  # As the notebook does, code finds its data by name.
    ):
        try:
            reference = run_file(course.solutions(name))
            module = course.solutions(name).read_text(encoding="utf-8")
            catalogue = Catalogue(name, module, reference, read_tree(course.tasks(name)))
            for path in sorted(course.tasks(name).glob("*.py")):
                load_tasks(catalogue, path)
            for task in catalogue.tasks.values():
                try:
                    check_task(catalogue, task)
                    complete_task(catalogue, task)
                except UsageError as error:
                    raise UsageError(f"{task.file}: {error}") from None
            yield catalogue
        finally:
            run_setup.cache_clear()  # It holds objects from the modules that are dropped here.
            for key, loaded in list(sys.modules.items()):
                file = vars(loaded).get("__file__") if loaded else None
                if file and Path(file).parent in folders:
                    del sys.modules[key]
