"""What the grading commands show in the terminal."""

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

from mlcourse.grading.pipeline import ClassResults
from mlcourse.grading.standing import Standing, Status
from mlcourse.reporting.publish import REPORT, ScoreChange
from mlcourse.reporting.sentences import number, sentence, status, still_to_mark, summary, who

STYLES = {Status.GRADED: "", Status.ATTENTION: "bold yellow", Status.MISSING: "dim"}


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


def show_table(results: ClassResults, rows: list[Standing]) -> None:
    score = Column(f"of {number(results.assignment.total)}", justify="right")
    table = _table("student", Column("status", no_wrap=True), score, "note")
    for row in rows:
        note = summary(row, waiting=False)
        cells = [who(row.student, row.name), status(row), number(row.score), note]
        style = "" if row.only_waits else STYLES[row.status]
        table.add_row(*(Text(printable(cell)) for cell in cells), style=style)
    Console().print(table)


def show_changes(results: ClassResults, changes: list[ScoreChange]) -> None:
    """Show the scores that have changed, and the warnings."""
    if changes:
        table = _table("score changed", "from", "to", "in")
        names = {row.student: who(row.student, row.name) for row in results.standings}
        for change in changes:
            cells = [names[change.student], number(change.before), number(change.after)]
            table.add_row(*(Text(printable(cell)) for cell in [*cells, ", ".join(change.parts)]))
        Console().print(table)
    for notice in results.notices:
        print(f"warning: {printable(sentence(notice))}")


def show_totals(results: ClassResults, rows: list[Standing], folder: Path) -> None:
    counts = Counter(map(status, sorted(rows, key=_rank)))
    owners = {row.card.receipt.owner for row in rows if row.card and row.card.examination.bases}
    skipped = len(owners - results.ran)
    print(", ".join(f"{n} {label}" for label, n in counts.items()) or "No work so far", end="")
    print(f" ({skipped} unchanged, and skipped)." if skipped else ".")
    if waiting := sum(bool(row.waiting) for row in rows):
        print(still_to_mark(results.assignment.name, waiting))
    if results.backup:
        print(f"Backup:       {results.backup}")
    print(f"Feedback:     {folder / 'feedback'}")
    print(f"Class report: {folder / REPORT}")


def _rank(row: Standing) -> tuple[int, bool]:
    return list(Status).index(row.status), not row.only_waits


def _table(first: str, *others: str | Column) -> Table:
    return Table(Column(first, overflow="fold"), *others, box=box.SIMPLE_HEAD)
