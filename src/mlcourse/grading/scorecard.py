"""Put one submission's results and marks together: its scores, and what a person must look at."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from mlcourse.assignment.template import Assignment
from mlcourse.gradebook.ledger import Ledger
from mlcourse.grading.results import Examination
from mlcourse.notes import Finding, Note, note
from mlcourse.submissions.receipts import Receipt, Submission


@dataclass(frozen=True)
class Scorecard:
    assignment: Assignment
    submission: Submission
    examination: Examination
    ledger: Ledger

    @property
    def receipt(self) -> Receipt:
        return self.submission.receipt

    @cached_property
    def by_hand(self) -> dict[str, float]:
        """The scores that a person set, as shares of today's points."""
        marks, points = self.ledger.marks, self.assignment.points
        scores = {key: marks[key].worth(points[key]) for key in marks.keys() & points.keys()}
        return {key: score for key, score in scores.items() if score is not None}

    @cached_property
    def extra_credit(self) -> dict[str, float]:
        marks = self.ledger.marks.items()
        return {key: mark.extra_credit for key, mark in marks if mark.extra_credit}

    @cached_property
    def scores(self) -> dict[str, float | None]:
        """Each cell's score without extra credit, or None while it waits for a person."""
        automatic = self.examination.automatic_score
        return {key: self.by_hand.get(key, automatic(key)) for key in self.assignment.points}

    @cached_property
    def unmarked(self) -> list[str]:
        return [
            k for k, score in self.scores.items() if score is None and self.assignment.points[k]
        ]

    @property
    def is_refused(self) -> bool:
        """Whether there is no score: nothing could be run, and no person has marked it all."""
        return bool(self.examination.refusal and self.unmarked)

    @cached_property
    def parts(self) -> dict[str, float]:
        """Each part's points so far, with extra credit."""
        return {
            part: sum(self.earned(question.key) for question in questions)
            for part, questions in self.assignment.questions_by_part.items()
            if not self.is_refused
        }

    def earned(self, key: str) -> float:
        return (self.scores[key] or 0) + self.extra_credit.get(key, 0)

    @property
    def total(self) -> float | None:
        return None if self.is_refused else sum(self.parts.values())

    @cached_property
    def outdated(self) -> list[str]:
        """The cells whose mark or comment was given for other work than now counts."""
        parts, bases = self.assignment.parts, self.examination.bases
        return [
            key
            for key, mark in self.ledger.marks.items()
            if mark.basis and parts.get(key) in bases and not mark.basis.covers(bases[parts[key]])
        ]

    @cached_property
    def problems(self) -> list[Note]:
        """What is in doubt about the work, other than a refusal and answers still to be marked."""
        found = self.examination.problems
        unsettled = [p for p in found if not (p.cells and self.by_hand.keys() >= set(p.cells))]
        points = self.assignment.points
        above = [key for key, score in self.by_hand.items() if score > points[key] + 1e-9]
        return [
            *self.about_parts(Finding.CHANGED_UNDER_MARK, self.outdated),
            *self.about_parts(Finding.ABOVE_POINTS, above),
            *unsettled,
        ]

    def parts_of(self, cells: Collection[str]) -> list[str]:
        parts = self.assignment.parts
        return list(dict.fromkeys(parts[key] for key in parts if key in cells)) if cells else []

    def about_parts(self, finding: Finding, cells: list[str]) -> list[Note]:
        """Return a note that names the cells' parts, if there are any."""
        return [note(finding, ", ".join(self.parts_of(cells)), cells=cells)] if cells else []
