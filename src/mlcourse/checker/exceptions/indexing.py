"""Square brackets that fail: on what, with which index, and where both were made."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..kinds.base import Cause
from ..kinds.tables import is_table
from ..sources import called_name, quoted
from .operators import why_float
from .scene import UNKNOWN, Scene
from .wording import alike, counted, described, either, is_frame, is_number, listed, shape_of


def bad_index(scene: Scene) -> Iterator[Cause]:
    node = scene.node
    if not isinstance(node, ast.Subscript) or (whole := scene.value(node.value)) is UNKNOWN:
        return
    found, made = scene.fact(node.value), scene.made(node.value)
    indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if is_number(whole):
        yield Cause("number indexed", f"{found}: one number, with no entries to pick.{made}")
    elif not hasattr(whole, "__getitem__"):
        step = "Put it in `list(...)` first." if hasattr(whole, "__iter__") else ""
        yield Cause("not indexable", f"{found}, which takes no square brackets. {step}{made}")
    elif isinstance(node.ctx, ast.Store) and not hasattr(whole, "__setitem__"):
        yield Cause("cannot be changed", f"{found}, which cannot be changed. Use a list.{made}")
    elif isinstance(whole, Mapping):
        yield from _of_dict(scene, node, whole)
    elif is_table(whole) or is_table(getattr(whole, "obj", None)):
        yield from _of_table(scene, node, indices)
    elif isinstance(whole, np.ndarray | list | tuple | str | range):
        yield from _of_sequence(scene, node, whole, indices)
    if isinstance(node.ctx, ast.Store):
        yield from _of_storing(scene, node)


def _of_dict(scene: Scene, node: ast.Subscript, whole: Mapping) -> Iterator[Cause]:
    key, code = scene.value(node.slice), quoted(node.value)
    if isinstance(scene.error, TypeError):
        advice = f"{scene.fact(node.slice)}, which cannot be a key of {code}. Use one plain value."
        yield Cause("unusable key", advice)
    if isinstance(scene.error, KeyError):
        advice = f"{code} has no key {listed([key])}"
        advice += f", only {listed(whole)}." if whole else ": it is empty."
        if isinstance(key, str) and (near := alike(key, map(str, whole))):
            advice += f" Did you mean {either(near)}?"
        elif whole and type(key) not in map(type, whole) and not is_number(key):
            advice = f"{scene.fact(node.slice)}, unlike the keys of {code}: {listed(whole)}."
        elif ast.unparse(node) in map(ast.unparse, _targets(scene.statement)):
            advice += " The first time a key comes up, it needs a start: see `.get(key, 0)`."
        yield Cause("missing key", advice)


def _targets(statement: ast.stmt) -> list[ast.expr]:
    if isinstance(statement, ast.AugAssign):
        return [statement.target]
    return statement.targets if isinstance(statement, ast.Assign) else []


def _of_table(scene: Scene, node: ast.Subscript, indices: list[ast.expr]) -> Iterator[Cause]:
    way = getattr(node.value, "attr", "")
    is_plain = is_table(scene.value(node.value))
    source = node.value if is_plain else node.value.value  # type: ignore[attr-defined]
    table, code, keys = scene.value(source), quoted(source), list(map(scene.value, indices))
    labels = [one for key in keys for one in (key if isinstance(key, list) else [key])]
    texts = [label for label in labels if isinstance(label, str)]
    if is_plain and len(indices) > 1:
        step = "For several columns, pass a list: `[[...]]`."
        step = step if len(texts) == len(keys) else "For rows and columns, use `.loc` or `.iloc`."
        yield Cause("table indexed as an array", f"{code} is a table, and takes one key. {step}")
    if way == "iloc" and texts:
        yield Cause("label for a position", "`.iloc` takes positions. For names, use `.loc`.")
    if way == "iloc" and isinstance(scene.error, IndexError):
        advice = f"{scene.fact(source)}, and {quoted(node)} lies outside it. Positions start at 0."
        yield Cause("index out of range", advice + scene.made(source))
    if not isinstance(scene.error, KeyError):
        return
    if is_frame(table) and way == "loc" and keys[0] in list(table.columns):
        yield Cause("column for a row", f"`.loc` takes rows first, and {keys[0]!r} is a column.")
    if is_frame(table) and (lacking := [text for text in texts if text not in table.columns]):
        yield Cause("no such column", lacks_column(scene, source, lacking[0]))
    if is_frame(table) and is_plain:
        advice = f"Square brackets on {code} pick columns by name, and {scene.fact(node.slice)}."
        yield Cause("position for a label", f"{advice} For rows by position, use `.iloc`.")
    advice = f"{scene.fact(source)}, with no row labelled {listed(keys[:1])}; its labels are "
    step = " For a position, use `.iloc`." * (not texts)
    yield Cause(
        "no such row", f"{advice}{listed(table.index[:9]) or 'none'}.{step}{scene.made(source)}"
    )


def lacks_column(scene: Scene, source: ast.expr, label: str) -> str:
    table = scene.value(source)
    step = f"It has {listed(table.columns)}."
    if label in table.index.names:
        step = "That is now its index: use `.index`."
    elif near := alike(label, map(str, table.columns), 0.7):
        step = f"Did you mean {either(near)}?"
    return f"{quoted(source)} has no column {label!r}. {step}{scene.made(source)}"


def _of_sequence(
    scene: Scene, node: ast.Subscript, whole: Any, indices: list[ast.expr]
) -> Iterator[Cause]:
    found, made = scene.fact(node.value), scene.made(node.value)
    is_array = isinstance(whole, np.ndarray)
    if not is_array and (len(indices) > 1 or shape_of(scene.value(node.slice))):
        advice = f"{found}, which takes one integer, or one slice `a:b`. Arrays take more."
        yield Cause("list for an array", advice + made)
    for index in indices:
        bounds = [index.lower, index.upper, index.step] if isinstance(index, ast.Slice) else [index]
        for part in filter(None, bounds):
            yield from _of_kind(scene, part)
    used = [i for i in indices if scene.value(i) is not None and scene.value(i) is not ...]
    shape = whole.shape if is_array else (len(whole),)
    if len(used) > len(shape):
        advice = f"{found}, with {counted(len(shape), 'axis')}, but you give "
        advice += f"{counted(len(used), 'index')}."
        yield Cause("too many indices", advice + made)
    if any(scene.value(index) is ... for index in indices):
        return
    for axis, (index, size) in enumerate(zip(used, shape, strict=False)):
        value = np.asarray(scene.value(index))
        along = f" along axis {axis}" * (len(shape) > 1)
        if value.dtype.kind == "b" and value.shape != shape[axis : axis + value.ndim]:
            advice = (
                f"A mask needs one entry for each one{along}: {found}, but {scene.fact(index)}."
            )
            yield Cause("mask does not fit", advice + made)
        if value.dtype.kind in "iu" and (outside := value[(value >= size) | (value < -size)]).size:
            places = f"its positions{along} run from 0 to {size - 1}" if size else "it has no entry"
            reach = "" if quoted(index) == f"`{outside[0]}`" else f" as {quoted(index)}"
            advice = f"{found}, so {places}. You ask for {outside[0]}{reach}."
            if isinstance(whole, list) and isinstance(node.ctx, ast.Store):
                advice += " Assigning does not make a list longer; `.append` does."
            names = (part for part in ast.walk(index) if isinstance(part, ast.Name))
            yield Cause("index out of range", advice + made + next(map(scene.made, names), ""))


def _of_kind(scene: Scene, index: ast.expr) -> Iterator[Cause]:
    value = scene.value(index)
    if value is UNKNOWN or value is None or value is ... or isinstance(value, slice):
        return
    if isinstance(value, tuple) or np.asarray(value).dtype.kind in "biu":
        return
    origin = scene.origin(index)
    advice = f"An index must be an integer or a mask, but {scene.fact(index)}.{scene.made(index)}"
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        advice += " Its entries are floats."
    if isinstance(origin, ast.For | ast.comprehension) and not isinstance(origin.iter, ast.Call):
        advice += f" A loop over {quoted(origin.iter)} gives its values, not their positions."
    if (name := called_name(getattr(origin, "value", index))) in ("min", "max"):
        advice += f" `{name}` gives the value, and `np.arg{name}` its position."
    yield Cause("not an integer", advice + why_float(scene, index))


def _of_storing(scene: Scene, node: ast.Subscript) -> Iterator[Cause]:
    source = scene.statement.value
    place, value = scene.value(node), scene.value(source)
    if value is UNKNOWN or isinstance(scene.parents[node], ast.Tuple):
        return
    made = scene.made(node.value)
    if is_frame(table := scene.value(node.value)) and shape_of(value):
        advice = f"A column of {quoted(node.value)} needs {counted(len(table), 'value')}, one a row"
        yield Cause("does not fit its place", f"{advice}, but {scene.fact(source)}.")
    elif (shape := shape_of(place)) is not None and shape_of(value) != shape:
        room = f"the shape {shape}" if shape else "one number"
        advice = f"{quoted(node)} has room for {room}, but the right side is {described(value)}."
        advice += f" {scene.fact(node.value)}.{made}"
        yield Cause("does not fit its place", advice)
