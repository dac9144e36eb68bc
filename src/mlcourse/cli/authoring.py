"""The commands that make an assignment."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mlcourse.cli.shared import Name, NameOrAll, app, find_course

if TYPE_CHECKING:
    from mlcourse.course import Course


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or a course.")],
) -> None:
    """Lay out a complete course folder, or bring one up to date."""
    from mlcourse.authoring.init_course import init_course

    done = init_course(folder)
    if done.is_new:
        print(f"Made a course in {folder}. Change to it, and run `mlcourse build`.")
        return
    for verb, files in [
        ("Added", done.added),
        ("Updated", done.updated),
        ("Removed", done.removed),
    ]:
        for file in files:
            print(f"{verb} {file}")
    for file in done.kept:
        print(f"Kept your {file}, which differs from ours")
    if done.kept:
        print(f"Ours are in {done.home}, to compare with.")
    changed = done.added or done.updated or done.removed
    print("Now run `mlcourse build`." if changed else "There was nothing to bring in.")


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
        built = build(course, assignment)
        if built.backup:
            print(f"Backed up the gradebook to {built.backup}")
        print(f"Built {course.release(assignment)}")
        if built.changed:
            print(f"  If it is out already, students need these again: {', '.join(built.changed)}")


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
    from mlcourse.commands.verify import verify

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


def _print_mutants(course: Course, name: str) -> None:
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
