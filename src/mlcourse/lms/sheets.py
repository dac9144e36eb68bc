"""Read the class list from an LMS's own grade file, and fill that file with scores."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from mlcourse.errors import UsageError
from mlcourse.lms.canvas import Gradebook
from mlcourse.lms.gradefile import GradeFile, Person, read_number
from mlcourse.lms.moodle import Worksheet
from mlcourse.lms.table import SAVE_AS, Row, fold, read_table

__all__ = ["Filled", "Person", "fill_grades", "match_ids", "read_roster"]

_KINDS: dict[str, type[GradeFile]] = {"canvas": Gradebook, "moodle": Worksheet}
# Canvas's own ="text" only displays the text, and a lone sign computes nothing.
_FORMULA = re.compile(r'(?!="[^"]*"\Z)[=+\-@].', re.DOTALL)


@dataclass(frozen=True)
class Filled:
    content: bytes
    column: str  # The header of the column that was filled.
    changed: int  # How many grades differ from those that were in the file.
    notes: list[str]  # A line for each student left alone, and for all else worth a look.


def read_roster(path: Path) -> list[Person]:
    """Return the real students of a Canvas gradebook or Moodle worksheet, in the file's order."""
    return [person for person, _ in _students(_open(path)).values()]


def fill_grades(
    path: Path, lms: str, fractions: Mapping[str, float], titles: Sequence[str], column: str | None
) -> Filled:
    """Return the grade file with each student's fraction of the points in the assignment's column.

    The column is the one named `column`, or else the one that fits the assignment's `titles`.
    Students absent from `fractions` keep their cell, and the file on disk is not touched.
    """
    file = _open(path)
    if lms in _KINDS and file.lms != lms:
        raise UsageError(
            f"{path} is from {file.lms.title()}, but the submissions came from {lms.title()}. "
            f"Pass {lms.title()}'s own file ({_KINDS[lms].where})."
        )
    students = _students(file)
    index = file.grade_column(titles, column)
    mark = file.decimal_mark(index)
    ids = match_ids(fractions, students)
    changed, notes = 0, []
    for student, fraction in fractions.items():
        if student not in ids:
            notes.append(f"{student}: not among the students in {path.name}, so not exported.")
            continue
        person, row = students[ids[student]]
        if reason := _reason_to_keep(file, row, index, fraction):
            notes.append(f"{_who(person)}: left alone, because {reason}.")
            continue
        maximum = file.maximum(row, index)
        points = _scale(fraction, maximum)
        if points > maximum and not file.allows_extra_credit:
            notes.append(f"{_who(person)}: {points} lowered to {maximum}, the most the LMS takes.")
            points = maximum
        if points != read_number(row[index]):
            file.table.write(row, index, f"{points:.2f}".replace(".", mark))
            changed += 1
    notes += _defuse_formulas(file)
    notes += file.obstacles(index)
    if any(any(row) for row in file.table.above):
        notes.append(f"{file.lms.title()} wants the header first: delete the lines above it.")
    return Filled(file.table.to_bytes(), file.table.header[index], changed, notes)


def match_ids(ours: Collection[str], theirs: Collection[str]) -> dict[str, str]:
    """Return each of our ids that has a counterpart among theirs, with that counterpart.

    Leading zeros are ignored, except where they are all that tells two students apart.
    """
    our_count = Counter(student.lstrip("0") for student in ours)
    their_count = Counter(student.lstrip("0") for student in theirs)
    their_id = {student.lstrip("0"): student for student in theirs}
    matches = {}
    for student in ours:
        bare = student.lstrip("0")
        if our_count[bare] == their_count[bare] == 1:
            matches[student] = their_id[bare]
        elif student in theirs:
            matches[student] = student
    return matches


def _open(path: Path) -> GradeFile:
    table = read_table(path, lambda row: Gradebook.is_header(row) or Worksheet.is_header(row))
    if table is None:
        raise UsageError(
            f"{path} is neither a Canvas gradebook (columns Student and ID) nor a Moodle grading "
            "worksheet in English (columns Identifier and Grade), with commas, semicolons or tabs "
            f"between the cells. {SAVE_AS}"
        )
    return Gradebook(table) if Gradebook.is_header(table.header.labels()) else Worksheet(table)


def _students(file: GradeFile) -> dict[str, tuple[Person, Row]]:
    students: dict[str, tuple[Person, Row]] = {}
    for person, row in file.students():
        if person.id in students:
            first = students[person.id][1].line
            raise file.table.error(row, f"the id {person.id} is also on line {first}")
        students[person.id] = person, row
    if not students:
        raise UsageError(f"{file.table.path} lists no students. Download it again ({file.where}).")
    return students


def _reason_to_keep(file: GradeFile, row: Row, column: int, fraction: float) -> str | None:
    cell = fold(row[column])
    if cell.rstrip(".") in ("ex", "excused", "exempt"):
        return "they are excused"
    if file.is_locked(row):
        return "the grade is locked in the LMS"
    if cell == "n/a":
        return "the cell says N/A (not assigned to them, or hidden by anonymous grading)"
    if cell not in ("", "-") and read_number(cell) is None:
        return f"the cell holds {row[column]!r}, which is not a number of points"
    if not math.isfinite(fraction):
        return "their score is not a number"
    return None


def _scale(fraction: float, maximum: Decimal) -> Decimal:
    # Twelve digits drop a float's rounding error, so that an exact half always rounds up.
    points = Decimal(f"{max(0.0, fraction) * float(maximum):.12g}")
    return points.quantize(Decimal("0.01"), ROUND_HALF_UP)


def _defuse_formulas(file: GradeFile) -> Iterator[str]:
    """Put an apostrophe before students' text that a spreadsheet would run; yield a note for each.

    The import ignores these columns, so nothing changes in the LMS.
    """
    table = file.table
    columns = [table.columns[label] for label in file.student_text if label in table.columns]
    for row in table.rows:
        for index in columns:
            if _FORMULA.match(row[index]):
                table.write(row, index, "'" + row[index])
                yield (
                    f"Line {row.line}: put an apostrophe before the text in "
                    f"'{table.header[index]}', which a spreadsheet would run as a formula."
                )


def _who(person: Person) -> str:
    name = " ".join(person.name.split())
    return f"{name} ({person.id})" if name else person.id
