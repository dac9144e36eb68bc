"""Reading and filling the LMS's own grade file. All names are invented."""

import csv
import io
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcourse.errors import UsageError
from mlcourse.lms.gradefile import read_grade_file, transfers, upload_rows
from mlcourse.reporting.sentences import about_transfer
from mlcourse.submissions.roster import match_ids

TITLES = ("hw02", "Homework 02: Probability and sampling")
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 12 (900),Homework 2 (1234),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Doe, Jane",48211,000417,jdoe,A,9.50,,95.00
"Ørn, Åsa",48212,000418,aorn,A,,12.00,60.00
"Roe, Max",48213,000419,mroe,B,7.00,EX,70.00
"Student, Test",48299,,5f1c,A,,,
"""
MOODLE = """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 731","Jane Doe",Submitted,,50.00,Yes,"Friday, 5 February 2027, 11:59 PM",-,"- a
- b"
"Participant 732","Åsa Ørn",Submitted,10.00,50.00,No,"Friday, 5 February 2027, 9:00 AM",-,
"Participant 733","Max Roe","No submission",,50.00,Yes,-,-,
"""


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "grades.csv"


def fill(path, text, fractions, column=None):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    file = read_grade_file(path)
    target = file.lms.grade_column(file.sheet, TITLES, column)
    ids = match_ids(fractions, file.people)
    moved = transfers(file, target, {ids[student]: fractions[student] for student in ids})
    notes = [note for transfer in moved for note in about_transfer(transfer)]
    return SimpleNamespace(rows=upload_rows(file, target, moved), column=target.header, notes=notes)


def read_roster(path):
    return [(p.id, p.name, p.submitted) for p in read_grade_file(path).people.values()]


def rewrite(text: str, delimiter: str, change: Callable[[str], str] = str) -> str:
    out = io.StringIO()
    rows = csv.reader(io.StringIO(text))
    csv.writer(out, delimiter=delimiter).writerows([change(cell) for cell in row] for row in rows)
    return out.getvalue()


def test_canvas_roster_has_only_real_students(path: Path) -> None:
    path.write_bytes(CANVAS.encode())

    assert read_roster(path) == [
        ("48211", "Doe, Jane", ""),
        ("48212", "Ørn, Åsa", ""),
        ("48213", "Roe, Max", ""),
    ]


def test_canvas_roster_joins_split_names(path: Path) -> None:
    path.write_text("LastName,FirstName,ID,Section\nDoe,Jane,7,A\nStudent,Test,8,A\n")

    assert read_roster(path) == [("7", "Doe, Jane", "")]


def test_moodle_roster_has_submission_times(path: Path) -> None:
    path.write_bytes(MOODLE.encode())

    jane, _, absent = read_roster(path)

    assert jane == ("731", "Jane Doe", "Friday, 5 February 2027, 11:59 PM")
    assert absent == ("733", "Max Roe", "")


@pytest.mark.parametrize(
    "resave",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: rewrite(text, ";", lambda cell: cell.replace(".", ",")),
        lambda text: rewrite(text, ",", lambda cell: cell.replace(".", ",")),
        lambda text: rewrite(text, ";"),
        lambda text: rewrite(text, "\t"),
        lambda text: "Grades, spring\n\n" + text.replace("\n", "\n,,,\n\n"),
        lambda text: text.replace("Student,ID,", " STUDENT , id ,").replace(",48211,", ", 48211 ,"),
        lambda text: text.encode("cp1252"),
        lambda text: rewrite(text, "\t").encode("utf-16"),
        lambda text: "sep=;\n" + rewrite(text, ";"),
    ],
)
def test_the_upload_is_the_same_however_the_file_was_saved(path, resave):
    assert fill(path, resave(CANVAS), {"48212": 2 / 3}).rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 2 (1234)"],
        ["    Points Possible", "", "", "", "", "20.00"],
        ["Ørn, Åsa", "48212", "000418", "aorn", "A", "13.33"],
    ]


@pytest.mark.parametrize("cell", ["EX", "ex", " Excused ", "N/A", "B+"])
def test_a_cell_that_is_not_points_is_kept(path: Path, cell: str) -> None:
    text = CANVAS.replace("EX", cell)

    filled = fill(path, text, {"48213": 1.0})

    assert filled.rows[2:] == []
    assert [note.split(":")[0] for note in filled.notes] == ["Roe, Max (48213)"]


def test_each_grade_that_is_replaced_is_named(path):
    assert fill(path, CANVAS, {"48211": 1.0, "48212": 0.6}).notes == []
    assert fill(path, CANVAS, {"48212": 0.5}).notes == ["Ørn, Åsa (48212): 10.00 replaces 12.00."]


@pytest.mark.parametrize(
    ("maximum", "fraction", "points"),
    [
        ("20", 0, "0.00"),
        ("20", 1.1, "22.00"),
        ("1", 0.145, "0.15"),
        ('"1,000.00"', 1, "1000.00"),
    ],
)
def test_canvas_scales_to_points_possible(
    path: Path, maximum: str, fraction: float, points: str
) -> None:
    filled = fill(path, CANVAS.replace("20.00", maximum), {"48211": fraction})

    assert filled.rows[2][-1] == points


def test_moodle_skips_locked_grades_and_stays_within_the_maximum(path: Path) -> None:
    filled = fill(path, MOODLE, {"731": 1.1, "732": 1.0})

    assert filled.rows == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 731", "Jane Doe", "50.00", "-"],
    ]
    assert "55.00 lowered to 50.00" in filled.notes[0]
    assert "Åsa Ørn (732)" in filled.notes[1] and "locked" in filled.notes[1]


@pytest.mark.parametrize(
    "title", ["HW 02", "hw2", "HW #2", "Homework 2: Bayes", "Homework 2 Probability"]
)
def test_the_column_is_found_under_other_spellings(path: Path, title: str) -> None:
    assert fill(path, CANVAS.replace("Homework 2", title), {}).column == f"{title} (1234)"


@pytest.mark.parametrize(
    "title", ["hw20", "Lab 2", "HW 2b", "HW 2.1", "HW 2 - 1", "Homework 2 quiz", "Homework"]
)
def test_another_assignment_is_never_taken_for_ours(path: Path, title: str) -> None:
    with pytest.raises(UsageError, match=r"--column:\n  Homework 12 \(900\)\n"):
        fill(path, CANVAS.replace("Homework 2", title), {})


def test_two_fitting_columns_need_a_choice(path: Path) -> None:
    text = CANVAS.replace("Homework 12", "HW2: corrections")

    with pytest.raises(UsageError, match="Several columns"):
        fill(path, text, {})
    assert fill(path, text, {}, "homework 2").column == "Homework 2 (1234)"
    assert fill(path, text, {}, "hw2: Corrections (900)").column == "HW2: corrections (900)"


@pytest.mark.parametrize("column", ["Current Score", "ID", "Section"])
def test_only_assignments_can_be_chosen(path: Path, column: str) -> None:
    with pytest.raises(UsageError, match="No assignment column"):
        fill(path, CANVAS, {}, column)


def test_leading_zeros_never_merge_two_students() -> None:
    assert match_ids(["007", "8"], ["7", "08"]) == {"007": "7", "8": "08"}
    assert match_ids(["007", "7"], ["7"]) == {"7": "7"}
    assert match_ids(["7"], ["07", "007"]) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (CANVAS.replace(",ID,", ",Nr,"), "Canvas .* has Student and ID"),
        (CANVAS.replace("48212", "48211"), "line 5: the id 48211 is also on line 4"),
        (MOODLE.replace("732", "731"), "line 4: the id 731 is also on line 2"),
        (CANVAS.replace("48212", "4.82E+04"), "not a student's id"),
        (CANVAS.replace('"Doe, Jane"', "Doe, Jane"), "9 cells under 8 headers"),
        (CANVAS.replace('Jane"', "Jane"), "quotation mark"),
        (CANVAS.replace("20.00", "0.00"), "a number above 0"),
        (CANVAS.replace("20.00", "1.000"), "decimals or for thousands"),
        (CANVAS.replace("Points Possible", ""), "no 'Points Possible' row"),
        (CANVAS.replace("SIS User ID", "ID"), "one 'ID' column, not 2"),
        (MOODLE.replace("Maximum Grade", "Scale"), "graded on a scale"),
        (MOODLE.replace("Last modified (grade)", "x"), "one 'Last modified"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(path: Path, text: str, cause: str) -> None:
    with pytest.raises(UsageError, match=cause):
        fill(path, text, {"48211": 1.0, "731": 1.0})


def test_the_wrong_file_is_refused_with_the_cause(path: Path) -> None:
    with pytest.raises(UsageError, match="Cannot read"):
        read_roster(path)
    for content, cause in [
        (b"PK\x03\x04" + bytes(50), "is a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), "is a workbook"),
        (b"x" * (10**7 + 1), "larger than 10 MB"),
    ]:
        with pytest.raises(UsageError, match=cause):
            fill(path, content, {})


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    comments=st.lists(st.text(' ,;\t"\n\r=é0'), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    hundredths=st.integers(0, 2000),
)
def test_no_text_in_another_column_moves_a_grade(
    tmp_path_factory: pytest.TempPathFactory,
    comments: list[str],
    delimiter: str,
    quoting: int,
    hundredths: int,
) -> None:
    def gradebook() -> str:
        out = io.StringIO()
        writer = csv.writer(out, delimiter=delimiter, quoting=quoting)  # type: ignore[arg-type]
        writer.writerow(["Student", "ID", "Notes", "HW 2 (5)"])
        writer.writerow(["Points Possible", "", "", "20.00"])
        writer.writerows(["A", n, text, "EX" if n else ""] for n, text in enumerate(comments))
        return out.getvalue()

    path = tmp_path_factory.getbasetemp() / "property.csv"

    filled = fill(path, gradebook(), {"0": hundredths / 2000, "1": 1.0})

    grade = f"{hundredths // 100}.{hundredths % 100:02}"
    assert [(row[1], row[-1]) for row in filled.rows[2:]] == [("0", grade)]
