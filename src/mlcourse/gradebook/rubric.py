"""A question's rubric: the items that a marker applies, and the score that they give."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import msgspec
from nbgrader.api import Gradebook
from sqlalchemy import select

from mlcourse.files import digest
from mlcourse.gradebook.rows import RUBRICS

AUTHORS_ITEM = re.compile(r"^[# \t]*[-*] +\[([-+]?\d+(?:\.\d+)?)\] +(.+)\n?", re.MULTILINE)


@dataclass(frozen=True)
class RubricItem:
    id: str
    text: str
    points: float  # Negative for a deduction.


@dataclass(frozen=True)
class Rubric:
    items: tuple[RubricItem, ...] = ()
    out_of: float = 0  # The question's points, as they were when the items got theirs.

    def scaled(self, points: float) -> Rubric:
        """Return the rubric with each item worth the same share of today's points."""
        if not points or not self.out_of:
            return replace(self, out_of=self.out_of or points)
        factor = points / self.out_of
        return Rubric(
            tuple(replace(i, points=round(i.points * factor, 10)) for i in self.items), points
        )

    def with_authors_items(self, scheme: str) -> Rubric:
        """Add the mark scheme's lines of the form `- [2] text` that it does not have yet."""
        known = {item.id for item in self.items}
        found = (
            RubricItem(digest(t), t, float(points)) for points, t in AUTHORS_ITEM.findall(scheme)
        )
        return replace(self, items=(*self.items, *(item for item in found if item.id not in known)))

    def applied(self, ids: Collection[str]) -> list[RubricItem]:
        return [item for item in self.items if item.id in ids]

    def score(self, ids: Collection[str]) -> float | None:
        """Add the items up from 0, or from full marks if they are all deductions."""
        points = [item.points for item in self.applied(ids)]
        if not points:
            return None
        start = self.out_of if max(points) < 0 else 0
        return round(min(max(start + sum(points), 0), self.out_of), 10)


def read_rubrics(gradebook: Gradebook, name: str) -> dict[str, Rubric]:
    query = select(RUBRICS.c.cell, RUBRICS.c.rubric).where(RUBRICS.c.assignment == name)
    return {
        key: msgspec.json.decode(text, type=Rubric) for key, text in gradebook.db.execute(query)
    }


def write_rubric(gradebook: Gradebook, name: str, key: str, rubric: Rubric) -> None:
    where = {"assignment": name, "cell": key}
    gradebook.db.execute(RUBRICS.delete().filter_by(**where))
    gradebook.db.execute(RUBRICS.insert(), where | {"rubric": msgspec.json.encode(rubric).decode()})
