"""The command line: each command parses, calls a step and prints.

Steps are imported inside the commands, because nbgrader takes seconds to import and `--help`
should not wait for it.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlcourse.errors import UsageError

if TYPE_CHECKING:
    from mlcourse.course import Course

app = typer.Typer(
    help="Build, verify and grade notebook assignments with nbgrader.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Name = Annotated[str, typer.Argument(metavar="NAME", help="The assignment, such as hw02.")]
NameOrAll = Annotated[str | None, typer.Argument(metavar="[NAME]", help="By default, all.")]


@app.callback()
def start(context: typer.Context) -> None:
    # jsonschema imports this optional checker of IRIs, which no notebook needs. It takes 2 s.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    context.with_resource(_plain_errors())


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # Typer ends quietly.
    except (UsageError, OSError) as error:
        remedy = " Nothing is lost: put that right, and run this again."
        print(
            f"error: {error}{f'.{remedy}' if isinstance(error, OSError) else ''}", file=sys.stderr
        )
        sys.exit(2)


def _course(name: str | None = None) -> "Course":
    from mlcourse.course import Course

    course = Course.find(Path.cwd())
    if name is not None:
        course.assignments(name)
    return course


@app.command()
def build(name: NameOrAll = None) -> None:
    """Make release/NAME/ and register it in the gradebook."""
    from mlcourse.authoring.build import build

    course = _course()
    for assignment in course.assignments(name):
        if backup := build(course, assignment):
            print(f"Backed up the gradebook to {backup}")
        print(f"Built {course.release(assignment)}")


@app.command()
def verify(
    name: NameOrAll = None,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out the notebook runs.")] = False,
) -> None:
    """Prove an assignment sound before it goes out."""
    from mlcourse.authoring.verify import verify

    course, sound = _course(), True
    for assignment in course.assignments(name):
        for claim, faults in verify(course, assignment, quick):
            print(f"{'FAILED' if faults else 'ok':6}  {assignment}: {claim}", flush=True)
            for fault in faults:
                print(" " * 8 + fault.replace("\n", "\n" + " " * 10))
            sound &= not faults
    raise typer.Exit(0 if sound else 1)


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
    course = _course(name)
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
    for note in export(_course(name), name, "canvas" if canvas else "moodle", sheet, column, out):
        print(printable(note))


@app.command()
def answers(name: Name) -> None:
    """Write the worked notebook, to hand out after the deadline."""
    from mlcourse.authoring.answers import write_answers

    for path in write_answers(_course(name), name):
        print(f"Wrote {path}")


@app.command()
def gradescope(name: Name) -> None:
    """Write the Gradescope autograder zip."""
    from mlcourse.commands.gradescope import write_autograder

    course = _course(name)
    write_autograder(course, name, target := course.root / "gradescope" / f"{name}.zip")
    print(f"Wrote {target}. It holds the solutions, so give it to Gradescope alone.")


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME", help="Such as hw03.")]) -> None:
    """Start a new assignment."""
    from mlcourse.authoring.scaffold import new_assignment

    for place in new_assignment(_course(), name):
        print(f"Wrote {place}")
    build(name)


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Lay out a complete course folder."""
    from mlcourse.authoring.scaffold import init_course

    init_course(folder)
    print(f"Made a course in {folder}. Change to it, and run `mlcourse build`.")


@app.command()
def demo() -> None:
    """In a scratch course: build, grade the example class, and show the results."""
    import tempfile

    from mlcourse.authoring.scaffold import init_course
    from mlcourse.course import Course
    from mlcourse.engine.sandbox import obstacle

    init_course(root := Path(tempfile.mkdtemp(prefix="mlcourse-demo-")))
    course = Course.find(root)
    course.settings.unconfined = bool(obstacle())  # The example class is our own code.
    name = next(name for name in course.assignments() if course.examples(name).is_dir())
    print(f"Building {name} and grading its example class in {root}", flush=True)
    _grade(course, name, course.examples(name), None, None, 0)
