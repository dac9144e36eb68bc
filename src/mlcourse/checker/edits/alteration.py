"""One change: a node, what to put in its place, and the words for the slip that it undoes."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ..sources import quoted

NP = "_numpy"  # The name under which an edited function finds NumPy.
SMALL = "_small"  # Of `repairs.small`, for a change that could square the size of an array.


class Alteration(NamedTuple):
    old: Any
    new: Any
    name: str
    advice: str


class Definition:
    """A function's syntax tree, with the nodes that may be changed: all but its asserts."""

    def __init__(self, tree: ast.FunctionDef) -> None:
        self.tree = tree
        self.parents = {child: up for up in ast.walk(tree) for child in ast.iter_child_nodes(up)}
        lines = (line for line in tree.body if not isinstance(line, ast.Assert))
        self.nodes = [tree, *(node for line in lines for node in ast.walk(line))]

    @cached_property
    def variables(self) -> dict[str, int]:
        """The parameters and local variables, each with the line that first sets it."""
        lines = {parameter.arg: 0 for parameter in self.tree.args.args}
        for node in self.nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                lines[node.id] = min(node.lineno, lines.get(node.id, node.lineno))
        return {name: line for name, line in lines.items() if name not in ("self", "_")}

    @cached_property
    def unused(self) -> list[str]:
        """The variables that are set and never read."""
        names = (node for node in self.nodes if isinstance(node, ast.Name))
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        return [name for name in self.variables if name not in read]

    def around(self, node: ast.AST) -> Iterator[Any]:
        """Yield the nodes that hold this one, the nearest first."""
        while node in self.parents:
            yield (node := self.parents[node])

    def place(self, node: ast.AST) -> str:
        """Return the code around a node, by which the student can find it."""
        holders = (up for up in self.around(node) if isinstance(up, ast.expr | ast.stmt))
        return quoted(next(up for up in holders if not isinstance(up, ast.Tuple | ast.Slice)))


def code_of(text: str, *parts: ast.AST) -> ast.expr:
    return ast.parse(text.format(*(f"({ast.unparse(p)})" for p in parts)), mode="eval").body


def altered(node: Any, **fields: Any) -> Any:
    changed = ast.AST.__new__(type(node))  # Far quicker than `copy.copy`, and a search makes many.
    vars(changed).update(vars(node), **fields)
    return changed
