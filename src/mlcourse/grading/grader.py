"""One submission's path, from its stored files to its results: see `Grader.examine`."""

import copy
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mlcourse.assignment.fingerprint import cell_timeout
from mlcourse.assignment.template import Assignment
from mlcourse.course import Course
from mlcourse.engine.job import Method, Program
from mlcourse.engine.pool import Engine
from mlcourse.files import Files
from mlcourse.gradebook.ledger import Basis
from mlcourse.grading.flag_problems import lost_tests, remarks_on, slips_of_form
from mlcourse.grading.our_machine import blame_our_machine, file_suspects
from mlcourse.grading.results import Examination, Outcome, TestResult
from mlcourse.grading.score import score_tests, staff_notebook
from mlcourse.grading.work import (
    Run,
    answer_likeness,
    bases,
    blank_answers,
    passages,
    sort_into_parts,
)
from mlcourse.notebooks import dumps, has_points
from mlcourse.notes import Finding, Note
from mlcourse.repair.beside import files_beside, with_original_names
from mlcourse.repair.choose import choose
from mlcourse.repair.match import match
from mlcourse.repair.rebuild import Rebuilt, rebuild
from mlcourse.repair.unzip import unzip_work
from mlcourse.settings import Grading
from mlcourse.submissions.listing import Allowance
from mlcourse.submissions.receipts import Receipt


@dataclass(frozen=True)
class Examined:
    examination: Examination
    notebooks: Files  # As Formgrader shows them.
    beside: Files  # The student's own files.


class Grader:
    """Examines work from any thread, on an engine that starts when it is first needed."""

    def __init__(
        self, course: Course, assignment: Assignment, private: Sequence[Path] = ()
    ) -> None:
        self.course, self.assignment = course, assignment
        self._private = [course.root, *private]
        self._engine: Engine | None = None
        self._starting = threading.Lock()

    def examine(self, receipt: Receipt, files: Files) -> Examined:
        """Return what the tests make of the files, or raise `Ungradable`. Nothing is stored."""
        assignment = self.assignment
        attempts = {file: origin.attempt for file, origin in receipt.origins.items()}

        # Which files are the work?
        files = unzip_work(files, Allowance(self.course.settings.submission_mb, assignment.given))
        choice = choose(assignment, files, attempts)
        chosen = [candidate.file for candidate in choice.chosen if candidate.file]
        beside, ignored = files_beside(chosen, files, self.course.directory)
        beside = with_original_names(beside, receipt.lms, attempts)

        # Repair the notebooks, and run them in the sandbox.
        runs = self._best_runs([rebuild(candidate.match) for candidate in choice.chosen], beside)

        # Score them, and note every doubt.
        suspects = file_suspects(assignment, beside, receipt.left_out, ignored)
        tests: dict[str, TestResult] = {}
        blank, problems, remarks = [], list(choice.problems), list(choice.remarks)
        for candidate, run in zip(choice.chosen, runs, strict=True):
            if not candidate.file:  # It scores 0, as under nbgrader.
                template = run.rebuilt.template
                blank += [template.key(cell) for cell in template.cells if has_points(cell)]
                continue
            own = score_tests(run)
            lost = lost_tests(assignment, own)
            at_hand = [*assignment.given, *beside]
            ours = list(blame_our_machine(run, lost, suspects, at_hand, candidate.match.cells))
            blamed = {key for problem in ours for key in problem.cells}
            tests |= own | {key: replace(own[key], outcome=Outcome.OUR_MACHINE) for key in blamed}
            blank += blank_answers(run.rebuilt, run.parts)
            problems += ours
            problems += (
                p for p in slips_of_form(assignment, run, own) if blamed.isdisjoint(p.cells)
            )
            remarks += [*run.rebuilt.remarks, *remarks_on(assignment, run, own)]

        written = [passage for run in runs for passage in passages(run, assignment.by_hand, beside)]
        texts = {r.rebuilt.template.key(s.cell): s.cell.source for r in runs for s, _, _ in r}
        examination = Examination(
            tests=tests,
            blank=tuple(blank),
            passages=tuple(written),
            answers=answer_likeness(written, assignment.by_hand),
            bases=bases(assignment, receipt.version, texts, written, tests),
            files=tuple(chosen),
            problems=tuple(dict.fromkeys(problems)),
            remarks=tuple(dict.fromkeys(remarks)),
            provisional=any(problem.finding is Finding.SANDBOX_RULE for problem in problems),
        )
        return Examined(examination, _staff_notebooks(runs), beside)

    def refuse(self, receipt: Receipt, reasons: Sequence[Note], provisional: bool) -> Examined:
        """Return blank notebooks, on which a person can still enter marks in Formgrader."""
        blanks = (rebuild(match(template, []))[0] for template in self.assignment.templates)
        runs = [Run(blank, [""] * len(blank.slots), {}) for blank in blanks]
        basis = Basis(receipt.version, answer=receipt.version)
        examination = Examination(
            bases=dict.fromkeys(self.assignment.answer_cells, basis),
            refusal=tuple(reasons),
            provisional=provisional,
        )
        return Examined(examination, _staff_notebooks(runs), {})

    def close(self) -> None:
        with self._starting:
            if self._engine:
                self._engine.close()

    def _best_runs(self, orders: list[list[Rebuilt]], beside: Files) -> list[Run]:
        """Run the cells in the released order and, if that loses points, in the student's own."""
        runs = self._run([order[0] for order in orders], beside)
        if any(len(order) > 1 for order in orders) and self._points_lost(runs):
            again = self._run([order[-1] for order in orders], beside)
            return min(runs, again, key=self._points_lost)
        return runs

    def _points_lost(self, runs: list[Run]) -> float:
        tests = (item for run in runs for item in score_tests(run).items())
        return sum(self.assignment.points[key] - (test.score or 0) for key, test in tests)

    def _run(self, notebooks: list[Rebuilt], beside: Files) -> list[Run]:
        parts = [sort_into_parts(self.assignment, rebuilt) for rebuilt in notebooks]
        programs = list(map(self._program, notebooks, parts, strict=True))
        files = {name: data for name, data in beside.items() if name not in self.assignment.given}
        files |= {f"{program.name}.ipynb": dumps(program.notebook).encode() for program in programs}
        return list(map(Run, notebooks, parts, self._started().run(programs, files), strict=True))

    def _program(self, rebuilt: Rebuilt, parts: list[str]) -> Program:
        template = rebuilt.template
        answers = tuple(template.names) if template.method is Method.CHECKER else ()
        shown = frozenset(
            number
            for number, (slot, part) in enumerate(zip(rebuilt.slots, parts, strict=True))
            if part in self.assignment.by_hand and (part or slot.is_students)
        )
        return Program(
            template.name, rebuilt.notebook, template.full, template.method, answers, shown
        )

    def _started(self) -> Engine:
        with self._starting:
            if self._engine is None:
                given, modules = self.assignment.given, self.assignment.modules
                executable = self.assignment.executable
                self._engine = Engine(self._settings(), given, modules, self._private, executable)
            return self._engine

    def _settings(self) -> Grading:
        """Return the limits. An ordinary notebook gets at least the time that nbgrader gave it."""
        settings = copy.copy(self.course.settings)
        if any(template.method is Method.ORDINARY for template in self.assignment.templates):
            allowed = cell_timeout(self.course) or settings.total_seconds
            settings.seconds = max(settings.seconds, allowed)
            settings.total_seconds = max(settings.total_seconds, allowed)
        return settings


def _staff_notebooks(runs: list[Run]) -> Files:
    return {f"{r.rebuilt.template.name}.ipynb": dumps(staff_notebook(r)).encode() for r in runs}
