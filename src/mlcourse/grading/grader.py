"""Repair, run and score one student's notebooks, on an engine that starts when first needed."""

import copy
import functools
import threading
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from mlcourse.course import Course
from mlcourse.engine.job import EngineFault, Method, Program
from mlcourse.engine.pool import Engine
from mlcourse.errors import Ungradable, UsageError
from mlcourse.files import read_tree
from mlcourse.grading.assignment import Assignment
from mlcourse.grading.choose import Choice, choose
from mlcourse.grading.match import match
from mlcourse.grading.records import Record
from mlcourse.grading.repair import repair
from mlcourse.grading.score import score
from mlcourse.notebooks import UNANSWERED, is_assignment_notebook
from mlcourse.settings import Grading

NBGRADER_TIMEOUT = 30


@dataclass
class Graded:
    record: Record
    notebooks: dict[str, NotebookNode]


class Grader:
    def __init__(self, course: Course, assignment: Assignment, private: list[Path]) -> None:
        self.course, self.assignment = course, assignment
        self._private = [course.root, *private]
        self._engine: Engine | None = None
        self._starting = threading.Lock()

    def grade(self, record: Record, choice: Choice) -> Graded:
        """Complete the record. Nothing is stored."""
        assignment, notebooks, programs = self.assignment, {}, []
        record.notes, record.attention = choice.notes, choice.attention
        for found in choice.matches:
            notebook, repairs = repair(found)
            notebooks[found.template.name] = notebook
            template = found.template
            method = Method.CHECKER if template.checked else Method.ORDINARY
            answers = tuple(template.functions) if template.checked else ()
            programs.append(Program(template.name, notebook, template.full, method, answers))
            record.notes += repairs

        ours = assignment.given.keys() - set(assignment.editable)
        beside = {name: content for name, content in choice.beside.items() if name not in ours}
        outcome = self._started().run(programs, beside)

        for found, by_cell in zip(choice.matches, outcome, strict=True):
            entries = score(assignment, found.template, notebooks[found.template.name], by_cell)
            for entry in entries if not found.cells else []:
                entry.score = 0  # As nbgrader scores a notebook that was not handed in.
            record.entries += entries
        return Graded(record, notebooks)

    def refuse(self, record: Record, reason: str) -> Graded:
        """Return blank notebooks, on which a person can still enter marks in Formgrader."""
        record.ungradable, record.notes, record.entries = True, [], []
        record.attention = [f"not graded: {reason}"]
        notebooks = {}
        for template in self.assignment.templates:
            notebooks[template.name] = repair(match(template, []))[0]
            score(self.assignment, template, notebooks[template.name], {})
        return Graded(record, notebooks)

    @functools.cached_property
    def faulty_tests(self) -> dict[tuple[str, str], str]:
        """The tests that fail here on the instructor's own answers, each with its error."""
        source = read_tree(self.course.source(self.assignment.name))
        files = {name: source[name] for name in filter(is_assignment_notebook, source)}
        try:
            record = self.grade(Record(""), choose(self.assignment, files, {})).record
        except Ungradable:
            return {}
        except EngineFault as error:
            raise UsageError(
                f"Your own notebook cannot be graded on this machine: {error}. "
                f"No student was graded. `mlcourse verify {self.assignment.name}` may show why."
            ) from None
        failures = {(e.notebook, e.cell): e.private or e.public for e in record.entries if e.lost}
        return {test: why for test, why in failures.items() if not UNANSWERED.search(why)}

    def close(self) -> None:
        with self._starting:
            if self._engine:
                self._engine.close()

    def _started(self) -> Engine:
        with self._starting:
            if self._engine is None:
                given, modules = self.assignment.given, self.assignment.modules
                self._engine = Engine(self._settings(), given, modules, self._private)
            return self._engine

    def _settings(self) -> Grading:
        """Return the limits. An ordinary notebook gets at least the time that nbgrader gave it."""
        settings = copy.copy(self.course.settings)
        if not all(template.checked for template in self.assignment.templates):
            allowed = self.course.config.Execute.get("timeout", NBGRADER_TIMEOUT)
            if allowed is None or allowed < 0:
                allowed = settings.total_seconds
            settings.seconds = max(settings.seconds, allowed)
        return settings
