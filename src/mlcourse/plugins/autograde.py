"""Make `nbgrader autograde` and Formgrader grade with our pipeline."""

import atexit
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter

from mlcourse.course import Course
from mlcourse.gradebook import open_gradebook
from mlcourse.grading.assignment import Assignment, load_assignment
from mlcourse.grading.collect import stored_submission
from mlcourse.grading.grader import Grader
from mlcourse.grading.late import note_lateness
from mlcourse.grading.pipeline import Batch

_graders: list[Grader] = []  # At most one, which stays warm from one student to the next.


def expect_our_notebooks(assignment: str, student: str, notebooks: list[str]) -> None:
    """Have nbgrader ask for the assignment's notebooks, whatever the student named the files."""
    folder, source = Path(notebooks[0]).parent, Course.find(Path.cwd()).source(assignment)
    if names := sorted(path.name for path in source.glob("*.ipynb")):
        notebooks[:] = [str(folder / name) for name in names]


class EngineExporter(NotebookExporter):
    """Grades all of a student's work when first asked, then hands nbgrader the graded notebooks."""

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> Any:
        assert self.parent
        course, where = Course(self.parent.coursedir), resources["nbgrader"]
        name, student = where["assignment"], where["student"]
        submitted = course.submitted(name, student)
        if Path(filename) == Path(self.parent.notebooks[0]) and Path(filename).parent == submitted:
            for remark in _grade(course, name, student):
                self.log.warning("%s: %s", student, remark)
        graded = course.autograded(name, student) / Path(filename).name
        return graded.read_text(encoding="utf-8"), resources | {"output_extension": ".ipynb"}


def _grade(course: Course, name: str, student: str) -> list[str]:
    with course.locked(), open_gradebook(course) as gradebook:
        grader = _warm_grader(course, load_assignment(course, gradebook, name))
        batch = Batch(course, gradebook, grader, backs_up=False)
        batch.run([stored_submission(student, course.submitted(name, student))], lambda: None)
        note_lateness(course, gradebook, name, only=student)
    record = batch.intake.records.read(student)
    return [*record.attention, *record.notes] if record else []


def _warm_grader(course: Course, assignment: Assignment) -> Grader:
    wanted = course.root, assignment.fingerprint
    if not any((g.course.root, g.assignment.fingerprint) == wanted for g in _graders):
        _close()
        _graders.append(Grader(course, assignment, private=[]))
    return _graders[0]


@atexit.register
def _close() -> None:
    while _graders:
        _graders.pop().close()
