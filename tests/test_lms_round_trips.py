"""From each LMS's download to its upload. All names are invented."""

import csv
import io
import zipfile

import pytest
from support import CANVAS, DEADLINE, PARTLY_RIGHT, RIGHT, ROOT, outcome

REAL_MOODLE = ROOT.parent / "shared/data/moodle"
MOODLE = """\
Identifier,Full name,Status,Group,Due date,Grade,Maximum Grade,Last modified (submission),Last modified (grade),Feedback comments
Participant 1,Ann Ash,Submitted for grading - 9 hours late,Team_B,"5 February 2027, 11:59 PM",,10,"6 February 2027, 9:00 AM",-,Old
Participant 2,Bo Birch,"Submitted for grading - Extension granted until: Sunday, 7 February 2027, 11:59 PM",Team_B,"5 February 2027, 11:59 PM",,10,"6 February 2027, 9:00 AM",-,
Participant 3,Cy Cedar,Submitted for grading,Default group,"9 February 2027, 11:59 PM",,10,"8 February 2027, 9:00 AM",-,
Participant 4,Di Damson,Draft (not submitted),Team C,"5 February 2027, 11:59 PM",,10,"1 February 2027, 9:00 AM",-,
Participant 5,Ed Elm,No submission,Team D,"5 February 2027, 11:59 PM",,10,-,-,
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 100 Score] |1"\t"HW 3 [Total Pts: 20 Score] |664617"
"Doe"\t"Jane"\t"j_doe"\t""\t"Needs Grading"
"Roe"\t"Max"\t"mroe"\t""\t""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,Homework 3 Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator
#001,#jdoe,Doe,Jane,jdoe@example.org,,#
#002,#akim,Kim,Alex,akim@example.org,,#
#003,#akim2,Kim,Alex,akim2@example.org,,#
"""


def feedback_names(course):
    with zipfile.ZipFile(course.root.parent / "upload/feedback.zip") as archive:
        return sorted(archive.namelist())


@pytest.fixture
def strict(small):
    small.configure(f"c.Grading.deadlines = {{'hw03': {DEADLINE}}}")
    return small


def test_a_moodle_group_is_graded_and_marked_once_for_all_its_members(strict):
    folders = {"Team B_5": PARTLY_RIGHT, "Default group": RIGHT, "Team C_1": RIGHT}
    files = {
        f"{f}_assignsubmission_file/hw03.ipynb": strict.notebook(a) for f, a in folders.items()
    }
    strict.grade(files)
    strict.mark("5", "weighted_mean-unequal", 3)

    upload = strict.export(MOODLE, "--moodle")

    assert {row["Identifier"][-1]: row["Grade"] for row in upload} == {
        "1": "6.00",
        "2": "7.00",
        "3": "10.00",
        "4": "10.00",
    }
    assert "Feedback comments" not in upload[0]
    assert strict.output.index("1. First choose Upload grading") < strict.output.index("2. Then")
    assert feedback_names(strict) == [
        f"Team {t}_assignsubmission_file/hw03_feedback.html" for t in ("B_5", "C_1")
    ]
    rows = strict.grade({}, *strict.roster(MOODLE))
    assert [row["status"] for row in rows.values()] == ["graded"] * 3 + ["attention", "missing"]
    assert "draft" in rows["4"]["note"]

    no_extension = MOODLE.replace(
        " - Extension granted until: Sunday, 7 February 2027, 11:59 PM", ""
    )
    assert "gave them more time" in strict.grade({}, *strict.roster(no_extension))["2"]["note"]


def test_a_name_that_excel_could_not_save_still_matches(small):
    small.grade({"小明 王_1_assignsubmission_file/hw03.ipynb": small.notebook(RIGHT)})
    sheet = (
        MOODLE.replace("Group", "Other").replace("Ann Ash", "小明 王").encode("cp1252", "replace")
    )
    assert small.export(sheet, "--moodle")[0]["Grade"] == "10.00"


def test_a_groups_id_is_never_taken_for_a_students(small):
    small.grade({"Team B_5_assignsubmission_file/hw03.ipynb": small.notebook(RIGHT)})
    _, sheet = small.roster(MOODLE.replace("Group", "Other"))
    assert "lists none of the graded" in small.refuses(
        "export", "hw03", "--moodle", sheet, "--out", small.inbox
    )


@pytest.mark.skipif(not REAL_MOODLE.is_dir(), reason="the files of a real Moodle are not here")
@pytest.mark.parametrize(
    ("kind", "late", "draft", "missing"),
    [
        ("individual", {"19": "8", "11": "9"}, ["17"], ["12"]),
        ("blind", {"26": "8", "22": "9"}, ["25"], ["30"]),
        ("groupclash", None, [], []),
    ],
)
def test_the_files_of_a_real_moodle(small, kind, late, draft, missing):
    small.configure(f"c.Grading.deadlines = {{'hw03': {DEADLINE | {'due': '2026-12-18 23:59'}}}}")
    sheet = (REAL_MOODLE / f"{kind}-worksheet.csv").read_text(encoding="utf-8-sig")
    paths = (REAL_MOODLE / f"{kind}-download.txt").read_text().splitlines()
    people = {row["Identifier"].split()[1]: row for row in csv.DictReader(io.StringIO(sheet))}
    late = late or {id_: "9" for id_, row in people.items() if row["Group"] == "Équipe 2"}
    files = {path: small.notebook(RIGHT) if path.endswith(".ipynb") else "" for path in paths}

    rows = small.grade({}, *small.roster(sheet), path=small.download("moodle.zip", files))

    expected = {id_: ("graded", late.get(id_, "10")) for id_ in people}
    expected |= dict.fromkeys(draft, ("attention", "10")) | dict.fromkeys(missing, ("missing", ""))
    assert {student: outcome(row) for student, row in rows.items()} == expected


def test_canvas_groups_helpers_and_late_work(strict):
    partly = strict.notebook(PARTLY_RIGHT)
    helped = strict.notebook(
        "from mine import weighted_mean as f\ndef weighted_mean(x, s): return f(x, s)"
    )
    rows = strict.grade({
        "doejane_101_9001_hw03.ipynb": partly,
        "doejane_102_9001_hw03.ipynb": partly,
        "roemax_LATE_103_9003_hw03-2.ipynb": helped,
        "roemax_LATE_103_9004_mine-2.py": f"import numpy as np\n{RIGHT}",
    })  # fmt: skip
    assert [outcome(row) for row in rows.values()] == [
        ("graded", "4"),
        ("graded", "4"),
        ("attention", "10"),
    ]

    strict.mark("101", "weighted_mean-unequal", 1)
    strict.configure("c.Grading.deadlines['hw03']['handed_in'] = {'103': '2027-02-07 09:00'}")
    upload = strict.export(CANVAS)

    assert [row["Homework 3 (71)"] for row in upload[1:]] == ["10.00", "10.00", "16.00"]
    assert "Roe, Max (103): 16.00 replaces 12.00." in strict.output
    assert [name.split("_")[-4] for name in feedback_names(strict)] == ["101", "102", "103"]


def test_students_known_by_login_reach_the_grade_file_and_no_name_is_a_formula(small):
    small.grade({"JDoe.ipynb": small.notebook(RIGHT), "mroe.ipynb": small.notebook(PARTLY_RIGHT)})
    sheet = (
        CANVAS.replace("007", "jdoe@example.org")
        .replace("009", "mroe")
        .replace("Roe, Max", "=cmd()")
    )

    upload = small.export(sheet)

    assert [(row["Student"], row["ID"], row["Homework 3 (71)"]) for row in upload[1:]] == [
        ("Doe, Jane", "101", "20.00"),
        ("'=cmd()", "103", "8.00"),
    ]


def test_blackboard(strict):
    files = {}
    for user, day, answer in [
        ("j_doe", 4, PARTLY_RIGHT),
        ("j_doe", 6, RIGHT),
        ("mroe", 5, PARTLY_RIGHT),
    ]:
        stem = f"HW_3_{user}_attempt_2027-02-0{day}-10-00-00"
        files |= {f"{stem}_hw03.ipynb": strict.notebook(answer), f"{stem}.txt": "A receipt"}

    rows = strict.grade(path=strict.download("gradebook.zip", files))
    upload = strict.export(BLACKBOARD.encode("utf-16"), "--blackboard")

    assert {s: outcome(row) for s, row in rows.items()} == {
        "j_doe": ("graded", "9"),
        "mroe": ("graded", "4"),
    }
    assert [list(row.values()) for row in upload] == [
        ["Doe", "Jane", "j_doe", "18.00"],
        ["Roe", "Max", "mroe", "8.00"],
    ]


def test_brightspace_never_guesses_between_two_students_of_one_name(strict):
    files = {
        "11-805 - Jane Doe - Feb 5, 2027 1159 PM - hw03.ipynb": strict.notebook(RIGHT),
        "11-805 - Jane Doe - Feb 7, 2027 237 PM - notes.txt": "Sent later, and not graded",
        "12-805 - Alex Kim - Feb 5, 2027 900 AM - hw03.ipynb": strict.notebook(RIGHT),
        "index.html": "",
    }

    rows = strict.grade(files, *strict.roster(BRIGHTSPACE))
    upload = strict.export(BRIGHTSPACE, "--brightspace")

    assert outcome(rows.pop("11")) == ("graded", "10")
    assert (
        all("several students are called" in row["note"] for row in rows.values())
        and len(rows) == 3
    )
    assert [list(row.values()) for row in upload] == [["#001", "#jdoe", "20.00", "#"]]
