"""What people entered for one submission, with the work and the points that it was given for.

nbgrader keeps only the number and the comment. The rest is in a table of ours in the same
database, so that a backup holds both or neither.
"""

from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Basis:
    """Fingerprints of the work that one part's marks rest on."""

    version: str  # Of all the files.
    answer: str  # Of the part's answer cells.
    context: str = ""  # Of the student's cells around them, and the tests' verdicts; if known.

    def covers(self, now: Basis) -> bool:
        """Return whether a mark that was given for this work also holds for the work `now`."""
        same_part = self.answer == now.answer and self.context in ("", now.context)
        return self.version == now.version or same_part


UNSURE = Basis("unsure", "unsure")  # Covers nothing, so a person is asked.


@dataclass(frozen=True)
class Mark:
    """What a person entered for one cell."""

    score: float | None
    out_of: float
    extra_credit: float | None = None
    comment: str = ""
    basis: Basis | None = None  # None until we first grade work that was marked without us.
    marker: str = ""  # "" for Formgrader, which does not say.
    items: tuple[str, ...] = ()  # The ids of the rubric items that apply.

    def worth(self, points: float) -> float | None:
        """Return the score as the same share of today's points."""
        if self.score is None or points == self.out_of or not self.out_of:
            return self.score
        return round(self.score * points / self.out_of, 10)


@dataclass(frozen=True)
class OnDisplay:
    """What Formgrader shows for one cell. Whatever is entered there was entered for this."""

    points: float
    basis: Basis | None = None
    flag: str = ""  # If its mark is outdated: the cell on which *Resolve* confirms it.


@dataclass(frozen=True)
class Ledger:
    """One submission's marks and what they were given for, by cell."""

    marks: dict[str, Mark] = field(default_factory=dict)
    on_display: dict[str, OnDisplay] = field(default_factory=dict)
    accepted: dict[str, str] = field(default_factory=dict)  # Who dismissed each problem.
    author: str = ""  # Whose work it is, if a person had to say: an id on the roster.
    revision: int = 0  # Counts the changes by people, so that an older gradebook is noticed.
    name: str = ""  # The student's name as we entered it. Any other was entered by a person.

    def edited(self, **changes: Any) -> Ledger:
        """Return the ledger after a person's changes."""
        new = replace(self, **changes)
        return self if new == self else replace(new, revision=self.revision + 1)
