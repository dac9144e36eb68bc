"""The commands that grade an assignment."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlcourse.cli.shared import Name, app, find_course
from mlcourse.errors import UsageError

if TYPE_CHECKING:
    from mlcourse.course import Course


@app.command()
def grade(
    name: Name,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A folder or zip of submissions.")],
    csv: Annotated[Path | None, typer.Option(help="Also write the table to this file.")] = None,
    roster: Annotated[Path | None, typer.Option(help="The LMS's own grade file.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Students at a time.")] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Run students' code without the sandbox.")
    ] = False,
) -> None:
    """Grade a folder or zip; write feedback and the class report."""
    course = find_course(name)
    course.settings.unconfined |= unconfined
    if csv and (csv.is_dir() or not csv.parent.is_dir()):
        raise UsageError(f"{csv} cannot be written. Give --csv a file in a folder that exists.")
    if csv and roster and csv.resolve() == roster.resolve():
        raise UsageError(f"--csv would overwrite the roster, {roster}. Give another file.")
    _grade(course, name, path, csv, roster, jobs or 0)


def _grade(
    course: "Course", name: str, path: Path, csv: Path | None, roster: Path | None, jobs: int
) -> None:
    from mlcourse.commands.console import progress_bar, show
    from mlcourse.commands.grade import grade
    from mlcourse.files import write_whole
    from mlcourse.reporting.spreadsheet import as_csv

    with progress_bar() as progress:
        outcome = grade(course, name, path, roster, jobs, progress)
    if csv:
        write_whole(csv, as_csv(outcome.assignment, outcome.rows))
    show(outcome, course.results(name))


@app.command()
def export(
    name: Name,
    out: Annotated[Path, typer.Option(help="The folder for the two files.")],
    canvas: Annotated[Path | None, typer.Option(help="Canvas's gradebook export.")] = None,
    moodle: Annotated[Path | None, typer.Option(help="Moodle's grading worksheet.")] = None,
    column: Annotated[str | None, typer.Option(help="The Canvas column to fill.")] = None,
) -> None:
    """Write grades.csv and feedback.zip to upload."""
    from mlcourse.commands.console import printable
    from mlcourse.reporting.export import export

    if not (sheet := canvas or moodle) or (canvas and moodle):
        raise UsageError("Give the LMS's grade file, with one of --canvas and --moodle.")
    for note in export(
        find_course(name), name, "canvas" if canvas else "moodle", sheet, column, out
    ):
        print(printable(note))


@app.command()
def gradescope(name: Name) -> None:
    """Write the Gradescope autograder zip."""
    from mlcourse.commands.gradescope import write_autograder

    course = find_course(name)
    write_autograder(course, name, target := course.root / "gradescope" / f"{name}.zip")
    print(f"Wrote {target}. It holds the solutions, so give it to Gradescope alone.")


@app.command()
def demo() -> None:
    """In a scratch course: build, grade the example class, and show the results."""
    import tempfile

    from mlcourse.authoring.scaffold import init_course
    from mlcourse.course import Course
    from mlcourse.sandbox import obstacle

    init_course(root := Path(tempfile.mkdtemp(prefix="mlcourse-demo-")))
    course = Course.find(root)
    course.settings.unconfined = bool(obstacle())  # The example class is our own code.
    name = next(name for name in course.assignments() if course.examples(name).is_dir())
    print(f"Building {name} and grading its example class in {root}", flush=True)
    _grade(course, name, course.examples(name), None, None, 0)
