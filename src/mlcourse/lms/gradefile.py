"""What Canvas's gradebook and Moodle's grading worksheet have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from mlcourse.lms.table import Row, Table

# Whatever marks the thousands cannot also be the decimal mark.
_NUMBER = re.compile(
    r"(?P<whole>-?(?:\d*|\d{1,3}(?P<group>[ ,.'\xa0\u202f])\d{3}(?:(?P=group)\d{3})*))"
    r"(?:(?!(?P=group))(?P<mark>[.,])(?P<decimals>\d+))?(?<=\d)",
    re.ASCII,
)


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    submitted: str  # Moodle's "Last modified (submission)" as written, or ""


@dataclass(frozen=True)
class GradeFile(ABC):
    """One LMS's reading of a table."""

    table: Table

    lms: ClassVar[str]
    where: ClassVar[str]  # Where the instructor downloads the file.
    allows_extra_credit: ClassVar[bool]
    student_text: ClassVar[tuple[str, ...]]  # Columns that students fill and the import ignores.

    @staticmethod
    @abstractmethod
    def is_header(labels: list[str]) -> bool:
        """Return whether a row with these lower-case cells is this LMS's header."""

    @abstractmethod
    def students(self) -> Iterator[tuple[Person, Row]]:
        """Yield each real student with their row."""

    @abstractmethod
    def grade_column(self, titles: Sequence[str], wanted: str | None) -> int:
        """Return the index of the column to fill."""

    @abstractmethod
    def maximum(self, row: Row, column: int) -> Decimal:
        """Return the points that full marks are worth."""

    @abstractmethod
    def decimal_mark(self, column: int) -> str:
        """Return the mark that the file's own numbers use."""

    @abstractmethod
    def obstacles(self, column: int) -> Iterator[str]:
        """Yield what a spreadsheet did to the file that this LMS's import will trip over."""

    def is_locked(self, row: Row) -> bool:
        return False

    def cell(self, row: Row, label: str) -> str:
        """Return the row's text under a lower-case header, or "" if there is no such column."""
        return row[self.table.columns[label]] if label in self.table.columns else ""

    def read_id(self, row: Row, text: str) -> str:
        digits = re.fullmatch(r"([0-9]+)(?:\.0{1,2})?", text)
        if not digits:
            raise self.table.error(row, f"'{text}' is not a student's id, which has only digits")
        return digits[1]

    def read_maximum(self, row: Row, column: int, label: str) -> Decimal:
        text = row[column]
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
            cause = f"{label} is '{text}', where the mark may stand for decimals or for thousands"
            raise self.table.error(row, cause)
        points = read_number(text)
        if points is None or not 0 < points < 10**9:
            raise self.table.error(
                row, f"{label} is '{text}', but scaling the scores needs a number above 0"
            )
        return points


def read_number(text: str) -> Decimal | None:
    """Return the value of a cell such as 7, 7.50, 7,50 or 1,000.00; None if it is no number."""
    number = _NUMBER.fullmatch(text)
    if not number:
        return None
    whole = number["whole"].replace(number["group"] or " ", "")
    return Decimal(f"{whole}.{number['decimals'] or 0}")


def first_decimal_mark(cells: Iterator[str]) -> str | None:
    numbers = map(_NUMBER.fullmatch, cells)
    return next((number["mark"] for number in numbers if number and number["mark"]), None)
