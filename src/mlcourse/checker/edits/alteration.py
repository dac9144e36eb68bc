"""One change: a node, what to put in its place, and the words for the slip that it undoes."""

import ast
import copy
from typing import Any, NamedTuple


class Alteration(NamedTuple):
    old: Any
    new: Any
    name: str
    advice: str


def code_of(text: str, *parts: ast.AST) -> ast.expr:
    return ast.parse(text.format(*(f"({ast.unparse(p)})" for p in parts)), mode="eval").body


def altered(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
