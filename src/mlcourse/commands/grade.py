"""`mlcourse grade`, `report` and `export`: bring the grades up to date, and write them out."""

from pathlib import Path

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.grading.intake import Request
from mlcourse.grading.pipeline import ClassResults, ProgressBar, Session, grade_class, open_session
from mlcourse.lms.gradefile import read_grade_file
from mlcourse.reporting.export import GRADES, write_export
from mlcourse.reporting.publish import ScoreChange, publish, score_changes


def grade(
    course: Course, name: str, request: Request, progress: ProgressBar | None = None
) -> tuple[ClassResults, list[ScoreChange]]:
    with open_session(course, name) as session:
        return _grade_and_publish(session, request, progress)


def export(
    course: Course, name: str, sheet: Path, column: str | None, out: Path, progress: ProgressBar
) -> tuple[ClassResults, list[ScoreChange], list[str]]:
    """Write the files to upload. Return what `grade` does, and the lines to print about them."""
    if sheet.resolve() == (out / GRADES).resolve():
        raise UsageError(f"Exporting to {out} would overwrite {sheet}. Give another --out.")
    file = read_grade_file(sheet)
    with open_session(course, name) as session:
        target = file.lms.grade_column(file.sheet, [name, session.assignment.title], column)
        request = Request(grade_file=file, whole_class=False)
        results, changes = _grade_and_publish(session, request, progress)
    return results, changes, list(write_export(results, file, target, out))


def _grade_and_publish(
    session: Session, request: Request, progress: ProgressBar | None
) -> tuple[ClassResults, list[ScoreChange]]:
    results = grade_class(session, request, progress)
    publish(session.course, results.assignment, results.standings, results.rubrics)
    folder = session.course.results(results.assignment.name)
    return results, score_changes(folder, results.standings)
