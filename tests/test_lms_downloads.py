"""Whose file is whose in a download, and the names under which feedback goes back."""

from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcourse.lms import SYSTEMS, lms_entries
from mlcourse.lms.interface import Entry

QUICK = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def recognise(*paths, known=()):
    return list(lms_entries(dict.fromkeys(map(PurePosixPath, paths), 1), known).values())


def feedback_name(path):
    [(lms, entry)] = recognise(path)
    return SYSTEMS[lms].feedback_name(PurePosixPath(path), entry.owner)


@pytest.mark.parametrize(
    ("path", "student", "name", "late", "attempt", "filename"),
    [
        ("doejane_48211_9917_hw02.ipynb", "48211", "doejane", False, 9917, "hw02.ipynb"),
        ("doejane_LATE_48211_9917_hw02-1.ipynb", "48211", "doejane", True, 9917, "hw02-1.ipynb"),
        ("doe_48211_9917_a_LATE_12_34_b.py", "48211", "doe", False, 9917, "a_LATE_12_34_b.py"),
        ("doe_48211_9917_12_34_b.py", "48211", "doe", False, 9917, "12_34_b.py"),
        ("o-ng_åsa3_48211_9917_hw.py", "48211", "o-ng_åsa3", False, 9917, "hw.py"),
        ("王芳_48211_9917_作业.ipynb", "48211", "王芳", False, 9917, "作业.ipynb"),
        ("20417_48211_9917_hw.py", "48211", "20417", False, 9917, "hw.py"),
        ("agent_7_LATE_48211_9917_hw.py", "48211", "agent_7", True, 9917, "hw.py"),
        ("_48211_9917_hw.py", "48211", "", False, 9917, "hw.py"),
        ("anon_x7Kp2_9917_hw.py", "anon_x7Kp2", "", False, 9917, "hw.py"),
        ("LATE_anon_27351_9917_hw.py", "anon_27351", "", True, 9917, "hw.py"),
        ("doe_LATE_48211_link.html", "48211", "doe", True, 0, "link.html"),
        ("anon_x7Kp2_text.html", "anon_x7Kp2", "", False, 0, "text.html"),
        ("doe_48211_9917_text.html", "48211", "doe", False, 9917, "text.html"),
        ("d_4_9_A_7_assignsubmission_file_x", "4", "d", False, 9, "A_7_assignsubmission_file_x"),
    ],
)
def test_canvas_names_are_read(
    path: str, student: str, name: str, late: bool, attempt: int, filename: str
) -> None:
    assert recognise(path) == [("canvas", Entry(student, name, filename, attempt, late=late))]


@pytest.mark.parametrize(
    ("path", "name", "filename"),
    [
        ("Jane Doe_731_assignsubmission_file/hw02.ipynb", "Jane Doe", "hw02.ipynb"),
        ("Jane Doe_731_assignsubmission_file_/hw02.ipynb", "Jane Doe", "hw02.ipynb"),
        ("Jane Doe_731_assignsubmission_file_hw02.ipynb", "Jane Doe", "hw02.ipynb"),
        ("Jane Doe_731_assignsubmission_file/a/b.ipynb", "Jane Doe", "a/b.ipynb"),
        ("PHYS-hw02/Jane Doe_731_assignsubmission_file/b.ipynb", "Jane Doe", "b.ipynb"),
        ("Participant_731_assignsubmission_file/hw02.ipynb", "", "hw02.ipynb"),
        ("Zoë_2 O-Ng_731_assignsubmission_onlinetext/t.html", "Zoë_2 O-Ng", "t.html"),
        ("Jo_731_assignsubmission_file_a_LATE_12_34_b.py", "Jo", "a_LATE_12_34_b.py"),
        (
            "Jo_731_assignsubmission_file/Al_9_assignsubmission_file/b.py",
            "Jo",
            "Al_9_assignsubmission_file/b.py",
        ),
    ],
)
def test_moodle_paths_are_read(path: str, name: str, filename: str) -> None:
    assert recognise(path) == [("moodle", Entry("731", name, filename))]


@pytest.mark.parametrize(
    "path",
    [
        "alice.ipynb",
        "jane_doe_2024.ipynb",
        "s_12345_hw02.ipynb",
        "hw_02_12345_jane.ipynb",
        "jane_2027_02_05_hw.ipynb",
        "jane_2027_11_15_hw.ipynb",
        "alice/run_12_34_loss.csv",
    ],
)
def test_other_files_are_not_claimed(path: str) -> None:
    assert recognise(path) == []


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("doe_LATE_48211_9917_hw02-1.ipynb", "doe_LATE_48211_9917_hw02-1_feedback.ipynb"),
        ("LATE_anon_x7Kp2_9917_hw.ipynb", "LATE_anon_x7Kp2_9917_hw_feedback.ipynb"),
        ("20417_48211_9917_hw.ipynb", "n20417_48211_9917_hw_feedback.ipynb"),
        ("Jo_7_assignsubmission_file/a/hw.ipynb", "Jo_7_assignsubmission_file/hw_feedback.html"),
        ("Jo_7_assignsubmission_file_/~hw.ipynb", "Jo_7_assignsubmission_file_/hw_feedback.html"),
        ("doe_48211_text.html", None),
        ("Default group_assignsubmission_file/hw.ipynb", None),
        ("J_o_7_assignsubmission_file_hw.ipynb", "J o_7_assignsubmission_file_hw_feedback.html"),
    ],
)
def test_feedback_keeps_what_the_lms_matches_on(path: str, expected: str) -> None:
    assert feedback_name(path) == expected


own_names = st.lists(
    st.sampled_from(["_", "12", "LATE", "link", "anon", "é", " ", "_3_assignsubmission_file_"])
).map(lambda pieces: "".join(pieces) + ".ipynb")


@QUICK
@given(own_names)
def test_no_file_name_passes_as_another_canvas_student(own: str) -> None:
    path = PurePosixPath(f"doejane_48211_9917_{own}")

    fields = feedback_name(path).split("_")

    assert recognise(path) == [("canvas", Entry("48211", "doejane", own, 9917))]
    assert [field for field in fields if field.isdigit()][:2] == ["48211", "9917"]
    assert not fields[-1].startswith("link")


@QUICK
@given(own_names, st.sampled_from(["/", "_/", "_"]))
def test_no_file_name_passes_as_another_moodle_student(own: str, joint: str) -> None:
    path = PurePosixPath(f"Jane Doe_731_assignsubmission_file{joint}{own}")

    assert recognise(path) == [("moodle", Entry("731", "Jane Doe", own))]
    assert feedback_name(path).startswith(f"Jane Doe_731_assignsubmission_file{joint}")


def test_blackboard_titles_and_usernames_may_both_hold_underscores():
    stem = "HW_2_1_{}_attempt_2027-02-05-23-58-01"
    paths = [stem.format("j_doe") + "_my_hw.ipynb", stem.format("j_doe") + ".txt"]

    entries = [entry for _, entry in recognise(*paths, stem.format("max") + ".txt")]

    assert [entry.owner for entry in entries] == ["j_doe", "j_doe", "max"]
    assert (entries[0].filename, entries[0].time) == ("my_hw.ipynb", "2027-02-05 23:58:01")
    assert {entry.owner for _, entry in recognise(*paths, known={"j_doe"})} == {"j_doe"}


@pytest.mark.parametrize(
    ("rest", "time", "filename"),
    [
        ("Mar 29, 2027 1205 PM - hw.ipynb", "2027-03-29 12:05", "hw.ipynb"),
        ("Mar 9, 2027 1205 AM - a - b.ipynb", "2027-03-09 00:05", "a - b.ipynb"),
        ("Dec 1, 2027 237 PM/code/hw.ipynb", "2027-12-01 14:37", "code/hw.ipynb"),
    ],
)
def test_brightspace_names_are_read(rest, time, filename):
    [(lms, entry)] = recognise(f"13394-80551 - Mary Smith - Jones - {rest}")
    assert (lms, entry.owner, entry.name) == ("brightspace", "13394", "Mary Smith - Jones")
    assert (entry.time, entry.filename) == (time, filename)
