"""Grade classes with plain nbgrader and with mlcourse.

Usage: grading.py [STUDENTS [COURSE ...]], where a course is hw02, pictures or computation.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from common import clone, make_class, new_course, run
from courses import COMPUTATION, PICTURES, ordinary_course
from nbgrader.api import Gradebook

from mlcourse.files import write_tree

Runs = dict[str, tuple[Path, str]]  # A copy of the course, and the command to run in it.
PLAIN = "plain nbgrader"


def scores(course: Path, name: str) -> dict[tuple[str, str], float]:
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        return {
            (submission.student_id, grade.name): grade.score
            for submission in book.assignment_submissions(name)
            for grade in submission.notebooks[0].grades
        }


def compare(name: str, size: int, runs: Runs) -> None:
    seconds = {}
    for label, (where, command) in runs.items():
        cost = run(where, command)
        seconds[label] = cost.seconds
        ratio = seconds[PLAIN] / cost.seconds
        same = scores(where, name) == scores(runs[PLAIN][0], name)
        verdict = "" if label == PLAIN else "same scores" if same else "SCORES DIFFER"
        timing = f"{cost.seconds:6.1f} s {cost.cpu / size:6.2f} s CPU a student {ratio:5.1f}x"
        print(f"  {label:32} {timing}  {verdict}", flush=True)


def hw02_class(folder: Path, students: list[str], tags: bool) -> Path:
    folder.mkdir()
    course = new_course(folder)
    if not tags:
        notebook = nbformat.read(source := course / "source/hw02/hw02.ipynb", 4)
        for cell in notebook.cells:
            cell.metadata.tags = [tag for tag in cell.metadata.get("tags", []) if tag != "figure"]
        nbformat.write(notebook, source)
        run(course, "mlcourse build hw02")
    for student, work in zip(students, make_class(course, "hw02", len(students)), strict=True):
        write_tree(course / "submitted" / student / "hw02", {"hw02.ipynb": work})
    return course


def hw02_runs(folder: Path, students: list[str]) -> Runs:
    grade, autograde = "mlcourse grade hw02 submitted", "nbgrader autograde hw02"
    course = hw02_class(folder / "tagged", students, tags=True)
    plain = clone(course, "plain")
    (plain / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'ml4physics'")
    return {
        PLAIN: (plain, autograde),
        "mlcourse grade": (clone(course, "ours"), grade),
        "mlcourse grade, without tags": (hw02_class(folder / "bare", students, False), grade),
        "nbgrader autograde, our engine": (course, autograde),
    }


def ordinary_runs(folder: Path, problems: list, students: list[str]) -> Runs:
    course = ordinary_course(folder / "plain", problems, students)
    ours = Path(shutil.copytree(course, folder / "ours"))
    return {
        PLAIN: (course, "nbgrader autograde ps1"),
        "mlcourse grade": (ours, "mlcourse grade ps1 submitted"),
    }


def main(size: int, courses: list[str]) -> None:
    students = [f"student{number}" for number in range(size)]
    for course in courses:
        print(f"{course}, {size} students", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            if course == "hw02":
                compare("hw02", size, hw02_runs(Path(scratch), students))
            else:
                problems = {"pictures": PICTURES, "computation": COMPUTATION}[course]
                compare("ps1", size, ordinary_runs(Path(scratch), problems, students))


if __name__ == "__main__":
    if sys.argv[1:]:
        main(int(sys.argv[1]), sys.argv[2:] or ["hw02", "pictures", "computation"])
    else:
        main(30, ["hw02", "pictures", "computation"])
        main(1, ["pictures", "computation"])
