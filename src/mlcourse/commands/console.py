"""What `grade` shows in the terminal."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table
from rich.text import Text

from mlcourse.commands.grade import Outcome
from mlcourse.reporting.pages import REPORT
from mlcourse.reporting.spreadsheet import number

STYLES = {"graded": "", "attention": "bold yellow", "missing": "dim"}


def printable(text: str) -> str:
    """Return text from a submission without the characters that would steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


@contextmanager
def progress_bar() -> Iterator[Callable[[int], Callable[[], None]]]:
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), refresh_per_second=2)

    def start(total: int) -> Callable[[], None]:
        task = bar.add_task("Grading", total=total)
        bar.start()
        return lambda: bar.advance(task)

    try:
        yield start
    finally:
        if bar.tasks:
            bar.stop()


def show(outcome: Outcome, results: Path) -> None:
    total = number(sum(outcome.assignment.points.values()))
    table = _table("student", "status", Column(f"of {total}", justify="right"), "note")
    for row in outcome.rows:
        cells = [row.student, row.status, number(row.score), row.note]
        table.add_row(*(Text(printable(cell)) for cell in cells), style=STYLES[row.status])
    Console().print(table)

    if outcome.changes:
        changes = _table("score changed", "from", "to", "in")
        for change in outcome.changes:
            cells = [change.student, number(change.before), number(change.after)]
            changes.add_row(*(Text(printable(cell)) for cell in [*cells, ", ".join(change.parts)]))
        Console().print(changes)
    for warning in outcome.warnings:
        print(f"warning: {printable(warning)}")
    counts = Counter(row.status for row in outcome.rows)
    print(", ".join(f"{counts[status]} {status}" for status in STYLES if counts[status]), end="")
    print(f" ({outcome.skipped} unchanged, and skipped)." if outcome.skipped else ".")
    if outcome.backup:
        print(f"Backup:       {outcome.backup}")
    print(f"Feedback:     {results / 'feedback'}")
    print(f"Class report: {results / REPORT}")


def _table(first: str, *others: str | Column) -> Table:
    return Table(Column(first, overflow="fold"), *others, box=box.SIMPLE_HEAD)
