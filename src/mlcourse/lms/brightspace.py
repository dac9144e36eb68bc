"""Brightspace: a zip with every attempt, and a grade file that shares only names with it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from mlcourse.lms.columns import column_with_points_in_header
from mlcourse.lms.interface import Column, Entry, Lms, Person
from mlcourse.lms.sheet import Row, Sheet

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
FILE = re.compile(
    rf"""
    (?P<user>\d+) - \d+ \ -\ (?P<name>[^/]+?) \ -\ ?
    (?P<month>{"|".join(MONTHS)})[a-z]*\.? \ (?P<day>\d\d?), \ (?P<year>\d{{4}})
    \ (?P<hour>\d\d?) (?P<minute>\d\d) \s (?P<half>AM|PM) (?:\ -\ |/) (?P<file>.+)
    """,
    re.VERBOSE | re.DOTALL,
)
GRADE_COLUMN = re.compile(r"(.*?)\s+Points Grade\s*<Numeric MaxPoints:([\d.,]+)", re.IGNORECASE)
IDS = ("OrgDefinedId", "Username")
END = "End-of-Line Indicator"


class Brightspace(Lms):
    name = "brightspace"
    where = "Grades > Enter Grades > Export, with names and points"
    headers = END
    steps = (
        "In Grades > Enter Grades, choose Import, upload grades.csv, and check the preview.",
        "In the assignment's submissions, choose Add Feedback Files, and upload feedback.zip.",
    )
    lists_download_ids = False

    def read_download(
        self, sizes: Mapping[PurePosixPath, int], known: Collection[str]
    ) -> dict[PurePosixPath, Entry]:
        return {path: _entry(match) for path in sizes if (match := FILE.fullmatch(str(path)))}

    def feedback_name(self, path: PurePosixPath, owner: str) -> str | None:
        match = FILE.fullmatch(str(path))
        return str(path)[: match.start("file")] + "feedback.html" if match else None

    def is_header(self, labels: list[str]) -> bool:
        return END.lower() in labels

    def people(self, sheet: Sheet) -> Iterator[tuple[Person, Row]]:
        for row in sheet.rows:
            number, username = (text.lstrip("#") for text in sheet.cells(row, *IDS).values())
            if (number or username) and sheet.cell(row, END):
                name = ", ".join(sheet.cells(row, "Last Name", "First Name").values()).strip(", ")
                aliases = {"OrgDefinedId": number, "Email": sheet.cell(row, "Email")}
                yield Person(username or number, name, aliases), row

    def grade_column(self, sheet: Sheet, titles: Sequence[str], wanted: str | None) -> Column:
        return column_with_points_in_header(sheet, GRADE_COLUMN, titles, wanted)

    def upload(
        self, sheet: Sheet, column: Column, grades: Sequence[tuple[Person, Row, str]]
    ) -> list[list[str]]:
        ids = [header for header in IDS if header.lower() in sheet.columns]
        rows = ([*sheet.cells(row, *ids).values(), grade, "#"] for _, row, grade in grades)
        return [[*ids, column.header, END], *rows]


def _entry(match: re.Match[str]) -> Entry:
    hour = int(match["hour"]) % 12 + (12 if match["half"] == "PM" else 0)
    month, day = MONTHS.index(match["month"]) + 1, int(match["day"])
    time = f"{match['year']}-{month:02}-{day:02} {hour:02}:{match['minute']}"
    return Entry(match["user"], match["name"], match["file"], int(re.sub(r"\D", "", time)), time)
