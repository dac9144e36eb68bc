"""Write to the gradebook in bulk, and only what differs from what it holds."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import msgspec
from nbgrader import api
from sqlalchemy import insert, update

from mlcourse.gradebook.ledger import Ledger
from mlcourse.gradebook.rows import (
    LEDGERS,
    CommentRow,
    GradeRow,
    NotebookRow,
    Stored,
    read_names,
)

TABLES = {
    GradeRow: api.Grade,
    CommentRow: api.Comment,
    NotebookRow: api.SubmittedNotebook,
    Stored: api.SubmittedAssignment,
}


class Changes:
    """Gathers the changes to one assignment, for `write` to make in the caller's transaction."""

    def __init__(self, gradebook: api.Gradebook, name: str) -> None:
        self._db, self._name = gradebook.db, name
        self._updates: dict[Any, list[dict]] = defaultdict(list)
        self._ledgers: dict[str, Ledger] = {}

    def update(self, row: GradeRow | CommentRow | NotebookRow | Stored, **values: Any) -> None:
        if any(getattr(row, column) != value for column, value in values.items()):
            self._updates[TABLES[type(row)]].append({"id": row.id, **values})

    def set_ledger(self, student: str, stored: Stored, ledger: Ledger) -> None:
        if ledger != stored.ledger:
            self._ledgers[student] = ledger

    def set_name(self, student: str, first: str, last: str) -> None:
        self._updates[api.Student].append({"id": student, "first_name": first, "last_name": last})

    def write(self) -> None:
        for table, rows in self._updates.items():
            self._db.execute(update(table), rows)
        for student, ledger in self._ledgers.items():
            key = {"assignment": self._name, "student": student}
            self._db.execute(LEDGERS.delete().filter_by(**key))
            self._db.execute(
                LEDGERS.insert(), key | {"ledger": msgspec.json.encode(ledger).decode()}
            )


def split_name(name: str) -> tuple[str, str]:
    """Return the first and the last name, without the characters that Formgrader would run."""
    name = " ".join(re.sub(r'[<>"&\\]', " ", name[:128]).split())
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def add_submissions(gradebook: api.Gradebook, name: str, students: Collection[str]) -> None:
    """Make the rows that nbgrader's `add_submission` makes, which commits for each student."""
    assignment, known = gradebook.find_assignment(name), read_names(gradebook)
    tables = (api.Student, api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)
    rows: dict[Any, list[dict]] = {table: [] for table in tables}

    def add(table: Any, **values: str) -> str:
        rows[table].append({"id": api.new_uuid()} | values)
        return rows[table][-1]["id"]

    for student in students:
        if student not in known:
            add(api.Student, id=student)
        submission = add(api.SubmittedAssignment, assignment_id=assignment.id, student_id=student)
        for notebook in assignment.notebooks:
            copy = add(api.SubmittedNotebook, assignment_id=submission, notebook_id=notebook.id)
            for cell in [*notebook.grade_cells, *notebook.task_cells]:
                add(api.Grade, notebook_id=copy, cell_id=cell.id)
            for cell in [*notebook.solution_cells, *notebook.task_cells]:
                add(api.Comment, notebook_id=copy, cell_id=cell.id)
    for table in tables:
        if rows[table]:
            gradebook.db.execute(insert(table), rows[table])
