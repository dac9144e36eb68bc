"""Whose file is whose in a download, and the names under which feedback goes back."""

from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcourse.lms.downloads import Entry, feedback_name, recognise

QUICK = settings(max_examples=100, derandomize=True, deadline=None, database=None)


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
    assert recognise(PurePosixPath(path)) == Entry("canvas", student, name, late, attempt, filename)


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
    assert recognise(PurePosixPath(path)) == Entry("moodle", "731", name, False, 0, filename)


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
        "._doe_48211_9917_hw.ipynb",
        "__MACOSX/Jo_731_assignsubmission_file/hw.ipynb",
    ],
)
def test_other_files_are_not_claimed(path: str) -> None:
    assert recognise(PurePosixPath(path)) is None


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("doe_LATE_48211_9917_hw02-1.ipynb", "doe_LATE_48211_9917_hw02-1_feedback.html"),
        ("LATE_anon_x7Kp2_9917_hw.ipynb", "LATE_anon_x7Kp2_9917_hw_feedback.html"),
        ("20417_48211_9917_hw.ipynb", "n20417_48211_9917_hw_feedback.html"),
        ("Jo_7_assignsubmission_file/a/hw.ipynb", "Jo_7_assignsubmission_file/hw_feedback.html"),
        ("Jo_7_assignsubmission_file_/~hw.ipynb", "Jo_7_assignsubmission_file_/hw_feedback.html"),
        ("J_o_7_assignsubmission_file_hw.ipynb", "J o_7_assignsubmission_file_hw_feedback.html"),
    ],
)
def test_feedback_keeps_what_the_lms_matches_on(path: str, expected: str) -> None:
    assert feedback_name(PurePosixPath(path)) == expected


own_names = st.lists(
    st.sampled_from(["_", "12", "LATE", "link", "anon", "é", " ", "_3_assignsubmission_file_"])
).map(lambda pieces: "".join(pieces) + ".ipynb")


@QUICK
@given(own_names)
def test_no_file_name_passes_as_another_canvas_student(own: str) -> None:
    path = PurePosixPath(f"doejane_48211_9917_{own}")

    fields = feedback_name(path).split("_")

    assert recognise(path) == Entry("canvas", "48211", "doejane", False, 9917, own)
    assert [field for field in fields if field.isdigit()][:2] == ["48211", "9917"]
    assert not fields[-1].startswith("link")


@QUICK
@given(own_names, st.sampled_from(["/", "_/", "_"]))
def test_no_file_name_passes_as_another_moodle_student(own: str, joint: str) -> None:
    path = PurePosixPath(f"Jane Doe_731_assignsubmission_file{joint}{own}")

    assert recognise(path) == Entry("moodle", "731", "Jane Doe", False, 0, own)
    assert feedback_name(path).startswith(f"Jane Doe_731_assignsubmission_file{joint}")
