"""Moodle's grading worksheet: one assignment, with the maximum and a lock in each row."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from mlcourse.errors import UsageError
from mlcourse.lms.gradefile import GradeFile, Person, first_decimal_mark
from mlcourse.lms.table import Row, fold


class Worksheet(GradeFile):
    lms = "moodle"
    where = "the assignment's submissions > Download grading worksheet"
    allows_extra_credit = False  # The import skips a grade above the maximum without a word.
    student_text = ("full name", "id number", "email address", "online text")

    @staticmethod
    def is_header(labels: list[str]) -> bool:
        return "identifier" in labels and "grade" in labels

    def students(self) -> Iterator[tuple[Person, Row]]:
        self.table.require_one("Identifier")
        for row in self.table.rows:
            identifier = fold(self.cell(row, "identifier"))
            if identifier.startswith("participant") or identifier.isdigit():
                participant = self.read_id(row, identifier.removeprefix("participant").strip())
                submitted = self.cell(row, "last modified (submission)")
                submitted = "" if submitted == "-" else submitted
                yield Person(participant, self.cell(row, "full name"), submitted), row

    def grade_column(self, titles: Sequence[str], wanted: str | None) -> int:
        path, columns = self.table.path, self.table.columns
        if wanted is not None and fold(wanted) != "grade":
            raise UsageError(f"Moodle reads grades only from 'Grade'. Drop --column '{wanted}'.")
        if "scale" in columns:
            raise UsageError(
                f"{path} is for an assignment graded on a scale, which takes no points. Set its "
                "grade type to Point in Moodle, then download the worksheet again."
            )
        for label in ("Grade", "Maximum Grade", "Last modified (grade)"):
            self.table.require_one(label)
        return columns["grade"]

    def maximum(self, row: Row, column: int) -> Decimal:
        return self.read_maximum(row, self.table.columns["maximum grade"], "Maximum Grade")

    def decimal_mark(self, column: int) -> str:
        labels = ("maximum grade", "grade")
        cells = (self.cell(row, label) for label in labels for row in self.table.rows)
        return first_decimal_mark(cells) or "."  # The headers are English, so Moodle is too.

    def obstacles(self, column: int) -> Iterator[str]:
        if self.decimal_mark(column) == ",":
            yield (
                "The file has decimal commas, and Moodle in English may read 7,50 as 7: "
                "check the import's preview, or fill a worksheet that was not saved again."
            )

    def is_locked(self, row: Row) -> bool:
        return fold(self.cell(row, "grade can be changed")) not in ("", "yes", "y", "true", "1")
