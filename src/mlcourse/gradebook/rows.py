"""Read a whole class from the gradebook in a few queries. nbgrader's API takes several a cell."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import msgspec
from nbgrader import api
from sqlalchemy import (
    Column,
    ColumnElement,
    MetaData,
    Select,
    String,
    Table,
    Text,
    false,
    func,
    or_,
    select,
)

from mlcourse.gradebook.ledger import Ledger

OUR_TABLES = MetaData()
LEDGERS = Table(
    "mlcourse_ledger",
    OUR_TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("ledger", Text),
)
RUBRICS = Table(
    "mlcourse_rubric",
    OUR_TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("cell", String(256), primary_key=True),
    Column("rubric", Text),
)


class GradeRow(NamedTuple):
    id: str
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool


class CommentRow(NamedTuple):
    id: str
    auto_comment: str | None
    manual_comment: str | None


class NotebookRow(NamedTuple):
    id: str
    late_submission_penalty: float | None


@dataclass(frozen=True)
class Stored:
    """One submission as the gradebook holds it. Cells go by `cell_key`."""

    ledger: Ledger = field(default_factory=Ledger)
    id: str = ""  # "" if nbgrader has no such submission.
    timestamp: datetime | None = None
    extension: timedelta | None = None
    notebooks: dict[str, NotebookRow] = field(default_factory=dict)
    grades: dict[str, GradeRow] = field(default_factory=dict)
    comments: dict[str, CommentRow] = field(default_factory=dict)


def cell_key(notebook: str, grade_id: str) -> str:
    return f"{notebook}/{grade_id}"


@contextmanager
def transaction(gradebook: api.Gradebook) -> Iterator[None]:
    """Keep other writers out from the first read on, so that nothing they enter is overwritten."""
    gradebook.db.commit()
    try:
        gradebook.db.execute(LEDGERS.delete().where(false()))  # SQLite locks at the first write.
        yield
        gradebook.db.commit()
    finally:
        gradebook.db.rollback()


def read_class(
    gradebook: api.Gradebook, name: str, only: Collection[str] | None = None
) -> dict[str, Stored]:
    """Return each submission of the assignment, or of `only` some students, by student."""
    submission, notebook = api.SubmittedAssignment, api.SubmittedNotebook

    def rows(query: Select, student: Any = submission.student_id) -> Any:
        chosen = query if only is None else query.where(student.in_(only))
        return gradebook.db.connection().execute(chosen)

    def of_notebooks(table: Any, kind: Any, *labels: Any) -> Select:
        columns = (getattr(table, column) for column in kind._fields)
        return (
            select(submission.student_id, api.Notebook.name, *labels, *columns)
            .join_from(submission, notebook, notebook.assignment_id == submission.id)
            .join(api.Notebook, notebook.notebook_id == api.Notebook.id)
            .where(ours)
        )

    ours = submission.assignment_id == gradebook.find_assignment(name).id
    query = select(LEDGERS.c.student, LEDGERS.c.ledger).where(LEDGERS.c.assignment == name)
    ledgers: dict[str, Ledger] = defaultdict(Ledger)
    for student, text in rows(query, LEDGERS.c.student):
        ledgers[student] = msgspec.json.decode(text, type=Ledger)
    found = {student: Stored(ledger) for student, ledger in ledgers.items()}
    query = select(submission.student_id, submission.id, submission.timestamp, submission.extension)
    for student, *values in rows(query.where(ours)):
        found[student] = Stored(ledgers[student], *values)
    for student, book, *values in rows(of_notebooks(notebook, NotebookRow)):
        found[student].notebooks[book] = NotebookRow(*values)

    def of_cells(table: Any, kind: Any) -> Iterator[tuple[Stored, str, Any]]:
        query = of_notebooks(table, kind, api.BaseCell.name)
        query = query.join(table, table.notebook_id == notebook.id)
        query = query.join(api.BaseCell, table.cell_id == api.BaseCell.id)
        for student, book, cell, *values in rows(query):
            yield found[student], cell_key(book, cell), kind(*values)

    for stored, key, row in of_cells(api.Grade, GradeRow):
        stored.grades[key] = row
    for stored, key, row in of_cells(api.Comment, CommentRow):
        stored.comments[key] = row
    return found


def read_entered(gradebook: api.Gradebook, name: str) -> dict[str, set[tuple]]:
    """Return something for each student that changes with whatever a person enters. It is quick."""
    submission, notebook, grade = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade
    values = {
        grade: (grade.manual_score, grade.extra_credit, grade.needs_manual_grade),
        api.Comment: (api.Comment.manual_comment,),
    }
    queries: list[Select] = [
        select(submission.student_id, table.id, *values[table])
        .join_from(table, notebook, table.notebook_id == notebook.id)
        .join(submission, notebook.assignment_id == submission.id)
        .join(api.Assignment)
        .where(api.Assignment.name == name, test)
        for table, test in _is_entered().items()
    ]
    sizes = select(LEDGERS.c.student, func.length(LEDGERS.c.ledger))
    found = defaultdict(set)
    for query in [*queries, sizes.where(LEDGERS.c.assignment == name)]:
        for student, *entered in gradebook.db.connection().execute(query):
            found[student].add(tuple(entered))
    return found


def _is_entered() -> dict[Any, ColumnElement[bool]]:
    return {
        api.Grade: or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit != 0),
        api.Comment: api.Comment.manual_comment != "",
    }


def read_points(gradebook: api.Gradebook, name: str) -> dict[str, float]:
    """Return what each cell is worth, as the gradebook has it."""
    queries = (
        select(api.Notebook.name, kind.name, kind.max_score)
        .join_from(kind, api.Notebook, kind.notebook_id == api.Notebook.id)
        .join(api.Assignment)
        .where(api.Assignment.name == name)
        for kind in (api.GradeCell, api.TaskCell)
    )
    rows = (row for query in queries for row in gradebook.db.execute(query))
    return {cell_key(notebook, cell): points for notebook, cell, points in rows}


def read_names(gradebook: api.Gradebook) -> dict[str, str]:
    """Return every student of the course, with their name or ""."""
    query = select(api.Student.id, api.Student.first_name, api.Student.last_name)
    return {id_: " ".join(filter(None, name)) for id_, *name in gradebook.db.execute(query)}


def marked_assignments(gradebook: api.Gradebook) -> set[str]:
    """Return the assignments that hold anything entered by hand."""
    names = select(api.Assignment.name).join(api.Notebook).join(api.BaseCell)
    queries = (names.join(table).where(test).distinct() for table, test in _is_entered().items())
    return {name for query in queries for name in gradebook.db.scalars(query)}
