"""Store a submission's grades. The record is written last, so a broken save is redone."""

from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment, SubmittedNotebook
from nbgrader.utils import compute_checksum, is_solution, rmtree

from mlcourse.course import Course
from mlcourse.files import write_tree, write_whole
from mlcourse.grading.assignment import Assignment
from mlcourse.grading.grader import Graded
from mlcourse.grading.reading import read_cells
from mlcourse.grading.records import Record, Records
from mlcourse.notebooks import dumps, grade_id

EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")  # For `nbgrader release_feedback`.


def save(course: Course, gradebook: Gradebook, assignment: Assignment, graded: Graded) -> None:
    record, records = graded.record, Records(course, assignment.name)
    folder = course.autograded(assignment.name, record.student)
    submission = _submission(gradebook, assignment.name, record)
    earlier = records.read(record.student)
    changed = (
        _changed_parts(earlier, record) if earlier else _changed_cells(folder, assignment, graded)
    )
    unsettled = set(earlier.changed_under_marks if earlier else [])
    for notebook in submission.notebooks:
        _enter(notebook, assignment, graded, changed, unsettled)
    gradebook.db.commit()

    if folder.exists():
        rmtree(str(folder))
    submitted = course.submitted(assignment.name, record.student)
    own = [n for n in [*EXCHANGE_FILES, *assignment.editable] if (submitted / n).is_file()]
    copies = {} if record.ungradable else {name: (submitted / name).read_bytes() for name in own}
    write_tree(folder, assignment.given | copies)
    for name, cells in graded.notebooks.items():
        write_whole(folder / f"{name}.ipynb", dumps(cells))
    records.write(record)


def _submission(gradebook: Gradebook, name: str, record: Record) -> SubmittedAssignment:
    try:
        return gradebook.find_submission(name, record.student)
    except MissingEntry:
        gradebook.update_or_create_student(record.student)
        with gradebook.db.no_autoflush:  # Or SQLAlchemy warns of nbgrader's half-made rows.
            return gradebook.add_submission(name, record.student)


def _changed_parts(earlier: Record, record: Record) -> set[str]:
    parts = {entry.part for entry in earlier.entries + record.entries}
    if earlier.files == record.files:
        return set()
    # A part with no answer cell, such as a task, may rest on anything that the student added.
    return {
        p
        for p in parts
        if (earlier.work(p) or earlier.work("")) != (record.work(p) or record.work(""))
    }


def _changed_cells(folder: Path, assignment: Assignment, graded: Graded) -> set[str]:
    """Return the parts that differ from the notebooks that plain nbgrader graded, if it did."""
    changed = set()
    for name, notebook in graded.notebooks.items():
        path = folder / f"{name}.ipynb"
        cells = read_cells(path.name, path.read_bytes()) if path.is_file() else []
        before = {cell.grade_id: "".join(cell.source.split()) for cell in cells}
        for cell in filter(is_solution, notebook.cells):
            now = "".join(cell.source.split())
            if before.get(grade_id(cell), now) != now:
                changed.add(assignment.parts[name, grade_id(cell)])
    return changed


def _enter(
    notebook: SubmittedNotebook,
    assignment: Assignment,
    graded: Graded,
    changed: set[str],
    unsettled: set[str],
) -> None:
    """Enter the automatic scores. Whatever a person entered stays, and is flagged if outdated."""
    record, name = graded.record, notebook.name
    scores = {entry.cell: entry.score for entry in record.entries if entry.notebook == name}
    cells = {grade_id(cell): cell for cell in graded.notebooks[name].cells}
    commented = {assignment.parts[name, c.name] for c in notebook.comments if c.manual_comment}
    for grade in notebook.grades:
        part = assignment.parts[name, grade.name]
        # A comment has no flag of its own, so the first grade of its part carries one for it.
        by_hand = grade.manual_score is not None or bool(grade.extra_credit) or part in commented
        commented.discard(part)
        flagged = (by_hand and part in changed) or (part in unsettled and grade.needs_manual_grade)
        grade.auto_score = scores.get(grade.name)
        unmarked = grade.auto_score is None and grade.manual_score is None
        grade.needs_manual_grade = flagged or unmarked
        if flagged and part not in record.changed_under_marks:
            record.changed_under_marks.append(part)
    for comment in notebook.comments:
        comment.auto_comment = "No response." if _untouched(cells[comment.name]) else None


def _untouched(cell: NotebookNode) -> bool:
    return is_solution(cell) and cell.metadata.nbgrader.get("checksum") == compute_checksum(cell)
