"""A grade file as a sheet, however a spreadsheet has saved it."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from pathlib import Path

from mlcourse.errors import UsageError

MAX_MEGABYTES = 10
HEADER_WITHIN = 50  # Rows.
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods and .numbers; the older .xls.
# Whatever marks the thousands cannot also be the decimal mark.
NUMBER = re.compile(
    r"(?P<whole>-?(?:\d*|\d{1,3}(?P<group>[ ,.'\xa0\u202f])\d{3}(?:(?P=group)\d{3})*))"
    r"(?:(?!(?P=group))[.,](?P<decimals>\d+))?(?<=\d)",
    re.ASCII,
)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def at(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def labels(self) -> list[str]:
        return [fold(cell) for cell in self.cells]


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Row
    rows: list[Row]

    @cached_property
    def columns(self) -> dict[str, int]:
        """The index of the first column under each lower-case header."""
        labels = self.header.labels()
        return {label: labels.index(label) for label in labels}

    def cell(self, row: Row, header: str) -> str:
        """Return the row's text under a header, or "" if there is no such column."""
        index = self.columns.get(header.casefold())
        return "" if index is None else row.at(index)

    def cells(self, row: Row, *headers: str) -> dict[str, str]:
        return {header: self.cell(row, header) for header in headers}

    def require_one(self, header: str) -> None:
        count = self.header.labels().count(fold(header))
        if count != 1:
            raise self.error(self.header, f"there must be one '{header}' column, not {count}")

    def numeric_id(self, row: Row, text: str) -> str:
        if digits := re.fullmatch(r"([0-9]+)(?:\.0{1,2})?", text):
            return digits[1]
        raise self.error(row, f"'{text}' is not a student's id, which has only digits")

    def maximum(self, row: Row, text: str, label: str) -> Decimal:
        """Return the points that full marks are worth."""
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
            cause = f"{label} is '{text}', where the mark may stand for decimals or for thousands"
            raise self.error(row, cause)
        points = read_number(text)
        if points is None or not 0 < points < 10**9:
            cause = f"{label} is '{text}', but scaling the scores needs a number above 0"
            raise self.error(row, cause)
        return points

    def error(self, row: Row, cause: str) -> UsageError:
        return UsageError(
            f"{self.path}, line {row.line}: {cause}. Correct that, or download the file again."
        )


def fold(text: str) -> str:
    """Return `text` with case and spacing evened out, for comparing."""
    return " ".join(text.casefold().split())


def read_number(text: str) -> Decimal | None:
    """Return the value of a cell such as 7, 7.50, 7,50 or 1,000.00; None if it is no number."""
    number = NUMBER.fullmatch(text)
    if not number:
        return None
    whole = number["whole"].replace(number["group"] or " ", "")
    return Decimal(f"{whole}.{number['decimals'] or 0}")


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    """Return the table under the first row whose labels satisfy `is_header`, or None."""
    text = _read_text(path)
    csv.field_size_limit(MAX_MEGABYTES * 10**6)
    for delimiter in ",;\t":
        top = islice(_rows(path, text, delimiter, strict=False), HEADER_WITHIN)
        if header := next((row for row in top if is_header(row.labels())), None):
            below = [r for r in _rows(path, text, delimiter, strict=True) if r.line > header.line]
            sheet = Sheet(path, header, [row for row in below if any(row.cells)])
            _check_alignment(sheet)
            return sheet
    return None


def _read_text(path: Path) -> str:
    from bs4 import UnicodeDammit  # Too slow to import for `--help`, which lists the LMSs.

    limit = MAX_MEGABYTES * 10**6
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. Pass the CSV file of grades from your LMS."
        ) from None
    if not data.strip():
        raise UsageError(f"{path} is empty. Download the grades again.")
    if data.startswith(WORKBOOK_STARTS):
        raise UsageError(
            f"{path} is a workbook or a zip, not a CSV file. "
            "Download the grades again, or save them from your spreadsheet as CSV."
        )
    if len(data) > limit:
        raise UsageError(
            f"{path} is larger than {MAX_MEGABYTES} MB, the limit for a grade file. "
            "Check that it is the CSV file of grades; if so, download one section at a time."
        )
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _rows(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for cells in reader:
            yield Row(start, [cell.strip() for cell in cells])
            start = reader.line_num + 1
    except csv.Error:
        raise UsageError(
            f"{path}, line {start}: a quotation mark is not closed where its cell ends. "
            "Correct that, or download the file again."
        ) from None


def _check_alignment(sheet: Sheet) -> None:
    """Refuse rows whose cells have slid into other columns."""
    width = len(sheet.header.cells)
    for row in sheet.rows:
        if any(row.cells[width:]):
            raise sheet.error(row, f"there are {len(row.cells)} cells under {width} headers")
