"""Copies of a gradebook that is a SQLite file. A database server has its own backups."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment
from sqlalchemy import make_url

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import write_whole

HEADER = 100  # Bytes at the start of a SQLite file, among them a count of its transactions.


def database_file(course: Course) -> Path | None:
    url = make_url(course.directory.db_url)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


def last_backup(course: Course) -> Path | None:
    found = course.results("backups").glob("gradebook-*.db") if database_file(course) else []
    return max(found, default=None)


def back_up(course: Course, gradebook: Gradebook) -> Path | None:
    """Copy the gradebook and return the copy, unless it holds no grades or equals the last one."""
    file = database_file(course)
    if not file or not gradebook.db.query(SubmittedAssignment.id).first():
        return None
    try:
        with closing(sqlite3.connect(file)) as database:
            content = database.serialize()
    except sqlite3.Error as error:
        raise UsageError(f"The gradebook cannot be backed up: {error}. Run this again.") from None
    if (last := last_backup(course)) and last.read_bytes()[HEADER:] == content[HEADER:]:
        return None
    copy = course.results("backups") / f"gradebook-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"
    write_whole(copy, content)
    return copy
