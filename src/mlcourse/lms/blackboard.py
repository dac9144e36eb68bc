"""Blackboard: a flat zip with every attempt, and a Grade Center file that goes by username."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from mlcourse.lms.columns import column_with_points_in_header
from mlcourse.lms.interface import Column, Entry, Lms, Person
from mlcourse.lms.sheet import Row, Sheet

FILE = re.compile(
    r"(?P<head>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL
)
# Totals say "up to 100", and a column shown as a letter or a percentage takes no points.
GRADE_COLUMN = re.compile(r"(.*?)\s*\[Total Pts: ([\d.,]+)(?: Score)?\]\s*\|\d+", re.IGNORECASE)
IDENTITY = ("Last Name", "First Name", "Username")


class Blackboard(Lms):
    name = "blackboard"
    where = "Grade Center > Work Offline > Download"
    headers = "Last Name and Username"
    steps = (
        "In the Grade Center, choose Work Offline > Upload, and upload grades.csv.",
        "Blackboard takes no zip of feedback: attach each page of feedback.zip yourself.",
    )
    ungraded_cells = ("needs grading", "needs marking", "in progress")

    def read_download(
        self, sizes: Mapping[PurePosixPath, int], known: Collection[str]
    ) -> dict[PurePosixPath, Entry]:
        matches = {path: match for path in sizes if (match := FILE.fullmatch(str(path)))}
        title = _title({match["head"] for match in matches.values()}, known)
        return {
            path: Entry(
                owner=match["head"].removeprefix(title),
                name="",
                filename=match["file"] or f"receipt-{match['time']}.txt",
                attempt=int(match["time"].replace("-", "")),
                time="{}-{}-{} {}:{}:{}".format(*match["time"].split("-")),
            )
            for path, match in matches.items()
        }

    def feedback_name(self, path: PurePosixPath, owner: str) -> str | None:
        return f"{owner}_feedback.html"

    def is_header(self, labels: list[str]) -> bool:
        return {"last name", "username"} <= set(labels) and "end-of-line indicator" not in labels

    def people(self, sheet: Sheet) -> Iterator[tuple[Person, Row]]:
        sheet.require_one("Username")
        for row in sheet.rows:
            last, first, username = sheet.cells(row, *IDENTITY).values()
            if username and not username.endswith("_previewuser"):
                aliases = sheet.cells(row, "Student ID")
                yield Person(username, f"{last}, {first}".strip(", "), aliases), row

    def grade_column(self, sheet: Sheet, titles: Sequence[str], wanted: str | None) -> Column:
        return column_with_points_in_header(sheet, GRADE_COLUMN, titles, wanted)

    def upload(
        self, sheet: Sheet, column: Column, grades: Sequence[tuple[Person, Row, str]]
    ) -> list[list[str]]:
        rows = ([*sheet.cells(row, *IDENTITY).values(), grade] for _, row, grade in grades)
        return [[*IDENTITY, column.header], *rows]


def _title(heads: set[str], known: Collection[str]) -> str:
    """Return the start that all `<title>_<username>` share, though either part may hold `_`.

    That is the start that leaves the most known usernames, or else the longest.
    """
    first = min(heads, default="")
    starts = (first[: end + 1] for end, letter in enumerate(first) if letter == "_")
    titles = [start for start in starts if all(head.startswith(start) for head in heads)]
    return max(
        reversed(titles),
        key=lambda title: sum(head.removeprefix(title) in known for head in heads),
        default="",
    )
