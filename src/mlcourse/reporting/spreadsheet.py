"""The table of results as a CSV file."""

import csv
import io
from collections.abc import Iterable

from mlcourse.grading.assignment import Assignment
from mlcourse.reporting.rows import Row, part_points


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4) + 0:.10g}"


def as_csv(assignment: Assignment, rows: Iterable[Row]) -> str:
    points, text = part_points(assignment), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["student", "status", "score", "max_score", "note", *points])
    for row in rows:
        scores = [number(row.score), number(sum(points.values()))]
        parts = [number(row.parts.get(part)) for part in points]
        writer.writerow([_inert(row.student), row.status, *scores, _inert(row.note), *parts])
    return text.getvalue()


def _inert(text: str) -> str:
    """Keep a spreadsheet from taking text for a formula, also one that splits at semicolons."""
    for sign in "=+-@":
        text = text.replace(f";{sign}", f"; '{sign}").replace(f"; {sign}", f"; '{sign}")
    text = " ".join(text.splitlines()).replace("\t", " ")
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text
