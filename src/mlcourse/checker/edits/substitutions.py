"""Changes that know no reason: another variable, sign or number, or a step more or fewer.

Their advice says where the slip is and of what sort, and leaves the right code to the student.
"""

import ast
from collections.abc import Iterator
from typing import Any

from ..sources import called_name, quoted
from .alteration import NP, SMALL, Alteration, Definition, altered, code_of

SIGNS: dict[type, tuple[str, list[type]]] = {  # Each with those that it is mistaken for.
    ast.Add: ("+", [ast.Sub, ast.Mult]),
    ast.Sub: ("-", [ast.Add, ast.Div]),
    ast.Mult: ("*", [ast.Div, ast.Add, ast.Pow]),
    ast.Div: ("/", [ast.Mult, ast.Sub, ast.FloorDiv]),
    ast.FloorDiv: ("//", [ast.Mod]),
    ast.Pow: ("**", [ast.Mult]),
}
COUNTING = {"range", "arange", "len", "zeros", "ones", "empty", "eye", "reshape"}
STEPS = {
    "an exponential": NP + ".exp({})",
    "a logarithm": NP + ".log({})",
    "a square root": NP + ".sqrt({})",
    "a square": SMALL + "({}) ** 2",
    "a sum": NP + ".sum({})",
    "a mean": NP + ".mean({})",
    "`len`": "len({})",
}


def of_loop_variables(node: Any, definition: Definition) -> Iterator[Alteration]:
    """Yield the changes for a whole array in place of one entry, and for the wrong counter."""
    if not isinstance(node, ast.Name) or node.id not in definition.variables:
        return
    holders = definition.around(node)
    loops = [loop for up in holders for loop in getattr(up, "generators", [up])]
    loops = [loop for loop in loops if isinstance(loop, ast.For | ast.comprehension)]
    counters = {name: loop for loop in loops for name in _names(loop.target)}
    for counter, loop in counters.items():
        if node in ast.walk(loop.iter) or counter in (node.id, "_"):
            continue
        if _is_read(node, definition) and node.id in [*counters, *_names(loop.iter)]:
            yield _renamed(node, counter, definition)
        if node.id not in counters:
            new = ast.Subscript(altered(node, ctx=ast.Load()), code_of(counter), node.ctx)
            advice = f"In {definition.place(node)}, you take all of `{node.id}`"
            yield Alteration(node, new, "index missing", f"{advice}, where one entry belongs.")


def of_unused_variables(node: Any, definition: Definition) -> Iterator[Alteration]:
    if _is_read(node, definition):
        yield from (_renamed(node, name, definition) for name in definition.unused)
    is_set = isinstance(node, ast.Name) and isinstance(definition.parents[node], ast.Assign)
    if is_set and node.id in definition.unused:
        advice = f"You set `{node.id}`, and never use it. That value belongs in another variable."
        for other in definition.variables:
            yield Alteration(node, altered(node, id=other), "never used", advice)


def of_sizes(node: Any, definition: Definition) -> Iterator[Alteration]:
    """Yield the changes for one count in place of another, such as N for K."""
    if called_name(node) in COUNTING:
        for size in (part for whole in node.args for part in getattr(whole, "elts", [whole])):
            yield from of_variables(size, definition)


def of_variables(node: Any, definition: Definition) -> Iterator[Alteration]:
    if _is_read(node, definition):
        for name, line in definition.variables.items():
            if line <= node.lineno and name not in (node.id, *definition.unused):
                yield _renamed(node, name, definition)


def _is_read(node: Any, definition: Definition) -> bool:
    is_name = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    return is_name and node.id in definition.variables


def _names(node: ast.AST) -> list[str]:
    return [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]


def _renamed(node: ast.Name, name: str, definition: Definition) -> Alteration:
    advice = f"In {definition.place(node)}, another of your variables belongs where `{node.id}` is."
    return Alteration(node, altered(node, id=name), "wrong variable", advice)


def of_surplus(node: Any, definition: Definition) -> Iterator[Alteration]:
    parts = []
    match node:
        case ast.BinOp(left, _, right):
            parts = [left, right]
        case ast.Call(function, arguments):
            parts = arguments[:1] if len(arguments) == 1 else []
            owner = getattr(function, "value", None)
            parts += [owner] if owner and set(_names(owner)) & set(definition.variables) else []
        case ast.Subscript(whole, index, ast.Load()):
            parts = [whole, index]
        case ast.UnaryOp(_, part) | ast.Attribute(part, "T"):
            parts = [part]
    for part in parts:
        if not isinstance(part, ast.Constant | ast.Slice | ast.Tuple | ast.Starred):
            advice = f"{quoted(node)} does one step too many: {quoted(part)} is what you need."
            yield Alteration(node, part, "step too many", advice)


def of_signs_and_numbers(node: Any, definition: Definition) -> Iterator[Alteration]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in SIGNS:
            sign, others = SIGNS[type(op)]
            advice = f"In {quoted(node)}, `{sign}` is not the operation that you need."
            for other in others:
                # A whole number to the power of a variable could take Python for ever.
                if other is not ast.Pow or isinstance(getattr(node, "left", 0), ast.Constant):
                    yield Alteration(node, altered(node, op=other()), "wrong operation", advice)
        case ast.Compare(left, [ast.Eq()], [right]):
            advice = f"{quoted(node)} is also true where both are False. Both True is `&`."
            yield Alteration(node, ast.BinOp(left, ast.BitAnd(), right), "== for &", advice)
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            advice = f"In {definition.place(node)}, {value} is not the number that you need."
            for number in (value + 1, value - 1):
                yield Alteration(node, altered(node, value=number), "wrong number", advice)
            advice = f"{definition.place(node)} has a wrong sign."
            yield Alteration(node, altered(node, value=-value), "wrong sign", advice)


def of_missing_steps(node: Any, definition: Definition) -> Iterator[Alteration]:
    is_whole = isinstance(definition.parents.get(node), ast.Assign | ast.Return)
    is_value = isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", 0), ast.Store)
    is_step = isinstance(node, ast.Subscript) or (is_whole and not isinstance(node, ast.Tuple))
    if (is_value and is_step) or _is_read(node, definition):
        for words, step in STEPS.items():
            advice = f"In {definition.place(node)}, a step is missing: {words} of {quoted(node)}."
            yield Alteration(node, code_of(step, node), "step missing", advice)
