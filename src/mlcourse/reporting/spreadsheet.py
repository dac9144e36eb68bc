"""CSV files, in which text from students stays text."""

import csv
import io
from collections.abc import Iterable

from mlcourse.assignment.template import Assignment
from mlcourse.grading.standing import Standing
from mlcourse.reporting.sentences import number, summary


def results_csv(assignment: Assignment, standings: Iterable[Standing]) -> str:
    rows = [["student", "status", "score", "max_score", "note", *assignment.part_points]]
    for row in standings:
        parts = (
            number(row.card.parts.get(p) if row.card else None) for p in assignment.part_points
        )
        total = [number(row.score), number(assignment.total)]
        rows.append([inert(row.student), row.status, *total, inert(summary(row)), *parts])
    return as_csv(rows)


def as_csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def inert(text: str) -> str:
    """Keep a spreadsheet from taking text for a formula, also one that splits at semicolons."""
    for sign in "=+-@":
        text = text.replace(f";{sign}", f"; '{sign}").replace(f"; {sign}", f"; '{sign}")
    text = " ".join(text.splitlines()).replace("\t", " ")
    computes = text.lstrip().startswith(tuple("=+-@")) and len(text.strip()) > 1
    return f"'{text}" if computes else text
