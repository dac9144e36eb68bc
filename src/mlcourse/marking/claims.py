"""Who is looking at which answer, so that no two markers get the same. Servers share the file."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing

from mlcourse.course import Course

LEASE = 150  # Seconds. A page renews its claim, and a browser wakes a hidden page once a minute.


class Claims:
    def __init__(self, course: Course, name: str) -> None:
        self._path = course.facts(name) / ".claims.db"
        with course.locked(), closing(self._connect()) as db:  # The lock makes it the group's.
            db.execute(
                "CREATE TABLE IF NOT EXISTS claim (tab PRIMARY KEY, marker, queue, answer, until)"
            )

    def take(
        self, tab: str, marker: str, queue: str, answers: Sequence[str]
    ) -> tuple[str | None, dict[str, str]]:
        """Give up the tab's claim, and claim the first of the answers that is free, if any.

        Return that answer, and who has each of the others that are claimed.
        """
        with closing(self._connect()) as db, db:
            db.execute("DELETE FROM claim WHERE tab = ? OR until < ?", (tab, time.time()))
            taken = dict(db.execute("SELECT answer, marker FROM claim WHERE queue = ?", (queue,)))
            free = next((answer for answer in answers if answer not in taken), None)
            if free is not None:
                claim = (tab, marker, queue, free, time.time() + LEASE)
                db.execute("INSERT INTO claim VALUES (?, ?, ?, ?, ?)", claim)
        return free, taken

    def renew(self, tab: str) -> None:
        with closing(self._connect()) as db, db:
            db.execute("UPDATE claim SET until = ? WHERE tab = ?", (time.time() + LEASE, tab))

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._path)
        db.execute("PRAGMA synchronous = OFF")  # A lost claim costs nothing.
        return db
