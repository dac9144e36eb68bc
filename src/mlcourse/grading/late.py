"""Work out who was late and what it costs, and enter that in the gradebook."""

from datetime import UTC

from nbformat import NotebookNode
from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.grading.records import Record
from mlcourse.lms.lateness import Deadline


def assess_lateness(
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
