"""Find which cell of the assignment each of a student's cells is, whatever metadata survives."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from nbformat import NotebookNode
from rapidfuzz import fuzz

from mlcourse import code
from mlcourse.assignment.template import Template
from mlcourse.engine.job import Method
from mlcourse.notebooks import grade_id
from mlcourse.repair.reading import Cell

SIMILAR = 80  # Percent. An edited copy of a cell scores above this, and another cell far below.
FENCE = re.compile(r"^ {0,3}(```|~~~).*$", re.MULTILINE)


@functools.lru_cache(maxsize=1024)
def squeezed(source: str) -> str:
    """Return the text without its blank lines and trailing spaces."""
    return "\n".join(line.rstrip() for line in source.split("\n") if line.strip())


def is_edited(source: str, original: NotebookNode) -> bool:
    return squeezed(source) not in ("", squeezed(original.source))


def is_attempt(cell: Cell, original: NotebookNode) -> bool:
    return is_edited(cell.source, original) and not code.is_stub(cell.source)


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
    def own_cells(self) -> set[Cell]:
        """The cells, but for those of ours that are as we released them and are no answers."""
        cells = enumerate(self.template.cells)
        ours = {cell.source for number, cell in cells if number not in self.template.answers}
        return {cell for cell in self.cells if cell.source not in ours}

    @functools.cached_property
    def attempted(self) -> set[int]:
        """The positions of the answers that were worked on."""
        written = {name for cell in self.own_cells for name in _written_names(as_code(cell))}
        return {
            number
            for number, names in self.template.answers.items()
            if written.intersection(names)
            or (not _goes_by_name(self.template, number) and self._is_attempted(number))
        }

    def _is_attempted(self, number: int) -> bool:
        return number in self.answers and is_attempt(
            self.answers[number], self.template.cells[number]
        )

    @property
    def is_blank(self) -> bool:
        return not self.attempted and not any(map(self._is_attempted, self.answers))

    @property
    def resemblance(self) -> float:
        """From 0, for another homework, to 1."""
        template = self.template
        texts = {squeezed(cell.source) for cell in self.cells}
        fixed = [cell for n, cell in enumerate(template.cells) if n not in template.answers]
        by_text = _share(squeezed(cell.source) in texts for cell in fixed or template.cells)
        defined = {name for c in self.own_cells for name in _written_names(as_code(c), True)}
        by_name = _share(name in defined for name in template.names)
        by_variable = _share(n in defined for names in template.variables.values() for n in names)
        ids = {c.grade_id for c in self.cells if c.marks.get("solution") or c.marks.get("grade")}
        own = ids & template.parts.keys()
        by_id = len(own) / max(len(ids), len(template.parts), 1)
        foreign = len(ids) > 2 * len(own)
        sure = max(by_text, by_name) >= 0.5 or (by_id >= 0.5 and by_text >= 0.2)
        likely = by_name or by_variable >= 0.5 or (by_variable and by_text >= 0.2)
        signs = by_text + max(by_name, by_variable) + by_id
        return signs / 3 if sure or (likely and not foreign) else 0


def _share(flags: Iterable[bool]) -> float:
    return fmean(list(flags) or [0])


def _goes_by_name(template: Template, number: int) -> bool:
    """Return whether the answer is found by its name or not at all, as our checker finds it."""
    return template.method is Method.CHECKER and bool(template.answers[number])


@functools.lru_cache(maxsize=1024)
def _written_names(source: str, with_placeholders: bool = False) -> set[str]:
    """Return the names that the code defines, but for stubs and `return 0` placeholders."""
    texts = code.statements(source) if re.search(r"def |class |=", source) else []
    kept = (text for text in texts if with_placeholders or not _is_placeholder(text))
    return {name for text in kept for name in [*code.functions(text), *code.bound_names(text)]}


def _is_placeholder(source: str) -> bool:
    if not (tree := code.parse(source)) or not tree.body:
        return False
    if isinstance(statement := tree.body[0], ast.Assign | ast.AnnAssign):
        return isinstance(statement.value, ast.Constant) and statement.value.value in (None, ...)
    if not isinstance(statement, ast.FunctionDef):
        return code.is_stub(source)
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
    for number in sorted(template.answers.keys() - found.answers.keys()):
        _by_variables(found, number)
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
    merged = (c for c in free if found.places.get(c) in prose and c in found.own_cells)
    others = [*(c for c in free if c not in found.places), *merged]
    unlabelled = sorted(others, key=lambda cell: cell.kind != "code")
    choices = (
        (c for c in labelled + unlabelled if names & _written_names(as_code(c))),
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
    if _goes_by_name(found.template, number):
        return
    for cell in found.cells:
        if cell in found.places:
            after = found.places[cell] == number - 1
        elif after and cell.kind == original.cell_type and cell.source.strip():
            found.answers[number], found.places[cell] = cell, number
            return


def _by_variables(found: Match, number: int) -> None:
    """Take the first code cell that sets a variable which the tests want from this answer."""
    for cell in found.cells:
        free = cell.kind == "code" and cell not in found.places
        if free and found.template.variables[number] & code.bound_names(cell.source):
            found.answers[number], found.places[cell] = cell, number
            return
