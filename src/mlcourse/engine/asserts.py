"""Show the values that a failed `assert` compared, as pytest does.

Each part of the condition is wrapped in a call that notes its value and returns it. So the parts
are evaluated once and in their order, and the exception is the one that Python raises.
"""

import ast
import builtins
import reprlib
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

NOTE, CONCLUDE = "@note", "@conclude"  # Built-in names that no code can spell.
STRUCTURE = ast.Compare | ast.BoolOp | ast.UnaryOp
WITH_VALUE = ast.Name | ast.Call | ast.Attribute | ast.Subscript | ast.BinOp | ast.Await
COLLECTED = ast.ListComp | ast.SetComp | ast.DictComp | ast.List | ast.Tuple | ast.Dict | ast.Set
MOST_PARTS, WIDTH = 6, 240

_SHORT = reprlib.Repr()
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxset = _SHORT.maxdict = 12
_SHORT.maxstring = _SHORT.maxother = _SHORT.maxlong = WIDTH


@dataclass(frozen=True)
class _Failed:
    test: ast.expr
    values: dict[ast.AST, Any]


class Explainer(ast.NodeTransformer):
    def __init__(self) -> None:
        self._parts: list[ast.expr] = []  # Rewritten code refers to one by its place here.
        self._values: dict[ast.AST, Any] = {}
        self._failed: _Failed | None = None
        vars(builtins).update({NOTE: self._note, CONCLUDE: self._conclude})

    def forget(self) -> None:
        """Let go of the cells so far, none of whose code will run again."""
        self._parts, self._values, self._failed = [], {}, None

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        test = self._call(CONCLUDE, node.test, self._noting(node.test))
        return ast.copy_location(ast.Assert(test, node.msg), node)

    def _noting(self, node: Any) -> Any:
        """Return a copy of the expression that notes the values of its parts."""
        if isinstance(node, list):
            return [self._noting(item) for item in node]
        copy: Any = node
        if isinstance(node, STRUCTURE | ast.BinOp | ast.keyword | ast.Call):
            fields = {n: v if n == "func" else self._noting(v) for n, v in ast.iter_fields(node)}
            copy = ast.copy_location(type(node)(**fields), node)
        return self._call(NOTE, node, copy) if isinstance(node, WITH_VALUE | COLLECTED) else copy

    def _call(self, function: str, part: ast.expr, value: ast.expr) -> ast.expr:
        self._parts.append(part)
        arguments = [ast.Constant(len(self._parts) - 1), value]
        return ast.copy_location(ast.Call(ast.Name(function, ast.Load()), arguments, []), part)

    def _note(self, number: int, value: Any) -> Any:
        self._values[self._parts[number]] = value
        return value

    def _conclude(self, number: int, value: Any) -> bool:
        test = self._parts[number]
        values = {part: self._values.pop(part) for part in ast.walk(test) if part in self._values}
        holds = bool(value)
        self._failed = None if holds else _Failed(test, values)
        return holds

    def explain(self, error: BaseException) -> list[str]:
        """Return lines about the values, if the error comes from the last `assert` to fail."""
        failed, self._failed = self._failed, None
        lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
        if not (failed and type(error) is AssertionError and lines):
            return []
        if not failed.test.lineno - 1 <= lines[-1] <= (failed.test.end_lineno or 0) + 1:
            return []
        return _lines(failed)


def _lines(failed: _Failed) -> list[str]:
    lines = [f"assert {_with_values(failed.test, failed.values)}"]
    for part, value in failed.values.items():
        source, shown = ast.unparse(part), _show(value)
        if isinstance(part, WITH_VALUE) and source != shown and not callable(value):
            lines.append(f"  where {source[:WIDTH]} = {shown}")
    return [*list(dict.fromkeys(lines))[: MOST_PARTS + 1], *_first_difference(failed)]


def _with_values(node: ast.expr, values: dict[ast.AST, Any]) -> str:
    """Return the condition with values in place of the operands that were evaluated."""

    def filled(part: Any) -> Any:
        if isinstance(part, list):
            return [filled(item) for item in part]
        if isinstance(part, STRUCTURE):
            return type(part)(**{name: filled(value) for name, value in ast.iter_fields(part)})
        return ast.Name(_show(values[part])) if part in values else part

    return ast.unparse(filled(node))


def _first_difference(failed: _Failed) -> list[str]:
    match failed.test:
        case ast.Compare(left, [ast.Eq()], [right]):
            one, other = failed.values.get(left), failed.values.get(right)
            if type(one) is type(other) and isinstance(one, list | tuple):
                return _compare_items(one, other)  # type: ignore[arg-type]
    return []


def _compare_items(one: Sequence, other: Sequence) -> list[str]:
    try:
        for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
            if mine != theirs:
                return [f"  at index {index}: {_show(mine)} != {_show(theirs)}"]
    except Exception:
        return []
    return [f"  the lengths are {len(one)} and {len(other)}"]


def _show(value: Any) -> str:
    try:
        return _SHORT.repr(value)[: 2 * WIDTH].replace("\n", "\n    ")
    except Exception:
        return f"<{type(value).__name__}>"
