"""Rebuild a student's notebook: our cells as released and in order, with all their work kept."""

import ast
import copy
from collections import Counter, defaultdict

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_task

from mlcourse import code
from mlcourse.grading.defuse import defuse_markdown, safe_attachments
from mlcourse.grading.match import Match, as_code, is_attempt, squeezed
from mlcourse.grading.reading import Cell
from mlcourse.notebooks import grade_id, has_points, has_tag, is_test, new_cell

REPAIRS = {
    "unlabelled": "identified {} without metadata",
    "missing": "restored {} of the current release that it lacked",
    "changed": "reset the text or points of {} to the current release",
    "retyped": "changed back the type of {}",
    "duplicate": "found {} more than once",
    "moved": "put the cells back in order",
}
DEFINING = code.Definition | ast.Assign | ast.AnnAssign | ast.Try


def repair(found: Match) -> tuple[NotebookNode, list[str]]:
    """Return the notebook to grade, and a note for each kind of repair."""
    counts: Counter[str] = Counter()
    standing, before = _sort_cells(found, counts)
    cells: list[NotebookNode] = []
    for number, original in enumerate(found.template.cells):
        cells += [_students(cell) for cell in before[number]]
        cells += _restored(original, standing.get(number), found.template.checked, counts)
    cells += [_students(cell) for cell in before[len(found.template.cells)]]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    metadata = copy.deepcopy(found.template.release.metadata)
    notebook = NotebookNode(cells=cells, metadata=metadata, nbformat=4, nbformat_minor=5)
    notes = [REPAIRS[kind].format(f"{n} cell{'s' * (n > 1)}") for kind, n in counts.items() if n]
    return notebook, notes if found.cells else []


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
            counts["duplicate"] += place is not None and bool(grade_id(originals[place]))
            own += _own_share(cell, place, found, standing)
            continue
        assert place is not None
        counts["moved"] += place < last
        # Where tests were deleted, the student's cells go before them, so that they count.
        gap = (n for n in range(last + 1, place) if n not in standing and is_test(originals[n]))
        before[next(gap, place)] += own
        own, last = [], place
    return standing, before


def _own_share(
    cell: Cell, place: int | None, found: Match, standing: dict[int, Cell]
) -> list[Cell]:
    """Return what is to be kept of a cell that stands for none of ours."""
    if place is None:
        withdrawn_test = cell.marks.get("grade") and not cell.marks.get("solution")
        kept = _additions(cell, None, found.template.checked) if withdrawn_test else cell
    elif is_locked(original := found.template.cells[place]):
        kept = (
            _additions(cell, original, found.template.checked) if _is_copy(cell, original) else cell
        )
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


def _additions(cell: Cell, original: NotebookNode | None, checked: bool) -> Cell:
    """Return what a student wrote into one of our cells, but nothing that would replace ours.

    Where tests run beside the student's code, or the cell only draws, that is just definitions.
    """
    released = original.source if original else ""
    if cell.kind != "code" or cell.source == released:
        return Cell("code", "")
    ours, names = code.statements(released), code.bound_names(released)
    anything = checked and original is not None and not has_tag(original, "figure")
    kept = []
    for text in code.statements(cell.source):
        if text in ours or "_checks." in text or not (tree := code.parse(text)):
            continue
        bound = code.bound_names(text)
        if isinstance(tree.body[0], ast.Import | ast.ImportFrom):
            kept += [text] if bound - names else []
        elif bound.isdisjoint(names) and (
            anything or (bound and isinstance(tree.body[0], DEFINING))
        ):
            kept.append(text)
    return Cell("code", "\n".join(kept))


def _restored(
    original: NotebookNode, cell: Cell | None, checked: bool, counts: Counter
) -> list[NotebookNode]:
    """Return one of our cells, with the student's text if it is theirs to write."""
    restored = new_cell(original.cell_type, original.source, "")
    restored.metadata.update(original.metadata)
    if "attachments" in original:
        restored.attachments = original.attachments
    if cell is None:
        counts["missing"] += bool(grade_id(original))
        return [restored]
    counts["unlabelled"] += bool(grade_id(original)) and cell.grade_id != grade_id(original)
    edited = squeezed(cell.source) != squeezed(original.source)
    if is_locked(original) or is_task(original):
        points = original.metadata.nbgrader.get("points")
        counts["changed"] += edited or (
            has_points(original) and cell.marks.get("points", points) != points
        )
        added = _additions(cell, original, checked)
        extra = [_students(added)] if added.source else []
        return [*extra, restored] if is_test(original) else [restored, *extra]
    if not edited and (cell.kind == original.cell_type or grade_id(original)):
        return [restored]
    if not grade_id(original):
        return [_students(cell)]
    counts["retyped"] += cell.kind != original.cell_type
    source = as_code(cell) if original.cell_type == "code" else cell.source
    answer = _students(Cell(original.cell_type, source, attachments=cell.attachments))
    answer.metadata.update(original.metadata)
    return [answer]


def _students(cell: Cell) -> NotebookNode:
    if cell.kind == "code":
        return new_cell("code", cell.source, "")
    text = new_cell("markdown", defuse_markdown(cell.source), "")
    if attachments := safe_attachments(cell.attachments):
        text.attachments = attachments
    return text
