"""The commands that grade an assignment."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlcourse.cli.shared import Name, app, find_course
from mlcourse.errors import UsageError
from mlcourse.lms import SYSTEMS

if TYPE_CHECKING:
    from mlcourse.course import Course
    from mlcourse.grading.intake import Request

Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="Run students' code without the sandbox.")
]
LMS_OPTIONS = [f"--{name}" for name in SYSTEMS]


@app.command()
def grade(
    context: typer.Context,
    name: Name,
    path: Annotated[
        Path | None,
        typer.Argument(metavar="PATH", help="A folder or zip of submissions, if any are new."),
    ] = None,
    csv: Annotated[Path | None, typer.Option(help="Also write the table to this file.")] = None,
    roster: Annotated[Path | None, typer.Option(help="The LMS's own grade file.")] = None,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this student. May be repeated.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Run unchanged work too.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Count this work, even if it seems older or wrong.")
    ] = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Students at a time.")] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade a folder or zip; write feedback and the class report."""
    from mlcourse.engine.launch import host_ahead

    context.with_resource(host_ahead(name))
    from mlcourse.grading.intake import Request
    from mlcourse.lms.gradefile import read_grade_file

    course = _course(name, unconfined)
    if csv and (csv.is_dir() or not csv.parent.is_dir()):
        raise UsageError(f"{csv} cannot be written. Give --csv a file in a folder that exists.")
    if csv and roster and csv.resolve() == roster.resolve():
        raise UsageError(f"--csv would overwrite the roster, {roster}. Give another file.")
    request = Request(
        download=path,
        grade_file=read_grade_file(roster) if roster else None,
        only=student or (),
        replace=replace,
        force=force,
        retry=True,
        jobs=jobs or 0,
    )
    _grade(course, name, request, csv)


def _course(name: str, unconfined: bool) -> Course:
    course = find_course(name)
    course.settings.unconfined |= unconfined
    return course


def _grade(course: Course, name: str, request: Request, csv: Path | None = None) -> None:
    from mlcourse.commands import console
    from mlcourse.commands.grade import grade
    from mlcourse.files import write_whole
    from mlcourse.reporting.spreadsheet import results_csv
    from mlcourse.sandbox import require_sandbox

    require_sandbox(course.settings)
    with console.progress_bar() as progress:
        results, changes = grade(course, name, request, progress)
    rows = results.standings
    if request.only or (request.download and not request.grade_file):
        rows = [row for row in rows if row.card and row.card.receipt.owner in results.asked_for]
    if csv:
        write_whole(csv, results_csv(results.assignment, rows))
    if rows:
        console.show_table(results, rows)
    console.show_changes(results, changes)
    console.show_totals(results, rows, course.results(name))


@app.command()
def mark(
    name: Name,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="By default, 8877.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    unconfined: Unconfined = False,
) -> None:
    """Open the page for marking by hand."""
    from mlcourse.commands.console import progress_bar
    from mlcourse.gradebook import open_gradebook
    from mlcourse.marking.desk import Desk
    from mlcourse.marking.server import serve

    course = _course(name, unconfined)
    with open_gradebook(course) as gradebook:
        with progress_bar() as progress:
            desk = Desk(course, name, gradebook, progress)
        if not desk.cards:
            raise UsageError(f"{name} has no work yet. Run `mlcourse grade {name} PATH` first.")
        serve(desk, port, browser)


@app.command()
def report(name: Name, unconfined: Unconfined = False) -> None:
    """Write the class report and the feedback again."""
    from mlcourse.commands import console
    from mlcourse.commands.grade import grade
    from mlcourse.grading.intake import Request

    course = _course(name, unconfined)
    with console.progress_bar() as progress:
        results, changes = grade(course, name, Request(), progress)
    console.show_changes(results, changes)
    console.show_totals(results, results.standings, course.results(name))


@app.command()
def export(
    name: Name,
    out: Annotated[Path, typer.Option(help="The folder for the two files.")],
    sheets: Annotated[
        list[Path] | None,
        typer.Option(*LMS_OPTIONS, metavar="FILE", help="The LMS's own grade file."),
    ] = None,
    column: Annotated[str | None, typer.Option(help="The column to fill.")] = None,
    unconfined: Unconfined = False,
) -> None:
    """Write grades.csv and feedback.zip to upload."""
    from mlcourse.commands import console
    from mlcourse.commands.grade import export

    if not sheets or len(sheets) > 1:
        raise UsageError(f"Give the LMS's grade file, with one of {', '.join(LMS_OPTIONS)}.")
    course = _course(name, unconfined)
    with console.progress_bar() as progress:
        results, changes, advice = export(course, name, sheets[0], column, out, progress)
    console.show_changes(results, changes if results.ran else [])
    for line in advice:
        print(console.printable(line))


@app.command()
def gradescope(
    name: Name,
    minutes: Annotated[int, typer.Option(min=2, help="The autograder's time-out there.")] = 10,
    megabytes: Annotated[int, typer.Option(help="Its container's memory there.")] = 768,
) -> None:
    """Write the Gradescope autograder zip."""
    from mlcourse.commands.gradescope.bundle import write_autograder

    course = find_course(name)
    target = course.root / "gradescope" / f"{name}.zip"
    write_autograder(course, name, target, minutes, megabytes)
    print(f"Wrote {target}. It holds the solutions, so give it to Gradescope alone.")


@app.command()
def demo() -> None:
    """Grade the example class in a scratch course."""
    import tempfile

    from mlcourse.authoring.build import build
    from mlcourse.authoring.init_course import init_course
    from mlcourse.course import Course
    from mlcourse.grading.intake import Request
    from mlcourse.sandbox import obstacle

    init_course(root := Path(tempfile.mkdtemp(prefix="mlcourse-demo-")))
    course = Course.find(root)
    course.settings.unconfined = bool(obstacle())  # The example class is our own code.
    name = next(
        name
        for name in course.assignments()
        if course.examples(name).with_suffix(".toml").is_file()
    )
    print(f"Building {name} and grading its example class in {root}", flush=True)
    build(course, name)
    _grade(course, name, Request(download=course.examples(name)))
