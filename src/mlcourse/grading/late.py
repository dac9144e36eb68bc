"""Hold the class against the roster and the deadline, and enter any late penalty."""

from dataclasses import replace
from datetime import UTC

from nbformat import NotebookNode
from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.grading.records import Record, Records
from mlcourse.lms.lateness import Deadline
from mlcourse.lms.sheets import Person, match_ids


def note_roster(records: Records, roster: list[Person], times_only: bool = False) -> None:
    """Take names and times from the roster, and mark the students who are not on it."""
    people, students = {person.id: person for person in roster}, records.students()
    theirs = match_ids(students, people)
    for record in filter(None, map(records.read, students)):
        person, before = (
            people.get(theirs.get(record.student, "")),
            replace(record, origin=replace(record.origin)),
        )
        if times_only:
            record.submitted_at = record.submitted_at or (person.submitted if person else "")
        elif person:
            record.off_roster, record.origin.name = False, person.name
            record.submitted_at = person.submitted or record.submitted_at
        else:
            record.off_roster = True
        if record != before:
            records.write(record)


def note_lateness(course: Course, gradebook: Gradebook, name: str, only: str = "") -> None:
    """Assess unchanged work too: the deadline or an extension may have changed."""
    records = Records(course, name)
    for submission in gradebook.assignment_submissions(name):
        if only in ("", submission.student_id) and (record := records.read(submission.student_id)):
            before = replace(record)
            _assess(course, gradebook, submission, record)
            if record != before:
                records.write(record)
    gradebook.db.commit()


def _assess(
    course: Course, gradebook: Gradebook, submission: SubmittedAssignment, record: Record
) -> None:
    """Use our deadline if the assignment has one, or else nbgrader's due date and its plug-in."""
    had_penalty = "penalty" in record.lateness
    record.lateness = "marked late by Canvas, which gives no time" if record.origin.late else ""
    record.lateness_doubt = ""
    deadline = course.deadlines.get(submission.name)
    if had_penalty:
        for notebook in submission.notebooks:
            notebook.late_submission_penalty = None
    try:
        if deadline and record.submitted_at:
            _by_deadline(deadline, submission, record)
        elif deadline and deadline.penalty_per_day and record.origin.lms != "canvas":
            raise UsageError("no time of submission; give a Moodle --roster or a timestamp.txt")
        elif record.submitted_at and record.origin.lms != "moodle":  # Its times have no zone.
            _by_nbgrader(course, gradebook, submission, record)
    except (UsageError, ValueError, OverflowError) as error:
        if deadline or submission.assignment.duedate:
            record.lateness_doubt = f"lateness is unknown: {error}"


def _by_deadline(deadline: Deadline, submission: SubmittedAssignment, record: Record) -> None:
    moment = deadline.read_time(record.submitted_at)
    submission.timestamp = moment.astimezone(UTC).replace(tzinfo=None)
    seconds = deadline.seconds_late(record.student, moment)
    fraction = deadline.penalty(seconds)
    for notebook in submission.notebooks if fraction else []:
        notebook.late_submission_penalty = fraction * notebook.max_score
    if seconds:
        record.lateness = _late_by(seconds) + (f", penalty {100 * fraction:g}%" if fraction else "")


def _by_nbgrader(
    course: Course, gradebook: Gradebook, submission: SubmittedAssignment, record: Record
) -> None:
    submission.timestamp = parse_utc(record.submitted_at)
    if seconds := submission.total_seconds_late:
        gradebook.db.commit()
        step = AssignLatePenalties(config=course.config)
        step.log.setLevel("ERROR")
        for notebook in submission.notebooks:
            where = {"notebook": notebook.name, "assignment": submission.name}
            where |= {"student": record.student, "db_url": course.directory.db_url}
            step.preprocess(NotebookNode(cells=[]), {"nbgrader": where})
        gradebook.db.expire_all()
        penalty = submission.late_submission_penalty
        record.lateness = _late_by(seconds) + (f", penalty {penalty:g} points" if penalty else "")


def _late_by(seconds: float) -> str:
    hours, minutes = divmod(-int(-seconds // 60), 60)
    days, hours = divmod(hours, 24)
    amounts = {"d": days, "h": hours, "min": minutes}
    return " ".join(f"{amount} {unit}" for unit, amount in amounts.items() if amount) + " late"
