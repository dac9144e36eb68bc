"""Calls that make or join arrays, draw numbers or are built in, given the wrong kind of thing."""

import builtins
from collections.abc import Iterator

import numpy as np

from ..sources import quoted
from .failed_call import FailedCall
from .wording import described, is_number, shape_of

JOINING = {"concatenate", "hstack", "vstack", "stack", "column_stack", "concat"}
MAKING = {"zeros", "ones", "empty"}
EXTREMES = {"max", "min", "amax", "amin", "argmax", "argmin"}


def of_packing(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene, values = call.scene, call.values
    packed = ", ".join(quoted(node)[1:-1] for node in call.nodes)
    together = f"{call.code[:-1]}(({packed}))`"
    if len(values) > 1 and isinstance(scene.error, TypeError):
        if call.name in MAKING and shape_of(values[1]) is not None:
            numbers = ", ".join(quoted(node).strip("`[]") for node in call.nodes)
            together = f"{call.code[:-1]}(({numbers}))`"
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
        advice = f"{found}, and the rows of an array must be alike.{scene.made(call.nodes[0])}"
        if call.name in ("array", "asarray") and all(len(shape or ()) < 2 for shape in shapes):
            advice += " If you want them end to end, use `np.hstack`."
        yield "ragged array", advice


def of_python(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene, nodes, values = call.scene, call.nodes, call.values
    arrays = [node for node in nodes if shape_of(scene.value(node))]
    if getattr(call.function, "__module__", "") == "math" and arrays:
        step = f"Use `np.{call.name}`, which works on" if hasattr(np, call.name) else "Loop over"
        found = f"{call.code} takes one number, but {scene.fact(arrays[0])}."
        yield "math on an array", f"{found} {step} each entry."
    if call.says("math domain", "expected a") and len(values) == 1 and is_number(values[0]):
        yield "outside the domain", f"{scene.fact(nodes[0])}, where {call.code} is not defined."
    if call.function in (int, float, round) and arrays:
        found = f"{call.code} takes one number, but {scene.fact(arrays[0])}."
        found += scene.arrays_made(arrays[0])
        yield "array for a number", found + " `np.round` takes arrays." * (call.function is round)
    if call.function in (sum, max, min, any, all, sorted) and "axis" in call.named:
        name = "sort" if call.function is sorted else call.name
        yield "built-in for NumPy's", f"Python's own {call.code} has no `axis`. Use `np.{name}`."
    if call.function in (max, min) and len(values) > 1 and arrays:
        found = f"{call.code} compares single numbers, but {scene.fact(arrays[0])}."
        yield "built-in for NumPy's", f"{found} `np.{call.name}imum` does so entry by entry."
    if call.function in (max, min, sorted) and call.says("truth value") and arrays:
        found = f"{call.code} compares single numbers, but each item of {quoted(arrays[0])} is "
        found += f"{described(values[0][0])}."
        step = " NumPy's function takes an `axis`." * isinstance(values[0], np.ndarray)
        yield "array for a number", found + step
    if call.name in EXTREMES and call.says("empty", "zero-size"):
        advice = f"{quoted(call.data)} is empty for this input, so {call.code} finds nothing."
        yield "nothing to choose from", f"{advice}{scene.made(call.data)}"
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


def of_random(call: FailedCall) -> Iterator[tuple[str, str]]:
    if not isinstance(call.owner, np.random.Generator | np.random.RandomState):
        return
    scene, size = call.scene, call.named.get("size")
    numbers = all(isinstance(value, int | np.integer) for value in call.values)
    if call.name in ("random", "random_sample", "standard_normal") and call.nodes[1:] and numbers:
        advice = f"{call.code} takes no limits, only a shape. Several lengths go in one tuple."
        yield "shape not a tuple", advice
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
            found = f"{call.code} takes {quoted(node)} as one parameter, of shape "
            found += f"{shape_of(scene.value(node))}, and `size` does not end in that shape"
            yield "size does not fit", f"{found}: it is {scene.value(size)}."
