"""A class's path from the download to the gradebook, top to bottom.

collect   who handed in what               collect.py, listing.py
keep      a copy of every version          store.py
choose    which file is the work           choose.py, reading.py, match.py
repair    our cells back, theirs kept      repair.py
run       confined, judged from outside    steps.py, then mlcourse.engine
score     by nbgrader's rule               score.py
save      gradebook, autograded/, record   store.py, late.py
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment

from mlcourse.course import Course
from mlcourse.errors import Ungradable
from mlcourse.files import Files, digest
from mlcourse.gradebook import back_up
from mlcourse.grading.collect import Submission, stored_submission
from mlcourse.grading.grader import Graded, Grader
from mlcourse.grading.late import assess_lateness
from mlcourse.grading.listing import read_items
from mlcourse.grading.records import Record, Records
from mlcourse.grading.store import keep_files, save
from mlcourse.lms.sheets import Person, match_ids


@dataclass
class Batch:
    """One run of grading. Its caller holds the course's lock."""

    course: Course
    gradebook: Gradebook
    grader: Grader
    jobs: int = 0  # Students at a time; by default, one for each core.
    advance: Callable[[], None] = lambda: None  # Called as each student is finished.
    graded: list[str] = field(default_factory=list)  # The others were unchanged.
    backup: Path | None = None  # Made before the first grade is replaced,
    backs_up: bool = True  # if this is set.

    def __post_init__(self) -> None:
        self.assignment = self.grader.assignment
        self.records = Records(self.course, self.assignment.name)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = self.jobs or cores or 1

    def run(self, submissions: list[Submission]) -> None:
        self._known = {submission.student_id for submission in self._submissions()}
        for graded in self._grade_each(self._changed(submissions)):
            self.grader.excuse_our_faults(graded.record)
            self._back_up_before_regrading(graded.record.student)
            save(self.course, self.gradebook, self.assignment, graded)
            self.graded.append(graded.record.student)
            self.advance()

    def outdated(self, present: Iterable[str]) -> list[Submission]:
        """Return the work from earlier downloads that was graded with other tests than today's."""
        found = []
        for student in sorted(set(self.records.students()) - set(present)):
            record, folder = (
                self.records.read(student),
                self.course.submitted(self.assignment.name, student),
            )
            stored = record and record.files and folder.is_dir()
            if record and stored and record.graded_with != self.assignment.fingerprint:
                found.append(stored_submission(student, folder))
        return found

    def _changed(self, submissions: list[Submission]) -> Iterator[Callable[[], Graded]]:
        """Yield the work of grading each student whose files or tests have changed."""
        for submission in submissions:
            record = Record(submission.student, origin=submission.origin)
            try:
                files = read_items(submission.items, self.course.settings.submission_mb)
                self._keep(record, files)
            except Ungradable as error:
                yield lambda r=record, e=error: self.grader.refuse(r, str(e))  # type: ignore[misc]
                continue
            if self._is_current(record):
                self.advance()
            else:
                yield lambda r=record, f=files: self.grader.grade(r, f)  # type: ignore[misc]

    def _keep(self, record: Record, files: Files) -> None:
        """Store the files, and carry over what an earlier download or roster said about them."""
        record.files = digest(files)
        if not record.origin.lms:  # Through an LMS, a file of this name is the student's own.
            record.submitted_at = (
                files.get("timestamp.txt", b"").decode(errors="replace").strip()[:100]
            )
        earlier = self.records.read(record.student)
        if earlier:
            record.off_roster, record.lateness = earlier.off_roster, earlier.lateness
        if earlier and earlier.files == record.files:
            record.origin = record.origin if record.origin.lms else earlier.origin
            record.submitted_at = earlier.submitted_at
            if earlier.origin != record.origin:
                self.records.write(replace(earlier, origin=record.origin))
        try:
            keep_files(self.course, self.assignment.name, record.student, files)
        except (NotADirectoryError, IsADirectoryError, FileExistsError) as error:
            raise Ungradable(f"its file names clash ({error.strerror})") from None

    def _is_current(self, record: Record) -> bool:
        earlier = self.records.read(record.student)
        folder = self.course.autograded(self.assignment.name, record.student)
        return (
            earlier is not None
            and (earlier.files, earlier.graded_with) == (record.files, self.assignment.fingerprint)
            and record.student in self._known
            and all((folder / f"{t.name}.ipynb").is_file() for t in self.assignment.templates)
        )

    def _grade_each(self, work: Iterator[Callable[[], Graded]]) -> Iterator[Graded]:
        """Keep every core busy, with only a few students in memory at a time."""
        pool = ThreadPoolExecutor(self.jobs)
        running: set[Future[Graded]] = set()
        try:
            for number, task in enumerate(work):
                if number == 0:
                    self_test = pool.submit(lambda: self.grader.faulty_tests)
                running.add(pool.submit(task))
                if len(running) > self.jobs:
                    self_test.result()
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
            for future in running:
                self_test.result()
                yield future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _back_up_before_regrading(self, student: str) -> None:
        if student in self._known and self.backs_up and not self.backup:
            self.backup = back_up(self.course, self.gradebook)

    def note_roster(self, students: list[str], roster: list[Person]) -> None:
        """Take names and times from the roster, and mark the students who are not on it."""
        people = {person.id: person for person in roster}
        theirs = match_ids(students, people)
        for record in filter(None, map(self.records.read, students)):
            record.off_roster = record.student not in theirs
            if person := people.get(theirs.get(record.student, "")):
                record.origin.name = person.name
                record.submitted_at = person.submitted or record.submitted_at
            self.records.write(record)

    def note_lateness(self, students: list[str]) -> None:
        """Do this for unchanged work too: the deadline or an extension may have changed."""
        submissions = {s.student_id: s for s in self._submissions()}
        for record in filter(None, map(self.records.read, students)):
            if record.student in submissions:
                before = replace(record)
                assess_lateness(self.course, self.gradebook, submissions[record.student], record)
                if record != before:
                    self.records.write(record)
        self.gradebook.db.commit()

    def _submissions(self) -> list[SubmittedAssignment]:
        return self.gradebook.find_assignment(self.assignment.name).submissions
