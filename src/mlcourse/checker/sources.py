"""Read the student's code as it was typed. IPython keeps each cell's text in `linecache`."""

import ast
import linecache
import math
from typing import Any

LONGEST = 60


def parsed(file: str) -> ast.Module:
    """Return a cell's tree, whose nodes keep the cell's lines for `quoted`."""
    lines = linecache.getlines(file)
    tree = ast.parse("".join(lines))
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            vars(node)["lines"] = lines
    return tree


def written_at(tree: ast.AST, line: int, column: int | None = None) -> Any:
    """Return the innermost statement that covers a place."""
    place = (line, math.inf if column is None else column)
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    begun = [node for node in statements if (node.lineno, node.col_offset) <= place]
    return [node for node in begun if line <= (node.end_lineno or 0)][-1]


def first_line(node: Any, file: str) -> str:
    return linecache.getline(file, node.lineno).strip()


def header(statement: ast.AST) -> list[ast.expr]:
    """Return a statement's own expressions, without those of the statements in its body."""
    return [child for child in ast.iter_child_nodes(statement) if isinstance(child, ast.expr)]


def called_name(call: ast.AST) -> str:
    """Return `sum` for `np.sum(x)`, `x.sum()` and `sum(x)`."""
    function = getattr(call, "func", None)
    return getattr(function, "attr", getattr(function, "id", ""))


def quoted(node: Any) -> str:
    """Return a piece of code for use in a sentence: as it was typed, if it fills one line."""
    if hasattr(node, "lines") and node.lineno == node.end_lineno:
        text = node.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()
    else:
        text = ast.unparse(node).partition("\n")[0]
    return f"`{text if len(text) <= LONGEST else text[: LONGEST - 3] + '...'}`"
