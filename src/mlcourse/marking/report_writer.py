"""Keep the report and the feedback current while people mark."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from sqlalchemy.exc import DatabaseError

from mlcourse.errors import UsageError
from mlcourse.gradebook.rubric import Rubric, read_rubrics
from mlcourse.grading.standing import Standing
from mlcourse.marking.desk import Desk, Regraded
from mlcourse.reporting.publish import publish


class ReportWriter:
    """Writes the pages of changed work at each `tick`, in a thread, so that no marker waits."""

    def __init__(self, desk: Desk, url: str) -> None:
        self.desk, self.url = desk, url
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[set[str]] | None = None

    def tick(self) -> None:
        desk = self.desk
        if self._writing and not self._writing.done():
            return
        self._collect()
        with suppress(UsageError, DatabaseError):  # The markers are told, at their next step.
            try:
                desk.catch_up()
            except Regraded:
                desk.load()
            if desk.changed:
                changed, desk.changed = desk.changed, set()
                rubrics = read_rubrics(desk.gradebook, desk.name)
                self._writing = self._thread.submit(self._write, desk.standings, rubrics, changed)

    def close(self) -> None:
        self._collect()
        self.tick()
        self._collect()

    def _collect(self) -> None:
        if self._writing:
            self.desk.changed |= self._writing.result()
            self._writing = None

    def _write(
        self, rows: list[Standing], rubrics: dict[str, Rubric], changed: set[str]
    ) -> set[str]:
        """Return the owners whose pages are still due."""
        desk = self.desk
        with suppress(OSError), desk.course.locked():
            if desk.is_current:
                publish(desk.course, desk.assignment, rows, rubrics, self.url, changed)
                return set()
        return changed
