"""Moodle: a folder for each participant or group, and a worksheet for one assignment."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from mlcourse.errors import UsageError
from mlcourse.lms.interface import Column, Entry, Lms, Person
from mlcourse.lms.sheet import Row, Sheet, fold

# Those who are in no group share one submission, whose folder has no id.
DEFAULT_GROUP = "Default group"
FILE = re.compile(
    rf"""
    (?:.*?/)?? (?: (?P<name>[^/]*?) _ (?P<id>[0-9]+) | {re.escape(DEFAULT_GROUP)} )
    (?P<plugin>_assignsubmission_[a-z0-9]+ (?:_?/|_)) (?P<file>.+)
    """,
    re.VERBOSE | re.DOTALL,
)
EXTENSION = re.compile(r"extension granted until:\s*(.+?)(?: - |$)", re.IGNORECASE)
MODIFIED = "Last modified (grade)"


class Moodle(Lms):
    name = "moodle"
    where = "the assignment's submissions > Download grading worksheet"
    headers = "Identifier and Grade"
    steps = (
        "First choose Upload grading worksheet, and upload grades.csv. If the preview lacks "
        "grades, tick 'Allow updating records that have been modified more recently'.",
        "Then choose Upload multiple feedback files in a zip, and upload feedback.zip. "
        "In the other order, Moodle skips the grades without a word.",
    )
    allows_extra_credit = False  # Its import skips a grade above the maximum without a word.

    def read_download(
        self, sizes: Mapping[PurePosixPath, int], known: Collection[str]
    ) -> dict[PurePosixPath, Entry]:
        return {path: _entry(match) for path in sizes if (match := FILE.fullmatch(str(path)))}

    def could_be(self, name: str, person: Person) -> bool:
        """A group's id can equal somebody's participant id, so the names must agree as well."""
        # A spreadsheet writes ? for a letter that Windows-1252 lacks.
        unknown = not name or not person.name or ("?" in person.name and not person.group)
        return unknown or not _words(name).isdisjoint(_words(person.name))

    def feedback_name(self, path: PurePosixPath, owner: str) -> str | None:
        match = FILE.fullmatch(str(path))
        if not match or not match["id"]:
            return None
        # Moodle looks for the id in the second field, and skips a file that starts with . or ~.
        name = match["name"].replace("_", " ")
        stem = PurePosixPath(match["file"].replace("\\", "/")).stem.lstrip(".~")
        return f"{name}_{match['id']}{match['plugin']}{stem}_feedback.html"

    def is_header(self, labels: list[str]) -> bool:
        return "identifier" in labels and "grade" in labels

    def people(self, sheet: Sheet) -> Iterator[tuple[Person, Row]]:
        sheet.require_one("Identifier")
        for row in sheet.rows:
            identifier = fold(sheet.cell(row, "Identifier"))
            if identifier.startswith("participant") or identifier.isdigit():
                status = sheet.cell(row, "Status")
                due = [sheet.cell(row, "Due date"), *EXTENSION.findall(status)]
                person = Person(
                    id=sheet.numeric_id(row, identifier.removeprefix("participant").strip()),
                    name=sheet.cell(row, "Full name"),
                    aliases=sheet.cells(row, "Username", "Email address", "ID number"),
                    group=sheet.cell(row, "Group"),
                    submitted=sheet.cell(row, "Last modified (submission)").strip("-"),
                    draft=fold(status).startswith("draft"),
                    due=tuple(time for time in due if time.strip("-")),
                )
                yield person, row

    def grade_column(self, sheet: Sheet, titles: Sequence[str], wanted: str | None) -> Column:
        if wanted is not None and fold(wanted) != "grade":
            raise UsageError(f"Moodle reads grades only from 'Grade'. Drop --column '{wanted}'.")
        if "scale" in sheet.columns:
            raise UsageError(
                f"{sheet.path} is for an assignment graded on a scale, which takes no points. Set "
                "its grade type to Point in Moodle, then download the worksheet again."
            )
        for header in ("Grade", "Maximum Grade", MODIFIED):
            sheet.require_one(header)
        _, row = next(self.people(sheet))
        maximum = sheet.maximum(row, sheet.cell(row, "Maximum Grade"), "Maximum Grade")
        return Column(sheet.columns["grade"], "Grade", maximum)

    def is_locked(self, sheet: Sheet, row: Row) -> bool:
        return fold(sheet.cell(row, "Grade can be changed")) not in ("", "yes", "y", "true", "1")

    def upload(
        self, sheet: Sheet, column: Column, grades: Sequence[tuple[Person, Row, str]]
    ) -> list[list[str]]:
        return [
            ["Identifier", "Full name", "Grade", MODIFIED],
            *(
                [f"Participant {person.id}", person.name, grade, sheet.cell(row, MODIFIED)]
                for person, row, grade in grades
            ),
        ]


def _entry(match: re.Match[str]) -> Entry:
    if not match["id"]:
        return Entry("default-group", DEFAULT_GROUP, match["file"])
    blind = match["name"] == "Participant"
    return Entry(match["id"], "" if blind else match["name"], match["file"])


def _words(name: str) -> set[str]:
    """Return a name's words, without the signs that Moodle drops from a folder's name."""
    plain = unicodedata.normalize("NFC", name).casefold().replace("_", " ")
    return set(re.sub(r"[^\w\s]", "", plain).split())
