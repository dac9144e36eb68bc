"""A CSV file in which single cells can be changed while every other byte stays as it was.

The `csv` module forgets how a cell was quoted and how its line ended, so cells are kept raw here.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from mlcourse.errors import UsageError

MAX_MEGABYTES = 10
SAVE_AS = "Download it again, or save it from your spreadsheet as 'CSV UTF-8'."
_BOM = "\ufeff"
_HEADER_WITHIN = 50  # rows
_QUOTED = r' *+"((?:[^"]++|"")*+)" *+'


@dataclass
class Row:
    """One record. Indexing gives a cell's text without quotes or padding, or "" past the end."""

    line: int
    raw: list[str]
    ending: str

    def __getitem__(self, index: int) -> str:
        raw = self.raw[index] if index < len(self.raw) else ""
        quoted = re.fullmatch(_QUOTED, raw)
        return (quoted[1].replace('""', '"') if quoted else raw).strip()

    def __iter__(self) -> Iterator[str]:
        return (self[index] for index in range(len(self.raw)))

    def labels(self) -> list[str]:
        return [fold(cell) for cell in self]


@dataclass
class Table:
    path: Path
    bom: str
    delimiter: str
    above: list[Row]
    header: Row
    rows: list[Row]

    @cached_property
    def columns(self) -> dict[str, int]:
        """The index of the first column under each lower-case header."""
        labels = self.header.labels()
        return {label: labels.index(label) for label in labels}

    def require_one(self, label: str) -> None:
        count = self.header.labels().count(fold(label))
        if count != 1:
            raise self.error(self.header, f"there must be one '{label}' column, not {count}")

    def write(self, row: Row, index: int, text: str) -> None:
        row.raw += [""] * (index + 1 - len(row.raw))
        if row.raw[index].startswith('"') or any(c in text for c in f'{self.delimiter}"\r\n'):
            text = '"' + text.replace('"', '""') + '"'
        row.raw[index] = text

    def to_bytes(self) -> bytes:
        rows = [*self.above, self.header, *self.rows]
        return (self.bom + "".join(self.delimiter.join(r.raw) + r.ending for r in rows)).encode()

    def error(self, row: Row, cause: str) -> UsageError:
        return UsageError(
            f"{self.path}, line {row.line}: {cause}. Correct that, or download the file again."
        )


def fold(text: str) -> str:
    """Return `text` with case and spacing evened out, for comparing."""
    return " ".join(text.casefold().split())


def read_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """Return the table under the first row whose labels satisfy `is_header`, or None."""
    whole = _read_text(path)
    text = whole.removeprefix(_BOM)
    bom = _BOM if text != whole else ""
    for delimiter in ",;\t":
        rows = _split(text, delimiter)
        above: list[Row] = []
        for row in islice(rows, _HEADER_WITHIN):
            if is_header(row.labels()):
                table = Table(path, bom, delimiter, above, row, list(rows))
                _check_alignment(table)
                return table
            above.append(row)
    return None


def _read_text(path: Path) -> str:
    limit = MAX_MEGABYTES * 10**6
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. "
            "Pass the CSV file of grades that you downloaded from Canvas or Moodle."
        ) from None
    if len(data) > limit:
        raise UsageError(
            f"{path} is larger than {MAX_MEGABYTES} MB, the limit for a grade file. "
            "Check that it is the CSV file of grades; if so, download one section at a time."
        )
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. {SAVE_AS}") from None


def _split(text: str, delimiter: str) -> Iterator[Row]:
    cell = re.compile(
        rf"(?P<raw>{_QUOTED}|[^{delimiter}\r\n]*+)(?P<after>{delimiter}|\r\n|\r|\n|\Z)"
    )
    line, raw = 1, []
    for match in cell.finditer(text):
        raw.append(match["raw"])
        if match["after"] != delimiter:
            yield Row(line, raw, match["after"])
            if not match["after"]:
                return
            line, raw = line + 1 + "".join(raw).count("\n"), []


def _check_alignment(table: Table) -> None:
    """Refuse rows whose cells may have slid into other columns."""
    width = len(table.header.raw)
    for row in table.rows:
        if any(raw.startswith('"') and not re.fullmatch(_QUOTED, raw) for raw in row.raw):
            raise table.error(row, "a quotation mark is not closed where its cell ends")
        if any(row[index] for index in range(width, len(row.raw))):
            raise table.error(row, f"there are {len(row.raw)} cells under {width} headers")
