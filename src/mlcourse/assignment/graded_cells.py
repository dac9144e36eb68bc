"""The cells of a notebook that have points, each with its heading and its statement."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nbgrader.utils import is_solution

from mlcourse.notebooks import CHECK_CALL, grade_id, has_points, is_test

if TYPE_CHECKING:
    from mlcourse.assignment.template import Template

HEADING = re.compile(r"^#{1,6} +(.+?)[ #]*$", re.MULTILINE)


@dataclass(frozen=True)
class GradedCell:
    """A cell that has points."""

    key: str
    part: str
    points: float
    by_hand: bool
    title: str  # The property that it checks, or else its id.
    heading: str  # The nearest one above it, or "".
    statement: str  # The text from that heading down to it.
    is_code: bool
    scheme: str  # The instructor's own text of the cell: model answer, mark scheme and all.


def graded_cells(template: Template, parts: Mapping[str, str], several: bool) -> list[GradedCell]:
    """If the assignment has `several` notebooks, each heading starts with its notebook's name."""
    questions, heading = [], ""
    prefix = f"{template.name}: " if several else ""
    statement: list[str] = []
    for cell in template.cells:
        if cell.cell_type == "markdown" and not is_solution(cell):
            if headings := HEADING.findall(cell.source):
                heading, statement = headings[-1], []
            statement.append(cell.source)
        if has_points(cell):
            call = CHECK_CALL.search(cell.source) if is_test(cell) else None
            question = GradedCell(
                key=template.key(cell),
                part=parts[template.key(cell)],
                points=float(cell.metadata.nbgrader.points),
                by_hand=not is_test(cell),
                title=(call and call["property"]) or grade_id(cell),
                heading=prefix + heading if heading else "",
                statement="\n\n".join(statement),
                is_code=cell.cell_type == "code",
                scheme=template.solved.get(grade_id(cell), ""),
            )
            questions.append(question)
    return questions
