"""Take what people entered in Formgrader into the ledger."""

from dataclasses import replace

from nbgrader.api import Gradebook

from mlcourse.gradebook.ledger import UNSURE, Ledger, Mark, OnDisplay
from mlcourse.gradebook.rows import Stored, read_class, read_points
from mlcourse.gradebook.writing import Changes


def current_ledger(stored: Stored, points: dict[str, float]) -> Ledger:
    """Return the ledger with all that was entered, cleared or resolved since it was written."""
    if not stored.id:
        return stored.ledger
    keys = stored.grades.keys() | stored.comments.keys()
    marks = {key: _current_mark(stored, key, points.get(key, 0)) for key in sorted(keys)}
    return stored.ledger.edited(marks={key: mark for key, mark in marks.items() if mark})


def _current_mark(stored: Stored, key: str, points: float) -> Mark | None:
    known, grade = stored.ledger.marks.get(key), stored.grades.get(key)
    score, extra_credit = (
        (grade.manual_score, grade.extra_credit or None) if grade else (None, None)
    )
    if key in stored.comments:
        comment = stored.comments[key].manual_comment or ""
    else:  # nbgrader has no place for a comment on a test cell.
        comment = known.comment if known else ""
    if score is None and extra_credit is None and not comment:
        return None
    shown = stored.ledger.on_display.get(key) or OnDisplay(points)
    if known and score == known.worth(shown.points):
        flag = stored.grades.get(shown.flag)
        resolved = flag is not None and not flag.needs_manual_grade
        edited = replace(known, extra_credit=extra_credit, comment=comment)
        return replace(edited, basis=shown.basis) if resolved or edited != known else known
    # If plain nbgrader has changed the points meanwhile, the mark may be out of either.
    basis = shown.basis if score is None or points == shown.points else UNSURE
    return Mark(score, points, extra_credit, comment, basis)


def keep_shares(gradebook: Gradebook, name: str, new_points: dict[str, float]) -> None:
    """Scale the marks of cells that are about to get new points. The caller commits."""
    points, changes = read_points(gradebook, name), Changes(gradebook, name)
    changed = {key: new for key, new in new_points.items() if points.get(key, new) != new}
    for student, stored in read_class(gradebook, name).items() if changed else []:
        ledger = current_ledger(stored, points)
        shown = dict(ledger.on_display)
        for key in changed.keys() & stored.grades.keys():
            shown[key] = replace(shown.get(key, OnDisplay(0)), points=changed[key])
            if mark := ledger.marks.get(key):
                changes.update(stored.grades[key], manual_score=mark.worth(changed[key]))
        changes.set_ledger(student, stored, replace(ledger, on_display=shown))
    changes.write()
