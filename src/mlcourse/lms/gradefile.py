"""Read the class from any LMS's grade file, and write the file that takes the grades back."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from enum import Enum, auto
from pathlib import Path

from mlcourse.errors import UsageError
from mlcourse.lms import SYSTEMS
from mlcourse.lms.interface import Column, Lms, Person
from mlcourse.lms.sheet import Row, Sheet, fold, read_number, read_sheet


@dataclass(frozen=True)
class GradeFile:
    lms: Lms
    sheet: Sheet
    people: dict[str, Person]  # By id, in the file's order.
    rows: dict[str, Row]


class Kept(Enum):
    """Why a grade in the LMS is left alone."""

    EXCUSED = auto()
    LOCKED = auto()
    NOT_ASSIGNED = auto()
    NOT_POINTS = auto()


@dataclass(frozen=True)
class Transfer:
    """What becomes of one student's score on its way to the LMS."""

    person: Person
    held: str  # The cell as downloaded.
    earned: Decimal
    written: Decimal  # Less than earned where the LMS takes no extra credit.
    kept: Kept | None

    @property
    def changes(self) -> bool:
        return not self.kept and self.written != read_number(self.held)

    @property
    def replaces(self) -> bool:
        return self.changes and read_number(self.held) is not None


def read_grade_file(path: Path) -> GradeFile:
    sheet = read_sheet(path, lambda row: any(lms.is_header(row) for lms in SYSTEMS.values()))
    if sheet is None:
        known = (f"\n  {s.title} ({s.where}) has {s.headers}" for s in SYSTEMS.values())
        raise UsageError(
            f"{path} is no grade file: no row has the English headers of an LMS, with commas, "
            f"semicolons or tabs between them. Download it again.{''.join(known)}"
        )
    lms = next(lms for lms in SYSTEMS.values() if lms.is_header(sheet.header.labels()))
    file = GradeFile(lms, sheet, {}, {})
    for person, row in lms.people(sheet):
        if person.id in file.rows:
            raise sheet.error(
                row, f"the id {person.id} is also on line {file.rows[person.id].line}"
            )
        file.people[person.id], file.rows[person.id] = person, row
    if not file.people:
        raise UsageError(f"{path} lists no students. Download it again ({lms.where}).")
    return file


def transfers(file: GradeFile, column: Column, fractions: Mapping[str, float]) -> list[Transfer]:
    """Scale each person's fraction of the points to the column, in the file's order."""
    found = []
    for person in file.people.values():
        if person.id in fractions:
            row = file.rows[person.id]
            earned = _scaled(fractions[person.id], column.maximum)
            written = earned if file.lms.allows_extra_credit else min(earned, column.maximum)
            kept = _reason_to_keep(file, row, column)
            found.append(Transfer(person, row.at(column.index), earned, written, kept))
    return found


def upload_rows(file: GradeFile, column: Column, moved: list[Transfer]) -> list[list[str]]:
    grades = [(t.person, file.rows[t.person.id], f"{t.written:.2f}") for t in moved if not t.kept]
    return file.lms.upload(file.sheet, column, grades)


def _reason_to_keep(file: GradeFile, row: Row, column: Column) -> Kept | None:
    cell = fold(row.at(column.index))
    if cell.rstrip(".") in ("ex", "excused", "exempt"):
        return Kept.EXCUSED
    if file.lms.is_locked(file.sheet, row):
        return Kept.LOCKED
    if cell == "n/a":
        return Kept.NOT_ASSIGNED
    ungraded = cell in ("", "-") or cell.startswith(file.lms.ungraded_cells)
    return None if ungraded or read_number(cell) is not None else Kept.NOT_POINTS


def _scaled(fraction: float, maximum: Decimal) -> Decimal:
    # Twelve digits drop a float's rounding error, so that an exact half always rounds up.
    points = Decimal(f"{max(0.0, fraction) * float(maximum):.12g}")
    return points.quantize(Decimal("0.01"), ROUND_HALF_UP)
