"""Calls of Python's and NumPy's own functions that fail for a reason which the arguments show."""

import ast
import builtins
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..calling import is_local
from ..kinds.base import Cause
from ..kinds.tables import is_table
from ..sources import quoted
from .operators import broadcasts, matrix_product, of_entries, why_float
from .scene import UNKNOWN, Scene, called_name
from .wording import columns_of, counted, described, is_number, shape_of

JOINING = {"concatenate", "hstack", "vstack", "stack", "column_stack", "concat"}
MAKING = {"zeros", "ones", "empty"}
EXTREMES = {"max", "min", "amax", "amin", "argmax", "argmin"}
SQUARE = {"inv", "det", "slogdet", "cholesky", "solve", "matrix_power", "eig", "eigh", "eigvalsh"}


class FailedCall:
    """A failed call: the function, and the code and value of each argument."""

    def __init__(self, scene: Scene) -> None:
        call = scene.node
        self.scene, self.name, self.code = scene, called_name(call), quoted(call.func)
        self.function = scene.value(call.func)
        self.nodes: list[ast.expr] = call.args
        self.values = [scene.value(node) for node in call.args]
        self.named = {keyword.arg: keyword.value for keyword in call.keywords}
        self.owner = getattr(self.function, "__self__", None)
        on_data = isinstance(self.owner, np.ndarray) or is_table(self.owner)
        self.data = call.func.value if on_data else (call.args or [None])[0]  # What it works on.

    def says(self, *words: str) -> bool:
        return any(word in self.scene.message for word in words)


def known_misuse(scene: Scene) -> Iterator[Cause]:
    if not isinstance(scene.node, ast.Call):
        return
    call = FailedCall(scene)
    if call.function is UNKNOWN or is_local(call.function):
        return
    for rule in (_of_packing, _of_random, _of_python, _of_matrices, _of_axes, _of_types):
        for name, advice in rule(call):
            yield Cause(name, advice)


def _of_packing(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene, values = call.scene, call.values
    packed = ", ".join(quoted(node)[1:-1] for node in call.nodes)
    together = f"{call.code[:-1]}(({packed}))`"
    if len(values) > 1 and isinstance(scene.error, TypeError):
        if call.name in MAKING and is_number(values[1]):
            yield "shape not a tuple", f"The shape is one argument, a tuple: {together}."
        if call.name in JOINING and not isinstance(values[1], int) or call.name == "hstack":
            yield "not one sequence", f"{call.code} takes one sequence of all pieces: {together}."
        if call.name in ("array", "asarray") and not isinstance(values[1], type | str):
            yield "not one sequence", f"{call.code} takes one list: {call.code[:-1]}([{packed}])`."
        if call.name in ("append", "extend") and isinstance(call.owner, list):
            yield "not one sequence", f"{call.code} takes one item. To add several, use `+ [...]`."
        if call.name == "append" and len(values) > 2:
            yield (
                "not one sequence",
                f"{call.code} joins only two. For more, use `np.hstack((...))`.",
            )
    if not values or not isinstance(values[0], list | tuple) or not values[0]:
        return
    shapes = [shape_of(piece) for piece in values[0]]
    if not isinstance(scene.error, ValueError) or None in shapes:
        return
    if call.name == "concatenate" and () in shapes:
        pieces = getattr(call.nodes[0], "elts", [])
        bare = [quoted(piece) for piece in pieces if shape_of(scene.value(piece)) == ()]
        step = f"Put {' and '.join(bare) or 'each'} in square brackets, or use `np.hstack`."
        yield "numbers joined", f"{call.code} joins arrays and lists, not single numbers. {step}"
    if len(set(shapes)) > 1 and (call.name in JOINING or call.says("inhomogeneous")):
        found = f"The pieces have the shapes {', '.join(map(str, list(dict.fromkeys(shapes))[:5]))}"
        if call.name in JOINING:
            yield "pieces do not fit", f"{found}, which {call.code} cannot line up."
        step = "To join them end to end, use `np.hstack`. To keep them apart, use a tuple."
        yield "ragged array", f"{found}, and the rows of an array must be alike. {step}"


def _of_python(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene, nodes, values = call.scene, call.nodes, call.values
    arrays = [node for node in nodes if shape_of(scene.value(node))]
    if getattr(call.function, "__module__", "") == "math" and arrays:
        step = f"Use `np.{call.name}`, which works on" if hasattr(np, call.name) else "Loop over"
        found = f"{call.code} takes one number, but {scene.fact(arrays[0])}."
        yield "math on an array", f"{found} {step} each entry."
    if call.says("math domain", "expected a") and len(values) == 1 and is_number(values[0]):
        yield "outside the domain", f"{scene.fact(nodes[0])}, where {call.code} is not defined."
    if call.function in (int, float, round) and arrays:
        step = "`np.round`" if call.function is round else f"`.astype({call.name})`"
        found = f"{call.code} takes one number, but {scene.fact(arrays[0])}.{scene.made(arrays[0])}"
        yield "array for a number", f"{found} For each entry, there is {step}."
    if call.function in (sum, max, min, any, all, sorted) and "axis" in call.named:
        name = "sort" if call.function is sorted else call.name
        yield "built-in for NumPy's", f"Python's own {call.code} has no `axis`. Use `np.{name}`."
    if call.function in (max, min) and len(values) > 1 and arrays:
        found = f"{call.code} compares single numbers, but {scene.fact(arrays[0])}."
        yield "built-in for NumPy's", f"{found} `np.{call.name}imum` does so entry by entry."
    if call.function in (max, min, sorted) and call.says("truth value") and arrays:
        found = f"{call.code} compares whole rows, as {scene.fact(arrays[0])}."
        yield "built-in for NumPy's", f"{found} Use NumPy's function, with `axis` if need be."
    if call.name in EXTREMES and call.says("empty", "zero-size"):
        advice = f"{quoted(call.data)} is empty for this input, so {call.code} finds nothing."
        yield "nothing to choose from", f"{advice} Allow for that case.{scene.made(call.data)}"
    if call.function is range and len(arrays) == len(nodes) == 1:
        step = f"Its positions are `range(len({quoted(nodes[0])[1:-1]}))`."
        step = "Pick one number of it, with `[0]`." if isinstance(values[0], tuple) else step
        yield "range of a sequence", f"`range` takes an integer, but {scene.fact(nodes[0])}. {step}"
    if call.says("not iterable", "has no len", "unsized", "iteration over a 0-d") and (
        len(scene.operands()) == 1 or call.name in vars(builtins)
    ):
        for node in (node for node in nodes if shape_of(scene.value(node)) == ()):
            found = f"{call.code} takes a list or an array, but {scene.fact(node)}."
            yield "number for a sequence", found + scene.made(node)
        for node in nodes[: call.function is len]:
            yield "no length", f"{scene.fact(node)}, which has no length. Put it in `list(...)`."


def _of_random(call: FailedCall) -> Iterator[tuple[str, str]]:
    if not isinstance(call.owner, np.random.Generator | np.random.RandomState):
        return
    scene, size = call.scene, call.named.get("size")
    numbers = all(isinstance(value, int | np.integer) for value in call.values)
    if call.name in ("random", "random_sample", "standard_normal") and call.nodes[1:] and numbers:
        yield "shape not a tuple", f"{call.code} takes the shape as one argument, a tuple."
    if call.name in ("rand", "randn") and call.nodes and isinstance(call.values[0], tuple):
        yield "shape in a tuple", f"{call.code} takes each length by itself, not in a tuple."
    if call.name == "choice" and "p" in call.named and is_number(scene.value(call.named["p"])):
        advice = "`p=` must list a chance for each option"
        yield "chance of each option", f"{advice}, but {scene.fact(call.named['p'])}."
    if call.name == "choice" and len(call.nodes) > 2 and numbers:
        advice = f"{call.code} takes all the options as its first argument, in one list"
        yield "not one sequence", f"{advice}. The second is how many to draw."
    if size and call.says("broadcast", "not compatible"):
        for node in (node for node in call.nodes if shape_of(scene.value(node))):
            found = f"{scene.fact(node)}, so `size` must end in that shape."
            yield "size does not fit", f"{found} It is {scene.value(size)}."


def _of_matrices(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene, nodes = call.scene, call.nodes
    if call.name in ("dot", "matmul") or isinstance(call.function, np.ufunc):
        takes = getattr(call.function, "nin", 2)
        if len(nodes) > takes:
            found = f"{call.code} takes {counted(takes, 'value')}, and you give it {len(nodes)}."
            yield "too many operands", f"{found} One more is taken as the place for the result."
    pair = nodes if call.data in nodes else [call.data, *nodes]
    if call.name in ("dot", "matmul") and len(pair) == 2:
        yield from matrix_product(scene, *pair)
    if isinstance(scene.error, np.linalg.LinAlgError) and call.name in SQUARE:
        shape = np.shape(call.values[0])
        if len(shape) < 2 or shape[-1] != shape[-2]:
            found = f"{call.code} takes a square matrix, but {scene.fact(nodes[0])}."
            yield "not a square matrix", found + scene.made(nodes[0])
        flaw = "is not positive definite" if call.name == "cholesky" else "has no inverse"
        if call.says("ingular", "positive definite"):
            yield "singular matrix", f"{quoted(nodes[0])} {flaw}. Print it.{scene.made(nodes[0])}"
    if call.name == "reshape" and call.says("cannot reshape"):
        found = (
            f"{scene.fact(call.data)}, with {counted(np.size(scene.value(call.data)), 'entry')}."
        )
        yield (
            "sizes differ",
            f"{found} Reshaping cannot change their number.{scene.made(call.data)}",
        )
    features = getattr(call.owner, "n_features_in_", None)
    if features and nodes and np.shape(call.values[0])[-1:] != (features,):
        found = f"{call.code} takes a row for each point, with {counted(features, 'column')}"
        yield "wrong shape passed", f"{found}, but {scene.fact(nodes[0])}.{scene.made(nodes[0])}"
    shaped = [node for node in scene.operands() if shape_of(scene.value(node))]
    if call.says("broadcast", "same length", "same size", "same shape", "same first dimension"):
        for one, other in ((a, b) for a in shaped for b in shaped):
            if not broadcasts(scene.value(one), scene.value(other)):
                found = f"{scene.fact(one)}, and {scene.fact(other)}.{scene.made(one)}"
                yield "shapes do not fit", f"{call.code} cannot pair its arguments: {found}"


def _of_axes(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene = call.scene
    if isinstance(scene.error, np.exceptions.AxisError) and call.data:
        count: Any = scene.error.ndim
        axes = ["no axis", "only axis 0"][count] if count < 2 else f"the axes 0 to {count - 1}"
        found = f"You ask for axis {scene.error.axis}, but {scene.fact(call.data)}."
        if call.name in JOINING:
            found = f"You ask for axis {scene.error.axis} of the pieces."
        if "axis" not in call.named and len(call.nodes) > 1:
            found = f"{call.code} takes {quoted(call.nodes[1])} for an axis. {found}"
        yield "no such axis", f"{found} That has {axes}.{scene.made(call.data)}"
    second = call.values[1] if call.values[1:] and call.data in call.nodes else 0
    reduces = call.name in {*EXTREMES, "sum", "mean", "prod", "std", "var", "any", "all"}
    is_numpys = getattr(np, call.name, None) is call.function
    if reduces and is_numpys and not isinstance(second, int) and call.says("integer"):
        found = f"The second argument of {call.code} is an axis, but {scene.fact(call.nodes[1])}."
        step = f" To compare two values, use `np.{call.name}imum`." * (call.name in ("max", "min"))
        yield "value for an axis", found + step


def _of_types(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene = call.scene
    if call.says("interpreted as an integer", "must be an integer", "sequence of integers"):
        nodes = [part for node in scene.operands() for part in getattr(node, "elts", [node])]
        if call.name == "linspace":
            nodes = [call.named.get("num") or call.nodes[2]]
        wrong = [n for n in nodes if f"'{type(scene.value(n)).__name__}'" in scene.message]
        wrong = wrong or [n for n in nodes if isinstance(scene.value(n), float)]
        for node in wrong[-1:]:
            step = {
                "linspace": " That argument is the number of points, not the step.",
                "range": " For steps that are not whole, use `np.arange` or `np.linspace`.",
            }.get(call.name, "") * (
                isinstance(scene.value(node), float) and scene.value(node) % 1 > 0
            )
            found = f"{call.code} needs an integer, but {scene.fact(node)}."
            yield "not an integer", found + (step or scene.made(node) + why_float(scene, node))
    if isinstance(call.function, np.ufunc):
        yield from of_entries(scene, call.nodes)
    if isinstance(scene.error, KeyError) and is_table(call.owner):
        found = f"{quoted(call.data)} has no {scene.message[:80]}: it is {described(call.owner)}"
        found += f"{columns_of(call.owner)}."
        if call.says("not found in axis") and call.name == "drop" and "axis" not in call.named:
            found = f"{call.code} looks among the rows. For a column, write `columns=`."
        yield "no such column", found
