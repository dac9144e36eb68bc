"""A course that was stored in format 1 opens whole. The commit that wrote that format writes it."""

import io
import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from support import CANVAS, PARTLY_RIGHT, QUICK_START, RIGHT, ROOT, Course, as_bytes, outcome

from mlcourse.files import read_tree

COMMIT = "a6cf3a1"
UNEQUAL = "weighted_mean-unequal"


class OldCourse(Course):
    def run(self, *arguments):
        command = [sys.executable, "-m", "mlcourse", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": f"{self.program}{os.pathsep}{QUICK_START}"}
        run = subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        return run.stdout


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"git has no commit {COMMIT} here")
    checkout = tmp_path_factory.mktemp("format1") / "course"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(checkout, filter="data")
    course = OldCourse(checkout, "hw03")
    course.program = checkout / "src"
    course.run("new", "hw03")
    course.add_question()
    partly = course.notebook(PARTLY_RIGHT, why="Because.")
    files = {f"doe_{n}_900{n}_hw03.ipynb": partly for n in (101, 102, 555)}
    course.grade(files, *course.roster(CANVAS))
    for student in ("101", "102"):
        course.mark(student, "why", 4)
        course.mark(student, UNEQUAL, 3)
    with course.gradebook() as book:
        book.find_comment("why", "hw03", "hw03", "101").manual_comment = "Well put"
        book.db.commit()
    course.first_download = course.download("first.zip", files)
    (course.inbox / "doe_102_900102_hw03.ipynb").unlink()
    course.rows = course.grade(
        {"doe_102_900999_hw03.ipynb": course.notebook(RIGHT, why="Because.")},
        *course.roster(CANVAS),
    )
    course.partly = as_bytes(partly)
    return course


def test_it_opens_with_its_marks_comments_names_and_archive(stored, tmp_path):
    course = stored.copy_to(tmp_path)
    archive = read_tree(course.results / "archive")

    upload = course.export(CANVAS)
    rows = course.grade({}, *course.roster(CANVAS), path=stored.first_download)

    assert {s: outcome(row) for s, row in rows.items()} == {
        s: outcome(row) for s, row in stored.rows.items()
    }
    assert [outcome(rows[s]) for s in ("101", "102")] == [("graded", "11"), ("attention", "11")]
    assert (
        "changed after it was marked" in rows["102"]["note"] and "102 has a later" in course.output
    )
    assert [row["Homework 3 (71)"] for row in upload[1:]] == ["14.67", "14.67"]
    assert "Well put" in course.feedback("101") and "Doe, Jane" in course.feedback("101")
    assert read_tree(course.results / "archive") == archive and stored.partly in archive.values()


def test_its_tasks_build_its_marks_keep_their_share_and_work_from_its_release_grades(
    stored, tmp_path
):
    course = stored.copy_to(tmp_path)
    old_release = course.notebook(RIGHT)
    with course.editing() as notebook:
        notebook.cells[-1].metadata.nbgrader.points = 10
    course.run("build", "hw03")

    rows = course.grade({"roe_103_901000_hw03.ipynb": old_release}, *course.roster(CANVAS))

    assert outcome(rows["101"]) == ("graded", "15")
    assert (outcome(rows["103"]), rows["103"]["note"]) == (("graded", "10"), "")


def test_its_homework_grades_as_it_stands_and_its_release_grades_in_todays(stored, hw02, tmp_path):
    old = Course(stored.copy_to(tmp_path / "old").root, "hw02")
    work = {"amara.ipynb": (old.root / "examples/hw02/amara.ipynb").read_bytes()}
    for course in (old, hw02):
        assert outcome(course.grade(work)["amara"]) == ("graded", "100")


def test_init_brings_it_up_to_date_and_overwrites_no_edit(stored, hw02_original, tmp_path):
    course = Course(stored.copy_to(tmp_path).root, "hw02")
    shutil.copytree(hw02_original.root / ".mlcourse", course.root / ".mlcourse")  # To build sooner.
    edited, deleted = (
        course.root / "solutions/hw02_tasks/count_runs.py",
        course.root / "examples/hw02.toml",
    )
    edited.write_text(mine := edited.read_text() + "# Mine\n")
    deleted.unlink()

    output = course.run("init", ".")

    assert edited.read_text() == mine and not deleted.exists()
    assert [line for line in output.splitlines() if "Kept" in line] == [
        "Kept your solutions/hw02_tasks/count_runs.py, which differs from ours"
    ]
    assert course.source.read_bytes() == (ROOT / "source/hw02/hw02.ipynb").read_bytes()
    assert {path.name for path in ROOT.glob("release/*")} < {
        path.name for path in course.root.glob("source/*")
    }
    assert "Updated .gitignore" in output and "nothing to bring in" in course.run("init", ".")
    assert "need these again" in (output := course.run("build", "hw02")) and "checker.pyz" in output
    assert outcome(Course(course.root, "hw03").grade(path=stored.first_download)["101"]) == (
        "graded",
        "11",
    )
