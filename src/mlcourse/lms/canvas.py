"""Canvas's gradebook: one column for each assignment, under a row of Points Possible."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from mlcourse.errors import UsageError
from mlcourse.lms.gradefile import GradeFile, Person, first_decimal_mark, read_number
from mlcourse.lms.table import Row, fold

_ASSIGNMENT_ID = re.compile(r"\s*\(\d+\)$")
_TOTAL = re.compile(r"(current|final|override) (score|points|grade)")
_TEST_STUDENT = ("student, test", "test student")


class Gradebook(GradeFile):
    lms = "canvas"
    where = "Grades > Export"
    allows_extra_credit = True
    student_text = ("student", "lastname", "firstname")

    @staticmethod
    def is_header(labels: list[str]) -> bool:
        return "id" in labels and ("student" in labels or "lastname" in labels)

    def students(self) -> Iterator[tuple[Person, Row]]:
        self.table.require_one("ID")
        for row in self.table.rows:
            name = self._name(row)
            is_test = fold(name) in _TEST_STUDENT and not self.cell(row, "sis user id")
            if self.cell(row, "id") and not is_test:
                yield Person(self.read_id(row, self.cell(row, "id")), name, ""), row

    def grade_column(self, titles: Sequence[str], wanted: str | None) -> int:
        headers = self._assignments()
        bare = {index: _ASSIGNMENT_ID.sub("", header) for index, header in headers.items()}
        if wanted is None:
            fits = [index for index in bare if _names_assignment(bare[index], titles)]
        else:
            fits = [i for i in headers if fold(wanted) in (fold(headers[i]), fold(bare[i]))]
        if len(fits) == 1:
            return fits[0]
        if not headers:
            raise UsageError(
                f"{self.table.path} has no assignment columns. "
                f"Publish the assignment in Canvas, then download the file again ({self.where})."
            )
        sought = " or ".join(f"'{title}'" for title in (titles if wanted is None else [wanted]))
        raise UsageError(
            f"{'Several columns' if fits else 'No assignment column'} of {self.table.path} "
            f"{'fit' if fits else 'fits'} {sought}. Name one of these with --column:"
            + "".join(f"\n  {headers[index]}" for index in fits or headers)
        )

    def maximum(self, row: Row, column: int) -> Decimal:
        label = f"Points Possible for '{self.table.header[column]}'"
        return self.read_maximum(self._points, column, label)

    def decimal_mark(self, column: int) -> str:
        scores = [column, *self._assignments()]
        cells = (row[index] for index in scores for row in self.table.rows)
        return first_decimal_mark(cells) or ("," if self.table.delimiter == ";" else ".")

    def obstacles(self, column: int) -> Iterator[str]:
        if self.table.delimiter == "\t":
            yield "Canvas does not import tabs between cells: save the file with commas first."

    @cached_property
    def _points(self) -> Row:
        for row in self.table.rows:
            if not self.cell(row, "id") and "points possible" in row.labels():
                return row
        raise UsageError(
            f"{self.table.path} has no 'Points Possible' row, so the scores cannot be scaled. "
            f"Download the file again ({self.where}) and keep that row."
        )

    def _assignments(self) -> dict[int, str]:
        """Return the headers, by index, of the columns that take a grade."""
        return {
            index: header
            for index, header in enumerate(self.table.header)
            if (_ASSIGNMENT_ID.search(header) or read_number(self._points[index]) is not None)
            and "read only" not in fold(self._points[index])
            and not _TOTAL.search(fold(header))
        }

    def _name(self, row: Row) -> str:
        parts = (self.cell(row, label) for label in self.student_text)
        # Canvas wraps a name that starts with = as ="name".
        return ", ".join(re.sub(r'^="(.*)"$', r"\1", part) for part in parts if part)


def _names_assignment(header: str, titles: Sequence[str]) -> bool:
    """Return whether a header has the kind and number of a title, as "HW 2" has of "hw02".

    More may follow if it is a subtitle or comes from a title, but "HW 2b" and "HW 2 quiz" differ.
    """
    label, rest = _split_title(header)
    known = [_split_title(title) for title in titles]
    if not label or label not in [their_label for their_label, _ in known]:
        return False
    their_words = [_words(their_rest) for _, their_rest in known]
    words = _words(rest)
    is_subtitle = re.match(r"\s*(:|[-\u2013\u2014]\s)\s*[^\W\d]", rest) is not None
    return is_subtitle or not words or any(words == theirs[: len(words)] for theirs in their_words)


def _split_title(title: str) -> tuple[str, str]:
    """Return a title's label up to its first number, such as "hw2", and the text after that."""
    head, *tail = re.split(r"0*([0-9]+)", fold(title), maxsplit=1)
    number, rest = tail or ("", "")
    return "".join(_words(head)).replace("homework", "hw") + number, rest


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)
