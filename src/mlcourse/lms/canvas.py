"""Canvas: a flat zip, and a gradebook with a column for each assignment."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from mlcourse.errors import UsageError
from mlcourse.lms.columns import choose_column
from mlcourse.lms.interface import Column, Entry, Lms, Person
from mlcourse.lms.sheet import Row, Sheet, fold, read_number

# Canvas itself takes the first all-digit fields for the ids, so the name never runs past them.
# Ids have no leading zero and are not a date, which sets most hand-made file names apart.
FILE = re.compile(
    r"""
    (?: (?P<late_anonymous>LATE_)? (?P<anonymous>anon_[0-9A-Za-z]+)
      | (?P<name>(?:(?!_\d+_\d+_).)*?) _ (?P<late>LATE_)?
        (?!20\d\d_1?\d_\d\d?[_.]) (?P<user>[1-9][0-9]*) )
    _ (?: (?P<attachment>[1-9][0-9]*) _ (?P<file>.+) | (?P<page>(?:link|text)\.html) )
    """,
    re.VERBOSE | re.DOTALL,
)
REPEAT = re.compile(r"-(\d|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
ASSIGNMENT_ID = re.compile(r"\s*\(\d+\)$")
TOTAL = re.compile(r"(current|final|override) (score|points|grade)")
TEST_STUDENT = ("student, test", "test student")
IDENTITY = ("ID", "SIS User ID", "SIS Login ID", "Section")  # In the order that its import needs.


class Canvas(Lms):
    name = "canvas"
    where = "Grades > Export"
    headers = "Student and ID"
    steps = (
        "In Grades, choose Import, upload grades.csv, and check the preview.",
        "On the assignment's page, choose Re-Upload Submissions, and upload feedback.zip.",
    )
    marks_late_work = True
    feedback_is_a_notebook = True  # Students get it under the name of their own file.

    def read_download(
        self, sizes: Mapping[PurePosixPath, int], known: Collection[str]
    ) -> dict[PurePosixPath, Entry]:
        uploads: dict[object, dict[PurePosixPath, Entry]] = defaultdict(dict)
        for path in sizes:
            if len(path.parts) == 1 and (match := FILE.fullmatch(path.name)):
                uploads[match["attachment"] or path][path] = _entry(match)
        entries: dict[PurePosixPath, Entry] = {}
        for copies in uploads.values():
            # Only the members of a group share an attachment. `hw_2_1_ann` and `hw_2_1_bob` do not.
            if len({(entry.filename, sizes[path]) for path, entry in copies.items()}) == 1:
                entries |= _as_group(copies) if len(copies) > 1 else copies
        return entries

    def original_filename(self, filename: str) -> str:
        return REPEAT.sub("", filename)

    def feedback_name(self, path: PurePosixPath, owner: str) -> str | None:
        match = FILE.fullmatch(path.name)
        if not match or match["page"]:
            return None
        # Canvas skips a file whose last field starts with "link".
        file = PurePosixPath(match["file"].replace("\\", "/")).stem + "_feedback.ipynb"
        if match["anonymous"]:
            return path.name[: match.start("file")] + file
        # It would take an all-digit field of the name for another student's id.
        fields = (f"n{field}" if field.isdigit() else field for field in match["name"].split("_"))
        return "_".join(fields) + path.name[match.end("name") : match.start("file")] + file

    def is_header(self, labels: list[str]) -> bool:
        return "id" in labels and ("student" in labels or "lastname" in labels)

    def people(self, sheet: Sheet) -> Iterator[tuple[Person, Row]]:
        sheet.require_one("ID")
        for row in sheet.rows:
            parts = sheet.cells(row, "Student", "LastName", "FirstName").values()
            # Canvas wraps a name that starts with = as ="name".
            name = ", ".join(re.sub(r'^="(.*)"$', r"\1", part) for part in parts if part)
            is_test = fold(name) in TEST_STUDENT and not sheet.cell(row, "SIS User ID")
            if sheet.cell(row, "ID") and not is_test:
                person = Person(
                    id=sheet.numeric_id(row, sheet.cell(row, "ID")),
                    name=name,
                    aliases=sheet.cells(row, "SIS Login ID", "SIS User ID"),
                    section=sheet.cell(row, "Section"),
                    group=sheet.cell(row, "Group"),
                )
                yield person, row

    def grade_column(self, sheet: Sheet, titles: Sequence[str], wanted: str | None) -> Column:
        points = next((row for row in sheet.rows if _is_points_row(sheet, row)), None)
        if points is None:
            raise UsageError(
                f"{sheet.path} has no 'Points Possible' row, so the scores cannot be scaled. "
                f"Download the file again ({self.where}) and keep that row."
            )
        names = {
            index: ASSIGNMENT_ID.sub("", header)
            for index, header in enumerate(sheet.header.cells)
            if (ASSIGNMENT_ID.search(header) or read_number(points.at(index)) is not None)
            and "read only" not in fold(points.at(index))
            and not TOTAL.search(fold(header))
        }
        index = choose_column(sheet, names, titles, wanted)
        header = sheet.header.at(index)
        label = f"Points Possible for '{header}'"
        return Column(index, header, sheet.maximum(points, points.at(index), label))

    def upload(
        self, sheet: Sheet, column: Column, grades: Sequence[tuple[Person, Row, str]]
    ) -> list[list[str]]:
        return [
            ["Student", *IDENTITY, column.header],
            ["    Points Possible", *("" for _ in IDENTITY), f"{column.maximum:.2f}"],
            *(
                [person.name, person.id, *sheet.cells(row, *IDENTITY[1:]).values(), grade]
                for person, row, grade in grades
            ),
        ]


def _entry(match: re.Match[str]) -> Entry:
    return Entry(
        owner=match["anonymous"] or match["user"],
        name=match["name"] or "",
        filename=match["file"] or match["page"],
        attempt=int(match["attachment"] or 0),
        late=bool(match["late"] or match["late_anonymous"]),
    )


def _as_group(copies: dict[PurePosixPath, Entry]) -> dict[PurePosixPath, Entry]:
    """Give every member's copy of a file to the member with the lowest id."""
    first = min(copies.values(), key=lambda entry: (len(entry.owner), entry.owner))
    members = {entry.owner: str(path) for path, entry in copies.items()}
    late = any(entry.late for entry in copies.values())
    return dict.fromkeys(copies, replace(first, members=members, late=late))


def _is_points_row(sheet: Sheet, row: Row) -> bool:
    return not sheet.cell(row, "ID") and "points possible" in row.labels()
