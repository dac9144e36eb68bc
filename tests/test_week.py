"""From the LMS's download to its upload, with resubmissions, hand marks and regrades between."""

import json
import signal
import subprocess
import sys
import time
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from support import (
    CANVAS,
    DEADLINE,
    PARTLY_RIGHT,
    RIGHT,
    SCRIPTS,
    as_bytes,
    cell,
    column,
    graded_cell,
    outcome,
)

from mlcourse.files import read_tree, zipped

MOODLE = """\
Identifier,Full name,Grade,Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade)
Participant 7,Ann Early,,10.00,Yes,"Friday, 5 February 2027, 11:59 PM",-
Participant 8,Ben Late,,10.00,Yes,"Sunday, 7 February 2027, 9:00 AM",-
Participant 9,Cy Excused,,10.00,Yes,"Sunday, 7 February 2027, 9:00 AM",-
"""
HIDDEN_INPUTS = ("8.2", "9.9")


def test_answers_that_wait_for_a_mark_are_counted_and_real_problems_are_named(small):
    small.add_question()
    work = small.notebook(RIGHT, why="Because.")
    files = {f"doe_{n}_900{n}_hw03.ipynb": work for n in (101, 102)}
    files["roe_103_900103_hw03.ipynb"] = b"{"
    counted = "Answers of 2 students wait for a mark: run `mlcourse mark hw03`."

    rows = small.grade(files, *small.roster(CANVAS))
    assert outcome(rows["101"]) == ("attention", "10")
    assert "Doe, Jane (101) to mark 10 Doe" in " ".join(small.output.split())
    assert f"2 to mark, 1 attention, 1 missing.\n{counted}" in small.output

    small.export(CANVAS)
    assert counted in small.output and "101" not in small.output.replace(str(small.root.parent), "")
    assert "Roe, Max (103) has no score: not graded" in small.output


def test_canvas_round_trip(small, tmp_path):
    right, partly = as_bytes(small.notebook(RIGHT)), as_bytes(small.notebook(PARTLY_RIGHT))
    download = {
        "doejane_101_9001_hw03.ipynb": right,
        "doejane_LATE_102_9002_hw03-1.ipynb": partly,
        "poeed_104_9003_hw03.ipynb": right,
        "stranger_555_9004_hw03.ipynb": right,
    }
    (archive := tmp_path / "submissions.zip").write_bytes(zipped(download))
    (sheet := tmp_path / "canvas.csv").write_text(CANVAS)

    rows = small.grade({}, "--roster", sheet, path=archive)
    small.mark("102", "weighted_mean-unequal", 1.5)
    small.run("export", "hw03", "--canvas", sheet, "--out", out := tmp_path / "up")

    assert {student: outcome(row) for student, row in rows.items()} == {
        "101": ("graded", "10"),
        "102": ("graded", "4"),
        "103": ("missing", ""),
        "104": ("graded", "10"),
        "555": ("attention", "10"),
    }
    assert "marked late by Canvas" in rows["102"]["note"]
    grades = column(out / "grades.csv", "ID", "Homework 3 (71)")
    assert grades == {"": "20.00", "101": "20.00", "102": "11.00"}
    assert "Quiz" not in (out / "grades.csv").read_text()
    with zipfile.ZipFile(out / "feedback.zip") as feedback:
        page = feedback.read("doejane_LATE_102_9002_hw03-1_feedback.ipynb").decode()
    nbformat.validate(json.loads(page))
    assert "**5.5**" in page and "marked by hand" in page and "the plain mean" in page


def test_moodle_round_trip_with_a_penalty_and_an_extension(small, tmp_path):
    people = ["Ann Early_7", "Ben Late_8", "Cy Excused_9"]
    files = {f"all/{p}_assignsubmission_file/hw03.ipynb": small.notebook(RIGHT) for p in people}
    (sheet := tmp_path / "moodle.csv").write_text(MOODLE)
    small.configure(f"c.Grading.deadlines = {{'hw03': {DEADLINE}}}")
    assert [row["score"] for row in small.grade(files, "--roster", sheet).values()] == [
        "10",
        "8",
        "8",
    ]

    small.configure("c.Grading.deadlines['hw03']['extensions'] = {'9': '2027-02-08 12:00'}")
    assert small.grade()["8"]["note"] == "1 d 9 h 1 min late, penalty 20%"
    small.run("export", "hw03", "--moodle", sheet, "--out", out := tmp_path / "up")

    assert list(column(out / "grades.csv", "Identifier", "Grade").values()) == [
        "10.00",
        "8.00",
        "10.00",
    ]
    assert "Late penalty" in small.feedback("8")


def test_without_a_roster_lateness_is_unknown_until_the_export(small, tmp_path):
    (sheet := tmp_path / "moodle.csv").write_text(MOODLE)
    small.configure(f"c.Grading.deadlines = {{'hw03': {DEADLINE}}}")
    row = small.grade({"Ben Late_8_assignsubmission_file/hw03.ipynb": small.notebook(RIGHT)})["8"]
    small.run("export", "hw03", "--moodle", sheet, "--out", tmp_path / "up")

    assert row["status"] == "attention" and "lateness is unknown" in row["note"]
    assert column(tmp_path / "up/grades.csv", "Identifier", "Grade")["Participant 8"] == "8.00"


def test_an_old_download_does_not_replace_a_newer_upload(small):
    small.hand_in({"old/doe_101_9001_hw03.ipynb": small.notebook(PARTLY_RIGHT)})
    small.grade({"new/doe_101_9500_hw03.ipynb": small.notebook(RIGHT)}, path=small.inbox / "new")
    assert outcome(small.grade(path=small.inbox / "old")["101"]) == ("graded", "10")


def test_a_resubmission_is_regraded_and_nothing_is_lost(small):
    first = small.notebook(PARTLY_RIGHT)
    small.grade({"ann.ipynb": first, "ben.ipynb": first, "cy.ipynb": first})
    small.mark("ann", "weighted_mean-unequal", 2)
    small.mark("cy", "weighted_mean-unequal", 2)

    rows = small.grade({"ann.ipynb": small.notebook(RIGHT), "ben.ipynb": small.notebook(RIGHT)})

    assert [outcome(row) for row in rows.values()] == [
        ("attention", "6"),
        ("graded", "10"),
        ("graded", "6"),
    ]
    assert "changed after it was marked" in rows["ann"]["note"]
    assert "1 unchanged" in small.output
    assert as_bytes(first) in read_tree(small.results / "archive/ann").values()
    small.mark("ann", "weighted_mean-unequal", 6)
    assert outcome(small.grade()["ann"]) == ("graded", "10")


def test_regrade_after_a_new_test_and_new_points(small):
    positive = RIGHT.replace("    return", "    assert len(x) < 50\n    return")
    small.grade({"ann.ipynb": small.notebook(RIGHT), "ben.ipynb": small.notebook(positive)})
    small.mark("ann", "weighted_mean-equal", 3)
    with small.editing() as notebook:
        cell(notebook, "weighted_mean-unequal").metadata.nbgrader.points = 8
        test = "### BEGIN HIDDEN TESTS\nassert weighted_mean(np.ones(77), np.ones(77)) == 1\n### END HIDDEN TESTS"
        notebook.cells.insert(-1, graded_cell(new_code_cell, test, "many", 2))
    assert "mlcourse build hw03" in small.refuses("grade", "hw03", small.inbox)

    assert "Backed up" in (output := small.run("build"))
    assert "students need these again: hw03.ipynb, hw03_colab.ipynb\n" in output
    (small.inbox / "ben.ipynb").unlink()  # An earlier download is regraded as well.
    rows = small.grade()

    assert (outcome(rows["ann"]), rows["ann"]["max_score"]) == (("graded", "13"), "14")
    assert "weighted_mean 10 → 12" in small.output
    assert "77" not in small.feedback("ben").partition("<body>")[2]
    assert list(small.root.glob("results/backups/*.db"))

    small.mark("ann", "many", 1)
    with small.editing() as notebook:
        notebook.cells.remove(cell(notebook, "many"))
    assert "holds marks" in small.refuses("build")
    small.mark("ann", "many", None)
    small.run("build")
    assert outcome(small.grade()["ann"]) == ("graded", "11")


def test_a_written_answer_waits_for_its_mark(small):
    with small.editing() as notebook:
        notebook.cells.append(
            graded_cell(new_markdown_cell, "The model answer", "why", 5, solution=True)
        )
    small.run("build")

    rows = small.grade(
        {"ann.ipynb": small.notebook(RIGHT, why="Because."), "ben.ipynb": small.notebook(RIGHT)}
    )
    small.mark("ann", "why", 4)

    assert [outcome(row) for row in rows.values()] == [("attention", "10"), ("graded", "10")]
    assert outcome(small.grade()["ann"]) == ("graded", "14")
    assert "model answer" not in small.feedback("ann")


def test_nbgraders_own_commands_use_the_engine_and_leak_nothing(small):
    telling = """\
seen = []
def weighted_mean(x, sigma):
    print(x); seen.append(x.tolist())
    if len(x) > 3: raise ValueError(seen)
    return np.average(x, weights=sigma**-2.0)"""
    release = read_tree(small.root / "release")
    small.inbox = small.root / "submitted"
    snoop = f"def weighted_mean(x, sigma): return open({str(small.source)!r})"
    small.hand_in({
        "ann/hw03/Renamed.ipynb": small.notebook(RIGHT),
        "ben/hw03/hw03.ipynb": small.notebook(telling, after="print(seen)"),
        "cy/hw03/hw03.ipynb": b"{",
        "di/hw03/hw03.ipynb": small.notebook(snoop),
    })  # fmt: skip

    for command in (
        "generate_assignment --force hw03",
        "autograde hw03",
        "generate_feedback hw03",
        "export",
    ):
        small.nbgrader(*command.split())

    assert read_tree(small.root / "release") == release
    assert column(small.root / "grades.csv", "student_id", "score")["ann"] == "10.0"
    assert "PermissionError" in (small.root / "autograded/di/hw03/hw03.ipynb").read_text()
    assert [outcome(row) for row in small.grade().values()][:3] == [
        ("graded", "10"),
        ("graded", "0"),
        ("attention", ""),
    ]
    staff = (small.root / "autograded/ben/hw03/hw03.ipynb").read_text()
    theirs = (small.root / "feedback/ben/hw03/hw03.html").read_text().partition("<body>")[2]
    for hidden in (*HIDDEN_INPUTS, "check_hidden"):
        assert (
            hidden in staff and hidden not in theirs + small.feedback("ben").partition("<body>")[2]
        )


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_is_finished_by_the_next(small, how):
    slow = small.notebook(RIGHT, after="import time; time.sleep(0.3)")
    small.hand_in({f"s{n}.ipynb": slow for n in range(8)})
    command = [SCRIPTS / "mlcourse", "grade", "hw03", small.inbox]
    with subprocess.Popen(command, cwd=small.root, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not list(small.results.glob("cache/[!.]*")):
            time.sleep(0.02)
        run.send_signal(how)
        assert "Traceback" not in run.stderr.read()
    assert 0 < len(list(small.results.glob("cache/[!.]*"))) < 8

    assert [outcome(row) for row in small.grade().values()] == [("graded", "10")] * 8


def test_two_runs_at_once_do_no_harm(small):
    small.hand_in({f"s{n}.ipynb": small.notebook(RIGHT) for n in range(4)})
    command = [SCRIPTS / "mlcourse", "grade", "hw03", small.inbox]
    runs = [
        subprocess.Popen(command, cwd=small.root, stdout=subprocess.PIPE, text=True) for _ in "ab"
    ]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert sum("4 unchanged" in output for output in outputs) == 1


def test_a_full_disk_stops_the_run_and_the_next_finishes(small):
    small.hand_in({"ann.ipynb": small.notebook(RIGHT)})
    limited = (
        "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (60_000,) * 2); import mlcourse.__main__"
    )
    command = [sys.executable, "-c", limited, "grade", "hw03", small.inbox]
    run = subprocess.run(command, cwd=small.root, capture_output=True, text=True)
    assert run.returncode == 2 and "Traceback" not in run.stderr

    assert outcome(small.grade()["ann"]) == ("graded", "10")


def test_a_variable_that_the_configuration_sets_reaches_the_notebook(small, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")  # So that it is put back afterwards.
    small.configure("import os", "os.environ['TZ'] = 'Asia/Tokyo'")
    answer = f"import os\n{RIGHT} * (os.environ['TZ'] == 'Asia/Tokyo')"
    assert outcome(small.grade({"kim.ipynb": small.notebook(answer)})["kim"]) == ("graded", "10")
