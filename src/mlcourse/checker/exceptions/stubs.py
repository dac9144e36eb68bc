"""Tell an untouched stub from an answer that still holds the stub's `raise`."""

import ast
from collections.abc import Iterator

from ..kinds.base import Cause
from ..sources import first_line
from .scene import Scene

UNTOUCHED = Cause("", "")
LEFTOVER = "leftover raise"


def leftover_raise(scene: Scene) -> Iterator[Cause]:
    if not (type(scene.error) is NotImplementedError and isinstance(scene.statement, ast.Raise)):
        return
    own = [
        node
        for node in ast.walk(scene.function)
        if isinstance(node, ast.stmt)
        and node is not scene.function
        and not _does_nothing(node)
        and first_line(node, scene.file) not in scene.given
    ]
    line = f"`{first_line(scene.statement, scene.file)}`"
    if not own:
        yield UNTOUCHED
    elif any(node.lineno > scene.statement.lineno for node in own):
        advice = f"The line {line} stops the function before your code below it runs."
        yield Cause(LEFTOVER, f"{advice} Delete that line, and run the cell again.")
    elif any(isinstance(node, ast.Return) for node in own):
        advice = f"For this input your code meets no `return`, and runs on into {line}."
        yield Cause(LEFTOVER, f"{advice} Delete that line, and return a result for every input.")
    else:
        advice = f"Your code runs, and then the line {line} stops the function."
        yield Cause(LEFTOVER, f"{advice} Put a `return` of your result in its place.")


def _does_nothing(node: ast.stmt) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Raise | ast.Pass | ast.Assert)
