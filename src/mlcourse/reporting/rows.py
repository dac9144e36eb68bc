"""Each student's standing, read afresh from the gradebook so that marks entered by hand count."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api

from mlcourse.course import Course
from mlcourse.grading.assignment import Assignment
from mlcourse.grading.records import Record, Records

Key = tuple[str, str]  # A notebook, and a cell in it.


@dataclass
class Row:
    record: Record
    missing: bool = False
    score: float | None = None  # After any penalty. None if there is nothing to grade.
    penalty: float = 0
    cells: dict[Key, float | None] = field(default_factory=dict)
    parts: dict[str, float] = field(default_factory=dict)
    by_hand: set[Key] = field(default_factory=set)
    comments: dict[Key, str] = field(default_factory=dict)
    attention: list[str] = field(default_factory=list)
    outdated: bool = False  # The tests have changed since.

    @property
    def student(self) -> str:
        return self.record.student

    @property
    def status(self) -> str:
        return "missing" if self.missing else "attention" if self.attention else "graded"

    @property
    def remarks(self) -> list[str]:
        return [*self.record.notes, *filter(None, [self.record.lateness])]

    @property
    def note(self) -> str:
        return "; ".join(self.attention + self.remarks)


def part_points(assignment: Assignment) -> dict[str, float]:
    points: dict[str, float] = defaultdict(float)
    for key, value in assignment.points.items():
        points[assignment.parts[key]] += value
    return dict(points)


def read_rows(course: Course, gradebook: api.Gradebook, assignment: Assignment) -> dict[str, Row]:
    """Return a row for everyone who has a submission in the gradebook."""
    gradebook.db.expire_all()
    grades, comments = (
        _by_student(gradebook, assignment.name, t) for t in (api.Grade, api.Comment)
    )
    penalties = (
        gradebook.db.query(
            api.SubmittedAssignment.student_id, api.SubmittedAssignment.late_submission_penalty
        )
        .join(api.Assignment)
        .filter(api.Assignment.name == assignment.name)
    )
    records, rows = Records(course, assignment.name), {}
    for student, penalty in sorted(penalties):
        row = rows[student] = Row(records.read(student) or Record(student), penalty=penalty)
        row.comments = {
            k: c.manual_comment for k, c in comments[student].items() if c.manual_comment
        }
        _add_up(row, assignment, grades[student])
    return rows


def _by_student(gradebook: api.Gradebook, name: str, table: Any) -> dict[str, dict[Key, Any]]:
    """Return all the rows of a table in one query. nbgrader's API takes several for each."""
    owners = api.SubmittedAssignment.student_id, api.Notebook.name, api.BaseCell.name
    query = (
        gradebook.db.query(table, *owners)
        .join(api.BaseCell, table.cell_id == api.BaseCell.id)
        .join(api.SubmittedNotebook, table.notebook_id == api.SubmittedNotebook.id)
        .join(
            api.SubmittedAssignment,
            api.SubmittedNotebook.assignment_id == api.SubmittedAssignment.id,
        )
        .join(api.Notebook, api.SubmittedNotebook.notebook_id == api.Notebook.id)
        .filter(api.Notebook.assignment_id == gradebook.find_assignment(name).id)
    )
    found: dict[str, dict[Key, Any]] = defaultdict(dict)
    for row, student, notebook, cell in query:
        found[student][notebook, cell] = row
    return found


def _add_up(row: Row, assignment: Assignment, grades: dict[Key, api.Grade]) -> None:
    record, parts = row.record, dict.fromkeys(part_points(assignment), 0.0)
    concerns: dict[str, dict[str, None]] = defaultdict(dict)
    for key, points in assignment.points.items():
        grade, part = grades[key], assignment.parts[key]
        unmarked = grade.manual_score is None and grade.auto_score is None
        row.cells[key] = None if unmarked else grade.score
        parts[part] += grade.score
        if grade.manual_score is not None or grade.extra_credit:
            row.by_hand.add(key)
        if unmarked:
            concerns["to be marked in Formgrader"][part] = None
        elif grade.needs_manual_grade and part in record.changed_under_marks:
            concerns["the work changed after it was marked or commented on by hand"][part] = None
        elif (grade.manual_score or 0) > points:
            concerns["marked by hand above its points"][part] = None

    row.outdated = bool(record.graded_with) and not record.graded_with.startswith(assignment.tests)
    row.attention = [f"{concern}: {', '.join(names)}" for concern, names in concerns.items()]
    if row.outdated:
        row.attention = ["the tests have changed since it was graded: run `mlcourse grade`"]
    if record.ungradable and None in row.cells.values():
        row.attention = list(record.attention)
    else:
        row.attention += [] if record.ungradable else record.attention
        row.penalty = min(row.penalty, sum(parts.values()))
        row.parts, row.score = parts, sum(parts.values()) - row.penalty
    row.attention += ["not on the roster"] * record.off_roster
    row.attention += filter(None, [record.lateness_doubt])
