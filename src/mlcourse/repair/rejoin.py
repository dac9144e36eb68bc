"""Put together a definition that a slip of the keys has split across cells."""

import ast
import re

from mlcourse import code
from mlcourse.repair.reading import Cell

LOOK_AHEAD = 6  # Cells.


def rejoin_split_cells(cells: list[Cell]) -> tuple[list[Cell], bool]:
    """Return the cells with such pieces joined, and whether there were any."""
    joined: list[Cell] = []
    pending = cells[::-1]
    while pending:
        cell = pending.pop()
        joined.append(cell)
        if cell.kind != "code" or not code.functions(cell.source):
            continue
        while pieces := _continuation(cell.source, pending[: -LOOK_AHEAD - 1 : -1]):
            cell.source = "\n".join([cell.source, *(piece.source for piece in pieces)])
            pending = [other for other in pending if other not in pieces]
    return joined, len(joined) < len(cells)


def _continuation(source: str, following: list[Cell]) -> list[Cell]:
    """Return those of the following cells that continue this one, past text and empty cells."""
    tree = code.parse(source)
    pieces = [cell for cell in following if cell.kind == "code" and cell.source.strip()]
    if tree and not (pieces and _carries_on(tree, pieces[0].source)):
        return []
    for count, cell in enumerate(pieces, start=1):
        source += "\n" + cell.source
        if code.parse(source):
            return pieces[:count]
    return []


def _carries_on(tree: ast.Module, source: str) -> bool:
    first = re.search(r"^([ \t]*)[^\s#]", source, re.MULTILINE)
    if not (first and first[1] and tree.body and isinstance(tree.body[-1], code.Definition)):
        return False
    return not isinstance(tree.body[-1].body[-1], ast.Return)  # Or it is an indented scratch cell.
