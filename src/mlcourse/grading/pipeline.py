"""A submission's path from the download to the gradebook, top to bottom.

Before this, `collect` sorts the download into students. After it, `late` applies the roster and
the deadline, and `mlcourse.reporting` writes the pages.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.api import Gradebook

from mlcourse.course import Course
from mlcourse.engine.job import EngineFault
from mlcourse.errors import Ungradable, UsageError
from mlcourse.gradebook import back_up
from mlcourse.grading.choose import choose
from mlcourse.grading.collect import Submission
from mlcourse.grading.grader import Graded, Grader
from mlcourse.grading.intake import Intake, Work
from mlcourse.grading.listing import unzip_all
from mlcourse.grading.remarks import excuse_faulty_tests, remark_on
from mlcourse.grading.store import save


@dataclass
class Batch:
    """One run of grading. Its caller holds the course's lock."""

    course: Course
    gradebook: Gradebook
    grader: Grader
    jobs: int = 0  # Students at a time; by default, one for each core.
    backs_up: bool = True  # Before the first grade is replaced.
    backup: Path | None = field(default=None, init=False)
    graded: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self.assignment = self.grader.assignment
        self.intake = Intake(self.course, self.gradebook, self.assignment)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = self.jobs or cores or 1

    def run(self, submissions: Iterable[Submission], advance: Callable[[], None]) -> None:
        """Grade what has changed, and call `advance` as each student is finished."""

        def changed() -> Iterator[Work]:
            for submission in submissions:
                if work := self.intake.take(submission):
                    yield work
                else:
                    advance()

        for graded in self._side_by_side(changed()):
            excuse_faulty_tests(graded.record, self.grader.faulty_tests)
            if self.backs_up and not self.backup and graded.record.student in self.intake.known:
                self.backup = back_up(self.course, self.gradebook)
            save(self.course, self.gradebook, self.assignment, graded)
            self.graded += 1
            advance()

    def _grade(self, work: Work) -> Graded:
        record = work.record
        if work.refusal:
            return self.grader.refuse(record, work.refusal)
        record.graded_with = self.assignment.fingerprint
        try:
            files = unzip_all(work.files, self.course.settings.submission_mb)
            choice = choose(self.assignment, files, record.origin.attempts)  # Which file is it?
            graded = self.grader.grade(record, choice)  # Repair, run in the sandbox, score.
            remark_on(record, self.assignment)
            return graded
        except Ungradable as error:
            return self.grader.refuse(record, str(error))
        except UsageError:
            raise
        except Exception as error:  # Nothing in one submission stops the batch.
            record.graded_with = ""
            reason = str(error) if isinstance(error, EngineFault) else repr(error)
            return self.grader.refuse(record, f"the grader could not finish: {reason}")

    def _side_by_side(self, pending: Iterator[Work]) -> Iterator[Graded]:
        """Keep every core busy, with only a few students in memory at a time."""
        pool = ThreadPoolExecutor(self.jobs)
        self_test: Future | None = None  # The instructor's own notebook goes first.
        running: set[Future[Graded]] = set()
        try:
            while (work := next(pending, None)) or running:
                self_test = self_test or pool.submit(lambda: self.grader.faulty_tests)
                running |= {pool.submit(self._grade, work)} if work else set()
                if len(running) > self.jobs + 1 or not work:
                    self_test.result()
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
