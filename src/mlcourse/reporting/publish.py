"""Write the feedback, the class report and the table, and tell which scores have changed."""

import json
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlcourse.assignment.template import Assignment
from mlcourse.course import Course
from mlcourse.files import write_tree, write_whole
from mlcourse.gradebook.rubric import Rubric
from mlcourse.grading.standing import Standing
from mlcourse.reporting.class_report import class_report
from mlcourse.reporting.feedback import feedback_file, feedback_for, feedback_page
from mlcourse.reporting.sentences import number
from mlcourse.reporting.spreadsheet import results_csv

REPORT = "report.html"
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")  # `release_feedback` reads both.


@dataclass(frozen=True)
class ScoreChange:
    student: str
    before: float | None
    after: float | None
    parts: list[str]  # Such as "spread 6 → 10".


def publish(
    course: Course,
    assignment: Assignment,
    rows: list[Standing],
    rubrics: Mapping[str, Rubric],
    marking_url: str = "",
    changed: Container[str] | None = None,
) -> None:
    """Write the results. If it is known whose work has `changed`, other feedback is left alone."""
    folder, names = course.results(assignment.name), set()
    for row in rows:
        if row.card:
            names.add(name := feedback_file(row))
            if changed is not None and row.card.receipt.owner not in changed:
                continue
            page = feedback_page(feedback_for(row, rubrics))
            write_tree(folder / "feedback", {name: page})
            _offer_to_exchange(course, assignment, row.card.receipt.owner, page)
    for path in folder.glob("feedback/*.html"):
        if path.name not in names:
            path.unlink()
    write_whole(folder / "grades.csv", results_csv(assignment, rows))
    write_whole(folder / REPORT, class_report(assignment, rows, marking_url))


def _offer_to_exchange(course: Course, assignment: Assignment, owner: str, page: bytes) -> None:
    """Put the page where `nbgrader release_feedback` looks, if the work came through nbgrader."""
    submitted = course.submitted(assignment.name, owner)
    with suppress(FileNotFoundError, IsADirectoryError):
        files = {name: (submitted / name).read_bytes() for name in EXCHANGE_FILES}
        files |= {f"{template.name}.html": page for template in assignment.templates}
        write_tree(course.feedback(assignment.name, owner), files)


def score_changes(folder: Path, rows: list[Standing]) -> list[ScoreChange]:
    """Return the scores that differ from those at the last call, and remember the new ones."""
    earlier: dict[str, Any] = {}
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads((folder / "reported.json").read_bytes())
    now: dict[str, Any] = {
        row.student: {"score": row.score, "parts": row.card.parts | {"late penalty": row.penalty}}
        for row in rows
        if row.card and row.card.examination.bases
    }
    changes = []
    for student in sorted(now.keys() & earlier.keys()):
        old, new = earlier[student], now[student]
        pairs = {
            p: (old["parts"].get(p, 0), new["parts"].get(p, 0)) for p in old["parts"] | new["parts"]
        }
        parts = [f"{part} {number(a)} → {number(b)}" for part, (a, b) in pairs.items() if a != b]
        if parts or old["score"] != new["score"]:
            blank = None in (old["score"], new["score"])
            changes.append(ScoreChange(student, old["score"], new["score"], [] if blank else parts))
    write_whole(folder / "reported.json", json.dumps(earlier | now))
    return changes
