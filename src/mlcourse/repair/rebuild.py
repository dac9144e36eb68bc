"""Rebuild a student's notebook: our cells as released, with all their work kept."""

import copy
from collections import Counter, defaultdict
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_task

from mlcourse import code
from mlcourse.assignment.template import Template
from mlcourse.notebooks import grade_id, has_points, is_test, new_cell
from mlcourse.notes import Finding, Note, note
from mlcourse.repair.additions import added_code
from mlcourse.repair.match import Match, as_code, is_attempt, is_edited, squeezed
from mlcourse.repair.reading import Cell
from mlcourse.repair.sanitize_markdown import safe_attachments


@dataclass(frozen=True)
class Slot:
    """One cell of the rebuilt notebook."""

    cell: NotebookNode
    original: NotebookNode | None = None  # The released cell; None for one that the student added.
    handed_in: Cell | None = None  # The student's copy of that.

    @property
    def is_students(self) -> bool:
        """Whether it holds anything that the student wrote."""
        return self.original is None or is_edited(self.cell.source, self.original)


@dataclass(frozen=True)
class Rebuilt:
    template: Template
    slots: list[Slot]
    remarks: list[Note]

    @property
    def notebook(self) -> NotebookNode:
        cells = [NotebookNode(slot.cell, id=f"cell-{n}") for n, slot in enumerate(self.slots)]
        metadata = copy.deepcopy(self.template.release.metadata)
        return NotebookNode(cells=cells, metadata=metadata, nbformat=4, nbformat_minor=5)


def rebuild(found: Match) -> list[Rebuilt]:
    """Return the notebook in the released order and, if they moved our cells, in the student's."""
    template = found.template
    counts: Counter[Finding] = Counter()
    standing, before = _sort_cells(found, counts)
    blocks = [
        [*map(_added, before[number]), *_restored(found, number, standing.get(number), counts)]
        for number in range(len(template.cells))
    ]
    ending = list(map(_added, before[len(template.cells)]))
    remarks = [note(finding, n) for finding, n in counts.items() if n and found.cells]

    positions = {cell: number for number, cell in enumerate(found.cells)}
    theirs = [positions[standing[n]] if n in standing else -1 for n in range(len(blocks))]
    for number in range(1, len(theirs)):  # A cell that is missing follows the one before it.
        theirs[number] = theirs[number] if number in standing else theirs[number - 1]
    as_released = [slot for block in blocks for slot in block] + ending
    if theirs == sorted(theirs):
        return [Rebuilt(template, as_released, remarks)]
    order = sorted(range(len(blocks)), key=theirs.__getitem__)
    return [
        Rebuilt(template, as_released, [*remarks, note(Finding.REORDERED)]),
        Rebuilt(template, [slot for number in order for slot in blocks[number]] + ending, remarks),
    ]


def _sort_cells(found: Match, counts: Counter) -> tuple[dict[int, Cell], dict[int, list[Cell]]]:
    """Return the cell that stands for each of ours, and the student's own to go before each."""
    originals, standing = found.template.cells, dict(found.answers)
    before: dict[int, list[Cell]] = defaultdict(list)
    own: list[Cell] = []
    for given in found.cells:
        place = found.places.get(given)
        if place is not None and place not in found.template.answers:
            standing.setdefault(place, given)
    last = -1
    for cell in [*found.cells, None]:
        place = found.places.get(cell) if cell else len(originals)
        if cell and (place is None or standing.get(place) is not cell):
            counts[Finding.DUPLICATED] += place is not None and bool(grade_id(originals[place]))
            own += _kept_of_extra(cell, place, found, standing)
            continue
        assert place is not None
        # Where tests were deleted, the student's cells go before them, so that they count.
        gap = (n for n in range(last + 1, place) if n not in standing and is_test(originals[n]))
        before[next(gap, place)] += own
        own, last = [], place
    return standing, before


def _kept_of_extra(
    cell: Cell, place: int | None, found: Match, standing: dict[int, Cell]
) -> list[Cell]:
    """Return the student's work from an extra or duplicate cell."""
    method = found.template.method
    if place is None:
        withdrawn_test = cell.marks.get("grade") and not cell.marks.get("solution")
        kept = added_code(cell, None, method) if withdrawn_test else cell
    elif is_locked(original := found.template.cells[place]):
        kept = added_code(cell, original, method) if _is_copy(cell, original) else cell
    elif squeezed(cell.source) in (squeezed(original.source), squeezed(standing[place].source)):
        return []
    elif place in found.answers and original.cell_type == "markdown":
        standing[place].source += f"\n\n{cell.source}" if is_attempt(cell, original) else ""
        return []
    else:
        kept = cell
    return [kept] if kept.source.strip() else []


def _is_copy(cell: Cell, original: NotebookNode) -> bool:
    """Return False for a copy of one of our cells that was then emptied and used as a new one."""
    return not set(cell.source.split("\n")).isdisjoint(filter(None, original.source.split("\n")))


def _restored(found: Match, number: int, cell: Cell | None, counts: Counter) -> list[Slot]:
    """Return one of our cells, with the student's text if it is theirs to write."""
    original = found.template.cells[number]
    restored = new_cell(original.cell_type, original.source, "")
    restored.metadata.update(original.metadata)
    if "attachments" in original:
        restored.attachments = original.attachments
    ours = Slot(restored, original, cell)
    if cell is None:
        counts[Finding.RESTORED] += number in found.template.answers
        wanted = found.template.variables.get(number, set())
        if any(wanted & code.bound_names(own.source) for own in found.own_cells if wanted):
            restored.source = ""  # The answer is in another cell, and our stub would undo it.
        return [ours]
    counts[Finding.UNLABELLED] += bool(grade_id(original)) and cell.grade_id != grade_id(original)
    edited = squeezed(cell.source) != squeezed(original.source)
    if is_locked(original) or is_task(original):
        points = original.metadata.nbgrader.get("points")
        repriced = has_points(original) and cell.marks.get("points", points) != points
        # A cell that is as the student got it was changed by the instructor, and is no repair.
        counts[Finding.RESET] += (edited or repriced) and bool(cell.is_altered)
        added = added_code(cell, original, found.template.method)
        longer = len(cell.source.split()) > len(original.source.split()) + 2
        if cell.kind != "code" and longer and cell.is_altered is not False:
            added = cell  # An answer may have been typed into the question.
        extra = [_added(added)] if added.source else []
        return [*extra, ours] if is_test(original) else [ours, *extra]
    if not edited and (cell.kind == original.cell_type or grade_id(original)):
        return [ours]
    if not grade_id(original):
        return [Slot(_added(cell).cell, original, cell)]
    counts[Finding.RETYPED] += cell.kind != original.cell_type
    source = as_code(cell) if original.cell_type == "code" else cell.source
    answer = _added(Cell(original.cell_type, source, attachments=cell.attachments)).cell
    answer.metadata.update(original.metadata)
    return [Slot(answer, original, cell)]


def _added(cell: Cell) -> Slot:
    made = new_cell("code" if cell.kind == "code" else "markdown", cell.source, "")
    if cell.kind != "code" and (attachments := safe_attachments(cell.attachments)):
        made.attachments = attachments
    return Slot(made)
