"""The application, and what its commands share."""

import atexit
import gc
import io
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
NameOrAll = Annotated[str | None, typer.Argument(metavar="NAME", help="By default, all.")]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mlcourse {version('mlcourse')}")
        raise typer.Exit


@app.callback()
def start(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    # jsonschema imports this optional checker of IRIs, which no notebook needs. It takes 2 s.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # Collecting every 700 objects would take a tenth of a short command.
    atexit.register(gc.freeze)  # Or Python would look through all of nbgrader as it exits.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack the letters of a name.
        sys.stdout.reconfigure(errors="replace")
    context.with_resource(_plain_errors())


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # Typer ends quietly.
    except KeyboardInterrupt:
        print("Interrupted. Nothing is lost: run this again to finish.", file=sys.stderr)
        sys.exit(130)
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        remedy = "Nothing is lost: put that right, and run this again."
        print(f"error: {error}. {remedy}", file=sys.stderr)
        sys.exit(2)


def find_course(name: str | None = None) -> Course:
    from mlcourse.course import Course

    course = Course.find(Path.cwd())
    if name is not None:
        course.assignments(name)
    return course
