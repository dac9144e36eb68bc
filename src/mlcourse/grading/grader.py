"""Grade one student's files: unpack, choose, repair, run, score. This step stores nothing."""

import copy
import functools
import threading
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from mlcourse.course import Course
from mlcourse.engine.job import EngineFault, Result
from mlcourse.engine.pool import Engine
from mlcourse.errors import Ungradable, UsageError
from mlcourse.files import Files, read_tree
from mlcourse.grading.assignment import Assignment
from mlcourse.grading.choose import Choice, choose
from mlcourse.grading.listing import unzip_all
from mlcourse.grading.match import match
from mlcourse.grading.records import Entry, Record
from mlcourse.grading.repair import repair
from mlcourse.grading.score import score
from mlcourse.grading.steps import plan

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

    def grade(self, record: Record, files: Files) -> Graded:
        """Complete a record that names the student. Work that cannot be graded gets the reason."""
        try:
            unpacked = unzip_all(files, self.course.settings.submission_mb)
            choice = choose(self.assignment, unpacked, record.origin.attempts)
            graded = self._run(record, choice)
        except Ungradable as error:
            graded = self.refuse(record, str(error))
        except UsageError:
            raise
        except Exception as error:  # Nothing in one submission stops the batch.
            reason = str(error) if isinstance(error, EngineFault) else repr(error)
            return self.refuse(record, f"the grader could not finish: {reason}")
        record.graded_with = self.assignment.fingerprint
        return graded

    def refuse(self, record: Record, reason: str) -> Graded:
        """Return blank notebooks, on which a person can still enter marks in Formgrader."""
        record.ungradable, record.notes, record.entries = True, [], []
        record.attention = [f"not graded: {reason}"]
        notebooks = {}
        for template in self.assignment.templates:
            notebooks[template.name] = repair(match(template, []))[0]
            score(self.assignment, template, notebooks[template.name], {})
        return Graded(record, notebooks)

    def _run(self, record: Record, choice: Choice) -> Graded:
        assignment, notebooks, plans = self.assignment, {}, []
        record.notes, record.attention = choice.notes, choice.attention
        for found in choice.matches:
            notebook, repairs = repair(found)
            notebooks[found.template.name] = notebook
            plans.append(plan(found.template, notebook, self.course.settings.run_figures))
            record.notes += [note for note in repairs if note not in record.notes]
        if not any(found.attempted for found in choice.matches):
            record.notes.append("no answer was attempted")

        functions = [name for t in assignment.templates if t.checked for name in t.functions]
        ours = assignment.given.keys() - set(assignment.editable)
        beside = {name: content for name, content in choice.beside.items() if name not in ours}
        outcome = self.engine.run([list(steps.values()) for steps in plans], functions, beside)

        for found, steps, results in zip(choice.matches, plans, outcome, strict=True):
            by_cell: dict[int, Result] = dict(zip(steps, results, strict=True))
            entries = score(assignment, found.template, notebooks[found.template.name], by_cell)
            for entry in entries if not found.cells else []:
                entry.score = 0  # As nbgrader scores a notebook that was not handed in.
            record.entries += entries
        _remark_on(record)
        return Graded(record, notebooks)

    @functools.cached_property
    def faulty_tests(self) -> dict[tuple[str, str], str]:
        """The tests that fail here on the instructor's own answers, each with its error."""
        source = read_tree(self.course.source(self.assignment.name))
        files = {n: c for n, c in source.items() if n.endswith(".ipynb") and "/" not in n}
        try:
            record = self._run(Record(""), choose(self.assignment, files, {})).record
        except Ungradable:
            return {}
        except EngineFault as error:
            raise UsageError(
                f"Your own notebook cannot be graded on this machine: {error}. "
                f"No student was graded. `mlcourse verify {self.assignment.name}` may show why."
            ) from None
        failures = {(e.notebook, e.cell): e.private or e.public for e in record.entries if _lost(e)}
        unanswered = ("NotImplementedError", "not attempted")
        return {k: v for k, v in failures.items() if not any(sign in v for sign in unanswered)}

    def excuse_our_faults(self, record: Record) -> None:
        """Leave unscored, for a person to settle, each failure of a test that is itself faulty."""
        for entry in filter(_lost, record.entries):
            if (entry.notebook, entry.cell) in self.faulty_tests:
                entry.score, entry.cause, record.graded_with = None, "faulty test", ""
                record.attention.append(f"the test {entry.cell} fails on the solution too")

    @property
    def engine(self) -> Engine:
        with self._starting:
            if self._engine is None:
                settings = copy.copy(self.course.settings)
                if not all(template.checked for template in self.assignment.templates):
                    allowed = self.course.config.Execute.get("timeout", NBGRADER_TIMEOUT)
                    unlimited = allowed is None or allowed < 0
                    settings.seconds = max(
                        settings.seconds, settings.total_seconds if unlimited else allowed
                    )
                given, modules = self.assignment.given, self.assignment.modules
                self._engine = Engine(settings, given, modules, self._private)
            return self._engine

    def close(self) -> None:
        with self._starting:
            if self._engine:
                self._engine.close()


def _lost(entry: Entry) -> bool:
    return entry.kind == "test" and bool(entry.public or entry.private)


def _remark_on(record: Record) -> None:
    """Note each limit that was met. Ask for a person if a missing library may have cost points."""
    for entry in record.entries:
        if "Stopped: your code" in entry.public + entry.private:
            place = entry.part if entry.kind == "test" else "a cell"
            if (note := f"{place} {entry.cause}") not in record.notes:
                record.notes.append(note)
    failed = {entry.part for entry in record.entries if _lost(entry)}
    if any("ModuleNotFoundError" in e.public and e.part in failed for e in record.entries):
        record.attention.append("an answer imports a module that is not installed here")
