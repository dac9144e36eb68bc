"""Find which cell of the assignment each of a student's cells is, whatever metadata survives."""

import ast
import functools
import re
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode
from rapidfuzz import fuzz

from mlcourse import code
from mlcourse.grading.assignment import Template
from mlcourse.grading.reading import Cell
from mlcourse.notebooks import grade_id

SIMILAR = 80  # Percent. An edited copy of a cell scores above this, and another cell far below.
FENCE = re.compile(r"^ {0,3}(```|~~~).*$", re.MULTILINE)


def squeezed(source: str) -> str:
    """Return the text without its blank lines and trailing spaces."""
    return "\n".join(line.rstrip() for line in source.split("\n") if line.strip())


def is_attempt(cell: Cell, original: NotebookNode) -> bool:
    return squeezed(cell.source) not in ("", squeezed(original.source)) and not code.is_stub(
        cell.source
    )


def as_code(cell: Cell) -> str:
    """Return the code in a cell, even if the cell was turned into text."""
    if cell.kind == "code":
        return cell.source
    pieces = FENCE.split(cell.source)[::2]
    return "\n".join(pieces[1::2]).strip("\n") if len(pieces) > 1 else cell.source


@dataclass
class Match:
    template: Template
    cells: list[Cell]
    places: dict[Cell, int] = field(default_factory=dict)  # Positions in the template.
    answers: dict[int, Cell] = field(default_factory=dict)  # The cell that stands for each answer.

    @functools.cached_property
    def attempted(self) -> set[int]:
        """The positions of the answers that were worked on."""
        written = {name for cell in self.cells for name in _written_functions(as_code(cell))}
        return {
            number
            for number, names in self.template.answers.items()
            if written.intersection(names)
            or (not (names and self.template.checked) and self._is_edited(number))
        }

    def _is_edited(self, number: int) -> bool:
        return number in self.answers and is_attempt(
            self.answers[number], self.template.cells[number]
        )

    @property
    def is_blank(self) -> bool:
        return not self.attempted and not any(map(self._is_edited, self.answers))

    @property
    def resemblance(self) -> float:
        """From 0, for another homework, to 1."""
        template = self.template
        texts = {squeezed(cell.source) for cell in self.cells}
        by_text = sum(squeezed(c.source) in texts for c in template.cells) / len(template.cells)
        defined = {name for cell in self.cells for name in code.functions(as_code(cell))}
        by_name = len(defined.intersection(template.functions)) / max(len(template.functions), 1)
        ids = {c.grade_id for c in self.cells if c.marks.get("solution") or c.marks.get("grade")}
        own = ids & template.parts.keys()
        by_id = len(own) / max(len(ids), len(template.parts), 1)
        foreign = len(ids) > 2 * len(own)
        sure = max(by_text, by_name) >= 0.5 or (by_id >= 0.5 and by_text >= 0.2)
        return (by_text + by_name + by_id) / 3 if sure or (by_name and not foreign) else 0


def _written_functions(source: str) -> list[str]:
    """Return the functions that the code defines, but for stubs and `return 0` placeholders."""
    texts = code.statements(source) if "def " in source else []
    return [name for text in texts if not _is_placeholder(text) for name in code.functions(text)]


def _is_placeholder(source: str) -> bool:
    if not (tree := code.parse(source)):
        return False
    returned = [n.value for n in ast.walk(tree) if isinstance(n, ast.Return | ast.Yield)]
    return len(returned) < 2 and all(isinstance(value, ast.Constant | None) for value in returned)


def match(template: Template, cells: list[Cell]) -> Match:
    found = Match(template, cells)
    _by_label_or_text(found)
    for number in template.answers:
        _pick_answer(found, number)
    _by_likeness(found)
    for number in template.answers.keys() - found.answers.keys():
        _by_position(found, number)
    return found


def _by_label_or_text(found: Match) -> None:
    originals = list(enumerate(found.template.cells))
    by_grade_id = {grade_id(cell): number for number, cell in originals if grade_id(cell)}
    by_id = {cell.id: number for number, cell in originals if "id" in cell}
    by_text = defaultdict(list)
    for number, original in originals:
        by_text[squeezed(original.source)].append(number)
    last = -1
    for cell in found.cells:
        place = by_grade_id.get(cell.grade_id, by_id.get(cell.id))
        if place is None and cell.source.strip() and (alike := by_text.get(squeezed(cell.source))):
            place = next((number for number in alike if number > last), alike[-1])
        if place is not None:
            found.places[cell] = last = place


def _pick_answer(found: Match, number: int) -> None:
    """Choose the first cell that answers. Later copies stay where they are, and still run."""
    original, names = found.template.cells[number], set(found.template.answers[number])
    free = [cell for cell in found.cells if cell not in found.answers.values()]
    labelled = [cell for cell in free if found.places.get(cell) == number]
    prose = {n for n, cell in enumerate(found.template.cells) if cell.cell_type == "markdown"}
    others = (c for c in free if c not in found.places or found.places[c] in prose)  # Or merged.
    unlabelled = sorted(others, key=lambda cell: cell.kind != "code")
    choices = (
        (c for c in labelled + unlabelled if names & set(_written_functions(as_code(c)))),
        (c for c in labelled if is_attempt(c, original)),
        labelled,
    )
    if cell := next((cell for choice in choices for cell in choice), None):
        found.answers[number], found.places[cell] = cell, number


def _by_likeness(found: Match) -> None:
    taken = {*found.places.values(), *found.template.answers}
    for number, original in enumerate(found.template.cells):
        if number not in taken:
            free = [
                c for c in found.cells if c not in found.places and c.kind == original.cell_type
            ]
            scores = [fuzz.ratio(c.source, original.source, score_cutoff=SIMILAR) for c in free]
            if any(scores):
                found.places[free[scores.index(max(scores))]] = number


def _by_position(found: Match, number: int) -> None:
    """Take a cell of the right kind from where the answer should be, after its statement."""
    original, after = found.template.cells[number], number == 0
    if found.template.answers[number] and found.template.checked:
        return  # A function is found by its name or not at all.
    for cell in found.cells:
        if cell in found.places:
            after = found.places[cell] == number - 1
        elif after and cell.kind == original.cell_type and cell.source.strip():
            found.answers[number], found.places[cell] = cell, number
            return
