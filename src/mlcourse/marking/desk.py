"""The class as the markers see it: held in memory, and checked against the gradebook."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from nbgrader.api import Gradebook

from mlcourse.course import Course
from mlcourse.gradebook.marks import current_ledger
from mlcourse.gradebook.rows import Stored, read_class, read_entered, read_points, transaction
from mlcourse.gradebook.rubric import Rubric, read_rubrics
from mlcourse.grading.enter import enter
from mlcourse.grading.intake import Request
from mlcourse.grading.lateness import LatePolicy
from mlcourse.grading.pipeline import ProgressBar, grade_class, open_session
from mlcourse.grading.scorecard import Scorecard
from mlcourse.grading.standing import Standing, with_scorecard


class Regraded(Exception):
    """Another command has graded the work since we loaded it."""


class Desk:
    def __init__(
        self, course: Course, name: str, gradebook: Gradebook, progress: ProgressBar | None = None
    ) -> None:
        self.course, self.name, self.gradebook = course, name, gradebook
        self.changed: set[str] = set()  # Owners whose pages are due to be written.
        self.load(progress)

    def load(self, progress: ProgressBar | None = None) -> None:
        """Derive everything again, as any command does. This waits for a run of `grade`."""
        unconfined, self.course = self.course.settings.unconfined, Course.find(self.course.root)
        self.course.settings.unconfined |= unconfined
        with open_session(self.course, self.name) as session:
            self._entered = read_entered(session.gradebook, self.name)
            results = grade_class(session, Request(), progress)
            due = session.gradebook.find_assignment(self.name).duedate
            self._stamp = self._files_stamp()
        self.assignment, self.roster = results.assignment, results.roster
        self._policy = LatePolicy(self.course, self.name, due)
        self.absent = [row for row in results.standings if not row.card]
        self.rows: dict[str, list[Standing]] = defaultdict(list)  # A group has several.
        self.cards: dict[str, Scorecard] = {}
        for row in results.standings:
            if row.card:
                self.rows[row.card.receipt.owner].append(row)
                self.cards[row.card.receipt.owner] = row.card
        self.changed = set(self.cards)

    @property
    def standings(self) -> list[Standing]:
        present = (row for rows in self.rows.values() for row in rows)
        return sorted([*present, *self.absent], key=lambda row: row.student)

    @property
    def is_current(self) -> bool:
        """Whether no command and no person has changed the work or the settings since `load`."""
        return self._stamp == self._files_stamp()

    def catch_up(self) -> None:
        """Take in what was entered elsewhere: in Formgrader, or through another server."""
        if not self.is_current and not self.course.is_busy:
            self.load()
        self.gradebook.db.rollback()
        entered = read_entered(self.gradebook, self.name)
        if owners := [o for o in self.cards if entered.get(o) != self._entered.get(o)]:
            with self.editing(owners):
                self._entered = entered

    @contextmanager
    def editing(self, owners: Collection[str]) -> Iterator[dict[str, Scorecard]]:
        """Yield these scorecards as they are now, and store those that the caller leaves there.

        Nobody else can write meanwhile. If the caller raises, nothing is stored.
        """
        with transaction(self.gradebook):
            stored = read_class(self.gradebook, self.name, owners)
            if read_points(self.gradebook, self.name) != self.assignment.points:
                raise Regraded
            cards = {owner: self._fresh(owner, stored.get(owner, Stored())) for owner in owners}
            yield cards
            rows = {
                owner: self._rows_with(card, stored.get(owner, Stored()))
                for owner, card in cards.items()
            }
            enter(self.gradebook, self.name, [r for group in rows.values() for r in group], stored)
        self.changed.update(o for o in cards if cards[o].ledger != self.cards[o].ledger)
        self.rows.update(rows)
        self.cards.update(cards)

    def rubric(self, key: str) -> Rubric:
        question, stored = self.assignment.questions[key], read_rubrics(self.gradebook, self.name)
        return stored.get(key, Rubric()).scaled(question.points).with_authors_items(question.scheme)

    def _rows_with(self, card: Scorecard, stored: Stored) -> list[Standing]:
        rows = self.rows[card.receipt.owner]
        return [with_scorecard(row, card, self.roster, self._policy, stored) for row in rows]

    def _fresh(self, owner: str, stored: Stored) -> Scorecard:
        card = self.cards[owner]
        examination, parts = card.examination, self.assignment.parts
        shown = {key: cell.basis for key, cell in stored.ledger.on_display.items()}
        if examination.bases and (
            shown != {key: examination.bases[part] for key, part in parts.items()}
            or any(g.auto_score != examination.automatic_score(k) for k, g in stored.grades.items())
        ):
            raise Regraded
        return replace(card, ledger=current_ledger(stored, self.assignment.points))

    def _files_stamp(self) -> list[int]:
        facts, results = self.course.facts(self.name), self.course.results(self.name)
        paths = [facts / "receipts.json", facts / "roster.json", results / "cache"]
        paths += sorted(self.course.root.glob("*_config.py"))
        return [path.stat().st_mtime_ns if path.exists() else 0 for path in paths]
