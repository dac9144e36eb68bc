"""Open and back up nbgrader's gradebook."""

import logging
import os
import sqlite3
import sysconfig
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.api import Gradebook, InvalidEntry
from sqlalchemy.exc import DatabaseError

from mlcourse.course import Course
from mlcourse.errors import UsageError


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    # nbgrader runs `alembic` from the PATH to make a gradebook; our environment may not be active.
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if not path.startswith(scripts):
        os.environ["PATH"] = scripts + os.pathsep + path
    logging.getLogger("tornado.application").addFilter(_is_not_a_rollback)
    try:
        with Gradebook(course.directory.db_url, course.directory.course_id) as gradebook:
            # Or every commit would have the assignment's cells read again, one query each.
            gradebook.db().expire_on_commit = False
            yield gradebook
    except (DatabaseError, InvalidEntry) as error:
        cause = str(error).splitlines()[0]
        raise UsageError(
            f"The gradebook cannot be used: {cause}. What it held is unchanged. "
            "Free some disk space, or close the program that holds it, and run this again. "
            "If it comes from an older nbgrader, run `nbgrader db upgrade`."
        ) from None


def _is_not_a_rollback(record: logging.LogRecord) -> bool:
    """nbgrader logs a traceback for each database error that it then raises."""
    return not record.getMessage().startswith("Rolling back session")


def back_up(course: Course, gradebook: Gradebook) -> Path | None:
    """Copy a gradebook that is a SQLite file, and return the copy. A server has its own backups."""
    url = gradebook.engine.url
    if url.get_backend_name() != "sqlite":
        return None
    copy = course.results("backups") / f"gradebook-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(url.database)) as old, closing(sqlite3.connect(copy)) as new:
            old.backup(new)
    except sqlite3.Error as error:
        copy.unlink(missing_ok=True)
        raise UsageError(f"The gradebook cannot be backed up: {error}. Free some space.") from None
    return copy
