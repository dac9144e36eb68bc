"""Changes to statements: their indentation, their place in a loop, and what they assign."""

import ast
from collections.abc import Iterator
from typing import Any

from ..sources import quoted
from .alteration import Alteration, Definition, altered, code_of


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
        case ast.Expr(ast.BinOp(ast.Name(name)) | ast.Compare(ast.Name(name)) as value):
            result = value.comparators[0] if isinstance(value, ast.Compare) else value
            new = ast.Assign([ast.Name(name, ast.Store())], result)
            advice = f"The line {quoted(node)} changes nothing. To set `{name}`, write `{name} =`."
            yield Alteration(node, new, "result thrown away", advice)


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
