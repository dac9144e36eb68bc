"""Open the gradebook, unless that would lose marks without anyone noticing."""

import logging
import os
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager

from nbgrader.api import Gradebook, InvalidEntry, SubmittedAssignment
from sqlalchemy.exc import DatabaseError

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.gradebook.backups import database_file, last_backup
from mlcourse.gradebook.rows import OUR_TABLES, marked_assignments

SIGNS_OF_GRADING = ("results/*/grades.csv", "facts/*/revisions.json")


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    # nbgrader runs `alembic` from the PATH to make a gradebook; our environment may not be active.
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if not path.startswith(scripts):
        os.environ["PATH"] = scripts + os.pathsep + path
    logging.getLogger("tornado.application").addFilter(_is_not_a_rollback)
    if (file := database_file(course)) and not (file.exists() and file.stat().st_size):
        _refuse_if_backed_up(course, "is missing")
        if any(any(course.root.glob(sign)) for sign in SIGNS_OF_GRADING):
            raise UsageError(
                f"{file} is missing, with any marks entered by hand, and results/backups has no "
                "copy. Restore it from a backup of your own. To go on without the marks, "
                "run `nbgrader db student list`, which makes an empty one."
            )
    try:
        with Gradebook(course.directory.db_url, course.directory.course_id) as gradebook:
            # Or every commit would have the assignment's cells read again, one query each.
            gradebook.db().expire_on_commit = False
            if not gradebook.db.query(SubmittedAssignment.id).first():
                _refuse_if_backed_up(course, "holds no grades")
            _refuse_if_renamed(course, gradebook)
            OUR_TABLES.create_all(gradebook.engine)
            yield gradebook
    except (DatabaseError, InvalidEntry) as error:
        cause = str(error).splitlines()[0]
        raise UsageError(
            f"The gradebook cannot be used: {cause}. What it held is unchanged. "
            "Free some disk space, or close the program that holds it, and run this again. "
            "If it comes from an older nbgrader, run `nbgrader db upgrade`. "
            f"If it is damaged, copy a backup from {course.results('backups')} over it."
        ) from None


def _is_not_a_rollback(record: logging.LogRecord) -> bool:
    """nbgrader logs a traceback for each database error that it then raises."""
    return not record.getMessage().startswith("Rolling back session")


def _refuse_if_backed_up(course: Course, state: str) -> None:
    """Only a gradebook with grades is backed up, so a backup shows that grades were lost."""
    if backup := last_backup(course):
        raise UsageError(
            f"The gradebook {state}, and marks entered by hand would be lost. Copy its last "
            f"backup, {backup}, to {database_file(course)}. To begin again without any marks, "
            f"move the folder {backup.parent} elsewhere."
        )


def _refuse_if_renamed(course: Course, gradebook: Gradebook) -> None:
    """Notice an assignment with marks whose cells now stand in a source folder of another name."""
    gone = [a for a in gradebook.assignments if not any(course.source(a.name).glob("*.ipynb"))]
    marked = marked_assignments(gradebook) if gone else set()
    for old in (assignment for assignment in gone if assignment.name in marked):
        cells = [f'"{cell.name}"' for notebook in old.notebooks for cell in notebook.source_cells]
        graded = {a.name for a in gradebook.assignments if a.num_submissions}
        for name in set(course.assignments()) - graded:
            paths = course.source(name).glob("*.ipynb")
            text = "".join(path.read_text("utf-8", "replace") for path in paths)
            if 2 * sum(cell in text for cell in cells) > len(cells):
                raise UsageError(
                    f"{old.name} holds marks entered by hand, and seems to have been renamed to "
                    f"{name}, where they would not count. Give it back its name. If {name} is a "
                    f"new assignment, put {course.source(old.name)} back beside it."
                )
