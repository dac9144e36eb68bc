"""`mlcourse grade`: collect a download, grade what has changed, and publish the results."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.gradebook import open_gradebook
from mlcourse.grading.assignment import Assignment, is_registered, load_assignment
from mlcourse.grading.collect import collect
from mlcourse.grading.grader import Grader
from mlcourse.grading.late import note_lateness, note_roster
from mlcourse.grading.pipeline import Batch
from mlcourse.lms.sheets import read_roster
from mlcourse.reporting.publish import Change, publish, take_changes
from mlcourse.reporting.rows import Row
from mlcourse.sandbox import require_sandbox


@dataclass
class Outcome:
    assignment: Assignment
    rows: list[Row]  # Of the download, and with a roster, of the whole class.
    graded: int
    skipped: int
    changes: list[Change]
    backup: Path | None
    warnings: list[str]


def grade(
    course: Course,
    name: str,
    path: Path,
    roster_file: Path | None = None,
    jobs: int = 0,
    progress: Callable[[int], Callable[[], None]] = lambda total: lambda: None,
) -> Outcome:
    """Grade a download. `progress` is told the number of students, and returns what counts one."""
    require_sandbox(course.settings)
    if course.root.is_relative_to(path.resolve()):
        raise UsageError(f"{path} holds the course itself. Pass the folder or zip of submissions.")
    for unknown in course.deadlines.keys() - set(course.assignments()):
        raise UsageError(
            f"c.Grading.deadlines names '{unknown}', which is no assignment. Correct it."
        )
    notebooks = sorted(notebook.stem for notebook in course.source(name).glob("*.ipynb"))
    submissions = collect(path, name, notebooks, course.assignments())
    students = [submission.student for submission in submissions]
    roster = read_roster(roster_file) if roster_file else None

    with course.locked(), open_gradebook(course) as gradebook:
        if not is_registered(course, gradebook, name):
            from mlcourse.authoring.build import build  # Slow to import, and seldom needed.

            build(course, name)
            gradebook.db.expire_all()
        assignment = load_assignment(course, gradebook, name)
        with closing(Grader(course, assignment, private=[path])) as grader:
            batch = Batch(course, gradebook, grader, jobs)
            submissions += batch.intake.outdated(students)
            batch.run(submissions, progress(len(submissions)))
        if roster is not None:
            note_roster(batch.intake.records, roster)
        note_lateness(course, gradebook, name)
        everyone = publish(course, gradebook, assignment, roster)
        changes = take_changes(course.results(name), everyone)

    faults = grader.faulty_tests if batch.graded else {}
    warnings = [
        f"The test {cell} fails on your own solution:\n{why}" for (_, cell), why in faults.items()
    ]
    warnings += [f"{s} has a later upload, which still counts." for s in batch.intake.superseded]
    if deadline := course.deadlines.get(name):
        strangers = deadline.extensions.keys() - {row.student for row in everyone}
        warnings += [
            f"The extension for {student} matches no student." for student in sorted(strangers)
        ]
    rows = [row for row in everyone if roster is not None or row.student in students]
    done = batch.graded
    return Outcome(assignment, rows, done, len(submissions) - done, changes, batch.backup, warnings)
