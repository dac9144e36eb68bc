"""Put together a definition that a slip of the keys has split across cells."""

import ast
import re

from mlcourse import code
from mlcourse.grading.reading import Cell

MOST_PIECES = 5


def rejoin_split_cells(cells: list[Cell]) -> tuple[list[Cell], bool]:
    """Return the cells with such pieces joined, and whether there were any."""
    joined: list[Cell] = []
    pending = cells[::-1]
    while pending:
        cell = pending.pop()
        joined.append(cell)
        if cell.kind != "code" or not code.functions(cell.source):
            continue
        while count := _continuation(cell.source, pending[: -MOST_PIECES - 1 : -1]):
            cell.source = "\n".join([cell.source, *(pending.pop().source for _ in range(count))])
    return joined, len(joined) < len(cells)


def _continuation(source: str, following: list[Cell]) -> int:
    """Return how many of the following cells continue this one."""
    tree = code.parse(source)
    for count, cell in enumerate(following, start=1):
        if cell.kind != "code" or (tree and count == 1 and not _carries_on(tree, cell.source)):
            break
        source += "\n" + cell.source
        if code.parse(source):
            return count
    return 0


def _carries_on(tree: ast.Module, source: str) -> bool:
    first = re.search(r"^([ \t]*)[^\s#]", source, re.MULTILINE)
    if not (first and first[1] and tree.body and isinstance(tree.body[-1], code.Definition)):
        return False
    return not isinstance(tree.body[-1].body[-1], ast.Return)  # Or it is an indented scratch cell.
