"""Read the student's code as it was typed. IPython keeps each cell's text in `linecache`."""

import ast
import linecache
import math
from typing import Any

LONGEST = 60


def parsed(file: str) -> ast.Module:
    return ast.parse("".join(linecache.getlines(file)))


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


def quoted(node: ast.AST) -> str:
    """Return a piece of code for use in a sentence."""
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text if len(text) <= LONGEST else text[: LONGEST - 3] + '...'}`"
