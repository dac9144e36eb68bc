"""Arithmetic and comparisons that fail: which side is of the wrong type, or which axes clash."""

import ast
from collections.abc import Iterator, KeysView, Sequence, ValuesView
from typing import Any

import numpy as np

from ..kinds.base import Cause
from ..kinds.numbers import as_numbers
from ..kinds.tables import is_table
from ..sources import called_name, quoted
from .scene import UNKNOWN, Scene
from .wording import is_frame, is_number, shape_of

NOT_FINITE = "not finite"


def makes_nan(scene: Scene) -> Iterator[Cause]:
    if isinstance(scene.error, FloatingPointError) and "invalid" in scene.message and scene.node:
        with np.errstate(all="ignore"):
            advice = f"The first NaN is made by {quoted(scene.node)}."
            parts = [getattr(getattr(scene.node, "func", None), "value", None), *scene.operands()]
            for part in filter(None, parts):
                if flaw := _flaw(scene.value(part), called_name(scene.node)):
                    advice += f" {quoted(part)} {flaw}.{scene.arrays_made(part)}"
        yield Cause(NOT_FINITE, advice)


def _flaw(value: Any, function: str) -> str:
    """Return what there is in a value that could lead to NaN."""
    if (numbers := as_numbers(value)) is None:
        return ""
    if not numbers.size:
        return "is empty"
    if np.isinf(numbers).any():
        return "holds infinity"
    if function in ("sqrt", "log"):
        return "holds a negative number" * bool((numbers < 0).any())
    return "holds 0" * bool((numbers == 0).any())


def bad_operands(scene: Scene) -> Iterator[Cause]:
    node, sides = scene.node, scene.operands()
    if isinstance(node, ast.UnaryOp) and scene.value(node.operand) is not UNKNOWN:
        step = "`~` flips True and False, and no other number."
        if isinstance(node.op, ast.USub):
            step = "A minus sign needs a number or an array of numbers; `~` flips True and False."
        yield Cause("wrong type", f"{scene.fact(node.operand)}. {step}")
    if not isinstance(node, ast.BinOp | ast.AugAssign | ast.Compare):
        return
    operator = node.ops[0] if isinstance(node, ast.Compare) else node.op
    left, right = sides[:2]
    if isinstance(operator, ast.BitXor):
        yield Cause("^ for a power", "In Python, `^` is not a power. Write `**` for that.")
    if UNKNOWN is scene.value(left) or UNKNOWN is scene.value(right):
        return
    if isinstance(scene.error, ZeroDivisionError):
        zero = left if isinstance(operator, ast.Pow) else right
        advice = f"{quoted(zero)} is 0 for this input, and you divide by it.{scene.made(zero)}"
        yield Cause("division by zero", advice)
    if isinstance(scene.error, TypeError):
        yield from _of_types(scene, operator, left, right)
    if isinstance(operator, ast.MatMult):
        yield from matrix_product(scene, left, right)
    elif isinstance(scene.error, ValueError):
        yield from _of_shapes(scene, operator, left, right)
    elif isinstance(scene.error, OverflowError):
        advice = f"{quoted(node)} is too large for a float: {_both(scene, left, right)}"
        yield Cause("overflow", advice)


def _both(scene: Scene, left: ast.expr, right: ast.expr) -> str:
    sides = [side for side in (left, right) if not isinstance(side, ast.Constant)]
    return ", and ".join(map(scene.fact, sides or [left, right])) + "."


def _of_types(scene: Scene, operator: Any, left: ast.expr, right: ast.expr) -> Iterator[Cause]:
    both, values = _both(scene, left, right), [scene.value(left), scene.value(right)]
    if isinstance(operator, ast.BitAnd | ast.BitOr):
        if isinstance(scene.parents[scene.node], ast.Compare):
            advice = f"`&` and `|` act before `<` and `==`, so Python tries {quoted(scene.node)}."
            yield Cause("brackets around &", f"{advice} Put each comparison in brackets.")
        yield Cause("& on numbers", f"`&` and `|` combine True and False, but {both}")
    if isinstance(operator, ast.In | ast.NotIn):
        yield Cause("wrong type", f"`in` looks for one plain value in a collection, but {both}")
    if isinstance(scene.node, ast.AugAssign) and "cast" in scene.message:
        found = f"{scene.fact(left)}, which cannot hold this result.{scene.made(left)}"
        yield Cause("integer array", f"{found} Make it with `dtype=float`.")
    for side, value in zip((left, right), values, strict=True):
        found = scene.fact(side)
        other = values[side is left]
        if isinstance(value, tuple) and _is_shape(scene, side):
            advice = f"{found}: a shape holds one length for each axis. Pick one, as in `[0]`."
            yield Cause("shape for a length", advice + scene.made(side))
        if isinstance(value, tuple) and any(isinstance(item, np.ndarray) for item in value):
            advice = f"{found}, with an array inside. Pick that out first.{scene.made(side)}"
            yield Cause("tuple for an array", advice)
        if isinstance(value, list) and not value and is_number(other):
            yield Cause("list for a number", f"{found}, not a number.{scene.made(side)}")
        if isinstance(value, list | tuple | range) and not isinstance(other, str | dict):
            kind = type(value).__name__
            step = f"Unlike an array, a {kind} does not apply this to each of its items."
            if isinstance(operator, ast.Add) and isinstance(value, list):
                step = "With a list, `+` joins, and so needs a list on both sides."
            yield Cause("list for an array", f"{found}. {step}{scene.made(side)}")
        if isinstance(value, dict | set | KeysView | ValuesView | Iterator):
            step = "That is a whole collection. Take one number from it, or loop over it."
            yield Cause("collection for a number", f"{found}. {step}{scene.made(side)}")
        if isinstance(value, str) and not isinstance(other, str):
            step = scene.made(side)
            if any(is_frame(table) and value in table.columns for table in scene.locals.values()):
                step = f" To mean the column, pick it from its table: `[{value!r}]`."
            yield Cause("text for a number", f"Text and numbers do not mix: {found}.{step}")
    yield from of_entries(scene, [left, right])
    for side, value in zip((left, right), values, strict=True):
        if shape_of(value) is None:
            found = f"{scene.fact(side)}, where a number or an array is needed."
            yield Cause("wrong type", found + scene.made(side))
    if not isinstance(operator, ast.MatMult):
        yield Cause("", f"{quoted(scene.node)} is not defined for these values: {both}")


def _is_shape(scene: Scene, node: ast.expr) -> bool:
    source = getattr(scene.origin(node), "value", node)
    return getattr(getattr(source, "func", source), "attr", "") == "shape"


def of_entries(scene: Scene, nodes: Sequence[ast.expr]) -> Iterator[Cause]:
    """Yield the cause if one of the values holds what arithmetic cannot work on."""
    for node in nodes:
        value = scene.value(node)
        if isinstance(value, np.ndarray) and value.dtype.kind == "b" and "boolean" in scene.message:
            advice = f"{scene.fact(node)}, which NumPy does not subtract. Use `.astype(int)`."
            yield Cause("booleans subtracted", advice)
        is_data = isinstance(value, np.ndarray) or is_table(value)
        if is_data and np.asarray(value).dtype.kind in "OUT":
            advice = f"{scene.fact(node)}, and not all of it is numbers.{scene.made(node)}"
            yield Cause("not numbers", advice)


def broadcasts(one: Any, other: Any) -> bool:
    pairs = zip(np.shape(one)[::-1], np.shape(other)[::-1], strict=False)
    return all(a == b or 1 in (a, b) for a, b in pairs)


def _of_shapes(scene: Scene, operator: Any, left: ast.expr, right: ast.expr) -> Iterator[Cause]:
    both = _both(scene, left, right)
    made = "".join(dict.fromkeys(map(scene.made, (left, right))))
    first, second = np.shape(scene.value(left)), np.shape(scene.value(right))
    if isinstance(scene.node, ast.AugAssign) and isinstance(scene.value(left), list):
        advice = f"{both} With an array, `+=` does arithmetic. To add an item, use `.append`."
        yield Cause("+= for append", advice)
    if any(is_table(scene.value(side)) for side in (left, right)):
        yield Cause("shapes do not fit", f"{both} pandas cannot pair them up.{made}")
    if "negative integer powers" in scene.message:
        advice = f"{scene.fact(left)}, and NumPy takes no negative power of integers. Use floats."
        advice += " `**` acts on each entry, and gives no inverse of a matrix." * (len(first) == 2)
        yield Cause("integer array", advice)
    if not broadcasts(scene.value(left), scene.value(right)):
        pairs = zip(first[::-1], second[::-1], strict=False)
        a, b = next((a, b) for a, b in pairs if a != b and 1 not in (a, b))
        advice = f"{both} NumPy pairs axes from the last one, so {a} meets {b}."
        yield Cause("shapes do not fit", advice + made)
    if isinstance(scene.node, ast.AugAssign) and np.broadcast_shapes(first, second) != first:
        advice = f"{both} An update in place cannot make {quoted(left)} larger.{made}"
        yield Cause("shapes do not fit", advice)


def matrix_product(scene: Scene, left: ast.expr, right: ast.expr) -> Iterator[Cause]:
    first, second = shape_of(scene.value(left)), shape_of(scene.value(right))
    if first is None or second is None:
        return
    both = _both(scene, left, right)
    if is_number(scene.value(left)) or is_number(scene.value(right)):
        yield Cause(
            "@ on a number", f"{both} A matrix product needs two arrays; a number takes `*`."
        )
    if first and second and first[-1] != (inner := second[-2:][0]):
        advice = f"{both} A matrix product sums over the last axis of one and the first of the "
        advice += f"other, but {first[-1]} is not {inner}."
        yield Cause("matrices do not fit", advice + scene.made(left) + scene.made(right))


def why_float(scene: Scene, node: ast.expr) -> str:
    parts = [*ast.walk(node), *ast.walk(getattr(scene.origin(node), "value", node))]
    divides = any(isinstance(part, ast.Div) for part in parts)
    return " `/` always gives a float, and `//` an integer." * divides
