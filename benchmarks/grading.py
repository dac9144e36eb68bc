"""Grade one class with plain nbgrader and with mlcourse. Usage: grading.py [STUDENTS]"""

import sys
import tempfile
from pathlib import Path

from common import clone, make_class, new_course, run
from nbgrader.api import Gradebook

from mlcourse.files import write_tree

GRADE = "mlcourse grade hw02 submitted"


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
        "mlcourse grade": (ours, [GRADE]),
        "mlcourse grade, figures run": (figures, [GRADE]),
        "nbgrader autograde, our engine": (course, ["nbgrader autograde hw02"]),
        "plain nbgrader, two processes": (
            halves,
            [f"nbgrader autograde hw02 --student {s}*" for s in "ab"],
        ),
        "plain nbgrader": (plain, ["nbgrader autograde hw02"]),
    }
    costs = {label: run(where, *commands) for label, (where, commands) in runs.items()}
    for label, cost in costs.items():
        ratio = costs["plain nbgrader"].seconds / cost.seconds
        same = "same scores" if scores(runs[label][0]) == scores(plain) else "SCORES DIFFER"
        print(
            f"{label:32} {cost.seconds:6.1f} s {cost.cpu / size:6.2f} s CPU {ratio:5.1f}x  {same}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 30)
