"""Grade one class with plain nbgrader and with mlcourse. Usage: grading.py [STUDENTS]"""

import sys
import tempfile
from pathlib import Path

from common import clone, make_class, new_course, run
from nbgrader.api import Gradebook

from mlcourse.files import write_tree

GRADE = "mlcourse grade hw02 submitted"
AUTOGRADE = "nbgrader autograde hw02"


def scores(course: Path) -> dict[tuple[str, str], float]:
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        return {
            (submission.student_id, grade.name): grade.score
            for submission in book.assignment_submissions("hw02")
            for grade in submission.notebooks[0].grades
        }


def main(folder: Path, size: int) -> None:
    course = new_course(folder)
    # The first letter splits the class into two halves of the same make-up.
    students = [f"{'ab'[number // 2 % 2]}{number}" for number in range(size)]
    for student, notebook in zip(students, make_class(course, "hw02", size), strict=True):
        write_tree(course / "submitted" / student / "hw02", {"hw02.ipynb": notebook})
    plain, halves = clone(course, "plain"), clone(course, "halves")
    for copy in (plain, halves):
        (copy / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'ml4physics'")
    ours, figures = clone(course, "ours"), clone(course, "figures", "c.Grading.run_figures = True")

    runs = {
        "plain nbgrader": (plain, [AUTOGRADE]),
        "mlcourse grade": (ours, [GRADE]),
        "mlcourse grade, figures run": (figures, [GRADE]),
        "nbgrader autograde, our engine": (course, [AUTOGRADE]),
        "plain nbgrader, two processes": (halves, [f"{AUTOGRADE} --student {s}*" for s in "ab"]),
    }
    seconds = {}
    for label, (where, commands) in runs.items():
        cost = run(where, *commands)
        seconds[label] = cost.seconds
        ratio = seconds["plain nbgrader"] / cost.seconds
        same = "same scores" if scores(where) == scores(plain) else "SCORES DIFFER"
        timing = f"{cost.seconds:6.1f} s {cost.cpu / size:6.2f} s CPU a student {ratio:5.1f}x"
        print(f"{label:32} {timing}  {same}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 30)
