"""Changes to statements: their indentation, their place in a loop, and what they assign."""

import ast
from collections.abc import Iterator
from typing import Any

from ..sources import called_name, quoted
from .alteration import Alteration, Definition, altered, code_of

# What a loop may have been meant to run over, by whether it unpacks.
SINGLES = {
    "range(len({}))": "positions, not entries: see `range` and `len`",
    "range({})": "the numbers up to that: see `range`",
    "{}.values()": "values, not keys: see `.values()`",
}
PAIRS = {
    "enumerate({})": "each entry with its position: see `enumerate`",
    "zip(*{})": "one entry of each at a time: see `zip`",
    "{}.items()": "each key with its value: see `.items()`",
}


def of_layout(node: Any, _: Definition) -> Iterator[Alteration]:
    body = getattr(node, "body", None)
    for number, line in enumerate(body if isinstance(body, list) else []):
        before, after = node.body[:number], node.body[number + 1 :]
        for moved, name, advice in _moves(line, before, after):
            yield Alteration(node, altered(node, body=moved), name, advice)
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            advice = f"{quoted(node)} replaces the value each time. To add to it, write `+=`."
            yield Alteration(node, ast.AugAssign(target, ast.Add(), value), "= for +=", advice)
            if isinstance(value, ast.Constant) and value.value in (0, 1):
                advice = f"{quoted(node)} sets the wrong value."
                yield Alteration(value, ast.Constant(int(not value.value)), "wrong number", advice)
            if isinstance(value, ast.Name):
                advice = f"{quoted(node)} makes no copy: both names mean the same data."
                yield Alteration(value, code_of("{}.copy()", value), "no copy", advice)
        case ast.Assign([first, second], value):
            advice = f"{quoted(node)} gives both names one and the same data. Make each its own."
            pair = ast.Assign([ast.Tuple([first, second], ast.Store())], code_of("{0}, {0}", value))
            yield Alteration(node, pair, "no copy", advice)
        case ast.Expr(ast.Call(function, arguments) as call):
            advice = f"{quoted(call)} gives a new value, which is thrown away. Assign it."
            for source in [getattr(function, "value", None), *arguments[:1]]:
                if isinstance(source, ast.Name):
                    new = ast.Assign([ast.Name(source.id, ast.Store())], call)
                    yield Alteration(node, new, "result thrown away", advice)
        case ast.Expr(ast.BinOp(target) | ast.Compare(target) as value) if hasattr(target, "ctx"):
            result = value.comparators[0] if isinstance(value, ast.Compare) else value
            new = ast.Assign([altered(target, ctx=ast.Store())], result)
            advice = f"The line {quoted(node)} changes nothing. Setting a value takes one `=`."
            yield Alteration(node, new, "result thrown away", advice)
        case ast.AugAssign(target, ast.Add(), value):
            advice = f"{quoted(node)} does not add one item to a list. `.append` does."
            appending = ast.Expr(code_of("{}.append({})", target, value))
            yield Alteration(node, appending, "+= for append", advice)
            advice = f"{quoted(node)} adds to the old value, which should be replaced."
            yield Alteration(node, ast.Assign([target], value), "+= for =", advice)


def of_loops(node: Any, _: Definition) -> Iterator[Alteration]:
    if not isinstance(node, ast.For | ast.comprehension) or called_name(node.iter) == "range":
        return
    for code, words in (PAIRS if isinstance(node.target, ast.Tuple) else SINGLES).items():
        advice = f"The loop over {quoted(node.iter)} must give {words}."
        yield Alteration(node.iter, code_of(code, node.iter), "wrong loop", advice)


def _moves(block: Any, before: list, after: list) -> Iterator[tuple[list, str, str]]:
    """Yield the bodies in which one line has moved into or out of a loop or an `if`."""
    if not isinstance(block, ast.For | ast.While | ast.If):
        return
    inner, title = block.body, quoted(block)
    if len(inner) > 1 and not block.orelse:
        advice = f"{quoted(inner[-1])} is indented too far: it belongs after {title}, not in it."
        yield [*before, altered(block, body=inner[:-1]), inner[-1], *after], "indentation", advice
    if after and not isinstance(after[0], ast.Return):
        advice = f"{quoted(after[0])} is not indented enough: it belongs inside {title}."
        yield [*before, altered(block, body=[*inner, after[0]]), *after[1:]], "indentation", advice
    if isinstance(block, ast.If):
        return
    for line in (line for line in inner[:2] if isinstance(line, ast.Assign) and inner[1:]):
        rest = altered(block, body=[other for other in inner if other is not line])
        advice = f"{quoted(line)} starts afresh in every pass of {title}. Move it above the loop."
        yield [*before, line, rest, *after], "reset in the loop", advice
    for line in (line for line in before[-2:] if isinstance(line, ast.Assign)):
        advice = f"{quoted(line)} runs only once. It is needed in every pass of {title}."
        yield [*before, altered(block, body=[line, *inner]), *after], "not reset", advice
