"""The commands that make an assignment."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlcourse.cli.shared import Name, NameOrAll, app, find_course

if TYPE_CHECKING:
    from mlcourse.course import Course


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Lay out a complete course folder."""
    from mlcourse.authoring.scaffold import init_course

    init_course(folder)
    print(f"Made a course in {folder}. Change to it, and run `mlcourse build`.")


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME", help="Such as hw03.")]) -> None:
    """Start a new assignment."""
    from mlcourse.authoring.scaffold import new_assignment

    for place in new_assignment(find_course(), name):
        print(f"Wrote {place}")
    build(name)


@app.command()
def build(name: NameOrAll = None) -> None:
    """Make release/NAME/ and register it in the gradebook."""
    from mlcourse.authoring.build import build

    course = find_course()
    for assignment in course.assignments(name):
        if backup := build(course, assignment):
            print(f"Backed up the gradebook to {backup}")
        print(f"Built {course.release(assignment)}")


@app.command()
def verify(
    name: NameOrAll = None,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out the notebook runs.")] = False,
    mutants: Annotated[
        bool,
        typer.Option(
            "--mutants", help="List changes to the solutions that no visible case notices."
        ),
    ] = False,
) -> None:
    """Prove an assignment sound before it goes out."""
    from mlcourse.authoring.verify import verify

    course, sound = find_course(), True
    for assignment in course.assignments(name):
        for claim, faults in verify(course, assignment, quick):
            print(f"{'FAILED' if faults else 'ok':6}  {assignment}: {claim}", flush=True)
            for fault in faults:
                print(" " * 8 + fault.replace("\n", "\n" + " " * 10))
            sound &= not faults
        if mutants:
            _print_mutants(course, assignment)
    raise typer.Exit(0 if sound else 1)


def _print_mutants(course: "Course", name: str) -> None:
    from mlcourse.authoring.mutants import mutation_scores

    for score in mutation_scores(course, name):
        killed = f"{score.total - len(score.survivors)} of {score.total}"
        print(
            f"{'':6}  {name}: the visible cases of {score.task} kill {killed} mutants", flush=True
        )
        for mutant in score.survivors:
            print(f"{'':8}solutions/{name}.py, line {mutant.line} survives as:  {mutant.new}")


@app.command()
def answers(name: Name) -> None:
    """Write the worked notebook, to hand out after the deadline."""
    from mlcourse.authoring.answers import write_answers

    for path in write_answers(find_course(name), name):
        print(f"Wrote {path}")
