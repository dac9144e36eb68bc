"""Keep what a student wrote into one of our locked cells, when that cell is put back."""

import ast

from nbformat import NotebookNode

from mlcourse import code
from mlcourse.engine.job import Method
from mlcourse.notebooks import has_tag
from mlcourse.repair.reading import Cell

DEFINING = code.Definition | ast.Assign | ast.AnnAssign | ast.Try


def added_code(cell: Cell, original: NotebookNode | None, method: Method) -> Cell:
    """Return what the student added to the cell, but nothing that would replace ours.

    Where tests run beside the student's code, or the cell only draws, that is just definitions.
    `original` is None for a test that has since been withdrawn.
    """
    released = original.source if original else ""
    if cell.kind != "code" or cell.source == released:
        return Cell("code", "")
    ours, names = code.statements(released), code.bound_names(released)
    anything = method is Method.CHECKER and original is not None and not has_tag(original, "figure")
    kept = []
    for text in code.statements(cell.source):
        if text in ours or "_checks." in text or not (tree := code.parse(text)) or not tree.body:
            continue
        bound = code.bound_names(text)
        if isinstance(tree.body[0], ast.Import | ast.ImportFrom):
            kept += [text] if bound - names else []
        elif bound.isdisjoint(names) and (
            anything or (bound and isinstance(tree.body[0], DEFINING))
        ):
            kept.append(text)
    return Cell("code", "\n".join(kept))
