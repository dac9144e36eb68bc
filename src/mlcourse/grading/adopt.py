"""Take over a class that was graded in format 1 or by plain nbgrader, and leave its files."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from nbgrader.api import Gradebook

from mlcourse.assignment.template import Assignment
from mlcourse.course import Course
from mlcourse.gradebook.ledger import UNSURE, Basis, Ledger, OnDisplay
from mlcourse.gradebook.marks import current_ledger
from mlcourse.gradebook.rows import Stored, cell_key
from mlcourse.gradebook.writing import Changes
from mlcourse.grading.work import answer_fingerprint
from mlcourse.lms.interface import Person
from mlcourse.notes import Ungradable
from mlcourse.repair.reading import read_cells
from mlcourse.submissions.receipts import Origin, Receipt
from mlcourse.submissions.roster import Roster


def format_1_receipts(course: Course, name: str) -> list[Receipt]:
    """Return a receipt for each version in the archive, ending in the one that was graded."""
    receipts = []
    for path in sorted((course.results(name) / "records").glob("*.json")):
        record = _record(course, name, path.stem)
        if not record.get("files"):
            continue
        archive = course.results(name) / "archive" / path.stem
        older = sorted(archive.glob("*/"), key=lambda folder: folder.stat().st_mtime)
        receipts += [Receipt(path.stem, v.name) for v in older if v.name != record["files"]]
        origin = record["origin"]
        graded = Receipt(
            owner=path.stem,
            version=record["files"],
            lms=origin["lms"],
            name=origin["name"],
            origins={f: Origin(p, origin["attempts"][f]) for f, p in origin["downloaded"].items()},
            time=record["submitted_at"],
            late=origin["late"],
        )
        receipts.append(graded)
    return receipts


def format_1_roster(course: Course, name: str) -> Roster:
    path = course.results(name) / "roster.json"
    names = json.loads(path.read_bytes()) if path.is_file() else {}
    return Roster(
        people={id_: Person(id_, text) for id_, text in names.items()}, complete=bool(names)
    )


def adopt_marks(
    course: Course, gradebook: Gradebook, assignment: Assignment, held: Mapping[str, Stored]
) -> None:
    """Record what the marks were given for, before the notebooks with that work are replaced.

    The caller holds the transaction in which it read what the gradebook `held`.
    """
    changes = Changes(gradebook, assignment.name)
    for owner, stored in held.items():
        if stored.id and not any(shown.basis for shown in stored.ledger.on_display.values()):
            changes.set_ledger(owner, stored, _with_bases(course, assignment, owner, stored))
    changes.write()


def _with_bases(course: Course, assignment: Assignment, owner: str, stored: Stored) -> Ledger:
    ledger = current_ledger(stored, assignment.points)
    record = _record(course, assignment.name, owner)
    texts = _texts_in_record(record) if record else _texts_on_display(course, assignment, owner)
    bases = {
        key: Basis(record.get("files", ""), answer_fingerprint(assignment, part, texts))
        for key, part in assignment.parts.items()
    }
    flagged = {
        assignment.parts.get(key) for key, g in stored.grades.items() if g.needs_manual_grade
    }
    doubted = flagged.intersection(record.get("changed_under_marks", []))
    marks = {
        key: replace(mark, basis=UNSURE if assignment.parts.get(key) in doubted else bases.get(key))
        for key, mark in ledger.marks.items()
    }
    shown = {key: OnDisplay(assignment.points.get(key, 0), basis) for key, basis in bases.items()}
    return replace(ledger, marks=marks, on_display=shown)


def _record(course: Course, name: str, owner: str) -> dict[str, Any]:
    try:
        return json.loads((course.results(name) / "records" / f"{owner}.json").read_bytes())
    except FileNotFoundError, ValueError:
        return {}


def _texts_in_record(record: Mapping[str, Any]) -> dict[str, str]:
    return {cell_key(e["notebook"], e["cell"]): e["source"] for e in record["entries"]}


def _texts_on_display(course: Course, assignment: Assignment, owner: str) -> dict[str, str]:
    """Return the cells as last autograded, or else as handed in."""
    texts: dict[str, str] = {}
    for folder in (
        course.submitted(assignment.name, owner),
        course.autograded(assignment.name, owner),
    ):
        for template in assignment.templates:
            path = folder / f"{template.name}.ipynb"
            with suppress(OSError, Ungradable):
                cells = read_cells(path.name, path.read_bytes())
                texts |= {cell_key(template.name, cell.grade_id): cell.source for cell in cells}
    return texts
