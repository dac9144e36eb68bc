"""Take a submission in: read it, keep every version, and tell whether it needs grading."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.utils import rmtree

from mlcourse.course import Course
from mlcourse.errors import Ungradable
from mlcourse.files import Files, digest, write_tree
from mlcourse.grading.assignment import Assignment
from mlcourse.grading.collect import Submission, stored_submission
from mlcourse.grading.listing import read_items
from mlcourse.grading.records import Record, Records


@dataclass
class Work:
    record: Record
    files: Files = field(default_factory=dict)
    refusal: str = ""  # Why the files were not even read.


class Intake:
    def __init__(self, course: Course, gradebook: Gradebook, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        self.records = Records(course, assignment.name)
        self.known = {s.student_id for s in gradebook.assignment_submissions(assignment.name)}
        self.superseded: list[str] = []  # Students whose upload is older than one that we hold.

    def outdated(self, present: Iterable[str]) -> list[Submission]:
        """Return the work from earlier downloads that was graded with other tests than today's."""
        records = map(self.records.read, sorted(self.known.difference(present)))
        return [
            self._stored(record.student)
            for record in records
            if record and self._holds(record) and record.graded_with != self.assignment.fingerprint
        ]

    def take(self, submission: Submission) -> Work | None:
        """Return the work to grade, or None if these files have been graded with these tests."""
        student = submission.student
        earlier = self.records.read(student)
        if earlier and self._holds(earlier) and _is_older(submission, earlier):
            self.superseded.append(student)
            submission = self._stored(student)
        record = Record(student, origin=submission.origin)
        if earlier:
            record.off_roster, record.lateness = earlier.off_roster, earlier.lateness
        try:
            files = read_items(submission.items, self.course.settings.submission_mb)
            self._keep(student, files)
        except Ungradable as error:
            return Work(record, refusal=str(error))

        record.files = digest(files)
        if not record.origin.lms:  # Through an LMS, a file of this name is the student's own.
            record.submitted_at = (
                files.get("timestamp.txt", b"")[:100].decode(errors="replace").strip()
            )
        if not earlier or earlier.files != record.files:
            return Work(record, files)
        # The same files: what an earlier download or roster said of them still holds.
        record.origin = record.origin if record.origin.lms else earlier.origin
        record.origin.name = earlier.origin.name or record.origin.name
        record.submitted_at = earlier.submitted_at
        if earlier.origin != record.origin:
            self.records.write(replace(earlier, origin=record.origin))
        return None if self._is_graded(earlier) else Work(record, files)

    def _folder(self, student: str) -> Path:
        return self.course.submitted(self.assignment.name, student)

    def _stored(self, student: str) -> Submission:
        return stored_submission(student, self._folder(student))

    def _holds(self, record: Record) -> bool:
        return bool(record.files) and self._folder(record.student).is_dir()

    def _is_graded(self, record: Record) -> bool:
        folder = self.course.autograded(self.assignment.name, record.student)
        return (
            record.graded_with == self.assignment.fingerprint
            and record.student in self.known
            and all((folder / f"{t.name}.ipynb").is_file() for t in self.assignment.templates)
        )

    def _keep(self, student: str, files: Files) -> None:
        """Make these the student's files in `submitted/`, with every version in the archive."""
        archive = self.course.results(self.assignment.name) / "archive" / student
        current = self._folder(student)
        try:
            write_tree(archive / digest(files), files)
        except (NotADirectoryError, IsADirectoryError, FileExistsError) as error:
            raise Ungradable(f"its file names clash ({error.strerror})") from None
        if current.is_dir():
            try:
                held = read_items(self._stored(student).items, self.course.settings.submission_mb)
            except Ungradable:  # Someone else put it there, and it must be set aside as it is.
                shutil.move(current, archive / f"refused-{current.stat().st_mtime_ns}")
            else:
                if held == files:
                    return
                write_tree(archive / digest(held), held)
                rmtree(str(current))
        current.mkdir(parents=True)
        write_tree(current, files)


def _is_older(submission: Submission, earlier: Record) -> bool:
    """Return whether the LMS's numbering puts this upload before the one that was graded."""
    new, held = (max(o.attempts.values(), default=0) for o in (submission.origin, earlier.origin))
    return 0 < new < held
