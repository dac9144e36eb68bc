"""Write the two files that an LMS takes back: its own grade file, filled, and the feedback."""

from pathlib import Path, PurePosixPath

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import write_whole, zipped
from mlcourse.gradebook import open_gradebook
from mlcourse.grading.assignment import load_assignment
from mlcourse.grading.late import note_lateness, note_roster
from mlcourse.grading.records import Records
from mlcourse.lms.downloads import feedback_name
from mlcourse.lms.sheets import fill_grades, read_roster
from mlcourse.reporting.pages import feedback_page
from mlcourse.reporting.publish import publish
from mlcourse.reporting.rows import Row, read_rows


def export(
    course: Course, name: str, lms: str, sheet: Path, column: str | None, out: Path
) -> list[str]:
    """Write `grades.csv` and `feedback.zip` into `out`, and return notes for the instructor."""
    if sheet.resolve() == (out / "grades.csv").resolve():
        raise UsageError(f"Exporting to {out} would overwrite {sheet}. Give another --out.")
    with course.locked(), open_gradebook(course) as gradebook:
        assignment = load_assignment(course, gradebook, name)
        note_roster(Records(course, name), read_roster(sheet), times_only=True)
        note_lateness(course, gradebook, name)
        rows = list(read_rows(course, gradebook, assignment).values())
        if not rows or any(row.outdated for row in rows):
            cause = "has changed since it was graded" if rows else "has not been graded"
            raise UsageError(f"{name} {cause}. Run `mlcourse grade {name} PATH` first.")
        total = sum(assignment.points.values()) or 1
        fractions = {row.student: row.score / total for row in rows if row.score is not None}
        filled = fill_grades(sheet, lms, fractions, [name, assignment.title], column)
        publish(course, gradebook, assignment)

    returnable = [row for row in rows if row.record.origin.lms == lms]
    pages = {_upload_name(row): feedback_page(assignment, row) for row in returnable}
    write_whole(out / "grades.csv", filled.content)
    write_whole(out / "feedback.zip", zipped(pages))

    notes = [
        f"Wrote {out / 'grades.csv'}: {filled.changed} grades changed in '{filled.column}'.",
        f"Wrote {out / 'feedback.zip'}: {len(pages)} pages.",
        *filled.notes,
    ]
    for row in rows:
        if row.attention:
            state = "has no score" if row.score is None else "has a score, but needs attention"
            notes.append(f"{row.student} {state}: {'; '.join(row.attention)}.")
    if others := [row.student for row in rows if row.record.origin.lms != lms]:
        notes.append(
            f"Not from a {lms.title()} download, so their feedback is only in "
            f"{course.results(name) / 'feedback'}: {', '.join(others)}."
        )
    if lms == "canvas" and pages:
        notes.append(
            "Canvas names each page like the student's own file: they must rename it to .html."
        )
    return notes


def _upload_name(row: Row) -> str:
    paths = sorted(row.record.origin.downloaded.values(), key=lambda p: ".ipynb" not in p.lower())
    return feedback_name(PurePosixPath(paths[0]))
