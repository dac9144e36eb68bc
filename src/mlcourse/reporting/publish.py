"""Bring `results/NAME/` up to date with the gradebook, and tell which scores have changed."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook

from mlcourse.course import Course
from mlcourse.files import write_whole
from mlcourse.grading.assignment import Assignment
from mlcourse.grading.collect import Origin
from mlcourse.grading.records import Record
from mlcourse.lms.sheets import Person, match_ids
from mlcourse.reporting.pages import write_pages
from mlcourse.reporting.rows import Row, read_rows
from mlcourse.reporting.spreadsheet import as_csv, number


@dataclass
class Change:
    student: str
    before: float | None
    after: float | None
    parts: list[str]  # Such as "spread 6 → 10".


def publish(
    course: Course, gradebook: Gradebook, assignment: Assignment, roster: list[Person] | None = None
) -> list[Row]:
    """Write the feedback, the report and the table; return the whole class. A roster is kept."""
    folder = course.results(assignment.name)
    if roster is not None:
        write_whole(folder / "roster.json", json.dumps({p.id: p.name for p in roster}, indent=1))
    rows, names = read_rows(course, gradebook, assignment), _read(folder / "roster.json")
    for absent in names.keys() - match_ids(rows, names).values():
        rows[absent] = Row(Record(absent, origin=Origin(name=names[absent])), missing=True)
    everyone = [rows[student] for student in sorted(rows)]
    write_pages(folder, assignment, everyone)
    write_whole(folder / "grades.csv", as_csv(assignment, everyone))
    return everyone


def take_changes(folder: Path, rows: list[Row]) -> list[Change]:
    """Return the scores that differ from those at the last call."""
    earlier, changes = _read(folder / "reported.json"), []
    now: dict[str, Any] = {
        row.student: {"score": row.score, "parts": row.parts | {"late penalty": row.penalty}}
        for row in rows
        if not row.missing
    }
    for student in sorted(now.keys() & earlier.keys()):
        old, new = earlier[student], now[student]
        pairs = {
            p: (old["parts"].get(p, 0), new["parts"].get(p, 0)) for p in old["parts"] | new["parts"]
        }
        parts = [f"{part} {number(a)} → {number(b)}" for part, (a, b) in pairs.items() if a != b]
        if parts or old["score"] != new["score"]:
            blank = None in (old["score"], new["score"])
            changes.append(Change(student, old["score"], new["score"], [] if blank else parts))
    write_whole(folder / "reported.json", json.dumps(now))
    return changes


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
