"""Changes to expressions: operators, limits, axes and brackets."""

import ast
from collections.abc import Iterator
from typing import Any

from ..sources import called_name, quoted
from .alteration import NP, SMALL, Alteration, Definition, altered, code_of
from .calls import REDUCING

COMPARISONS = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.GtE, ast.NotEq),
    ast.Is: (ast.Eq,),
}


def of_operators(node: Any, definition: Definition) -> Iterator[Alteration]:
    def change(new: ast.AST, name: str, advice: str) -> Alteration:
        return Alteration(node, new, name, advice.replace("CODE", quoted(node)))

    inverse = "CODE inverts each entry by itself. You need the inverse of the matrix."
    match node:
        case ast.BinOp(base, ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(1))):
            yield change(code_of(NP + ".linalg.inv({})", base), "entries inverted", inverse)
        case ast.BinOp(ast.Constant(1), ast.Div(), base):
            yield change(code_of(NP + ".linalg.inv({})", base), "entries inverted", inverse)
        case ast.BinOp(base, ast.Pow(), ast.Name() as power):
            advice = "CODE takes the power of each entry. You need a power of the matrix."
            new = code_of(NP + ".linalg.matrix_power({}, {})", base, power)
            yield change(new, "power of each entry", advice)
        case ast.BinOp(ast.UnaryOp(ast.USub(), base), ast.Pow(), power):
            advice = "In CODE, the minus sign is inside the brackets, so the power removes it."
            yield change(code_of("-{} ** {}", base, power), "brackets", advice)
        case ast.BinOp(op=ast.BitXor()):
            new = code_of(ast.unparse(node).replace("^", "**"))
            yield change(new, "^ for a power", "In CODE, `^` is not a power. Write `**`.")
        case ast.BinOp(left, ast.Div(), ast.Constant(2)) if ast.unparse(left).endswith("** 1"):
            advice = "In CODE, Python takes the power 1, and then halves. Put `1 / 2` in brackets."
            yield change(code_of(f"{ast.unparse(left)[:-1]}0.5"), "brackets", advice)
        case ast.BinOp(left, ast.Sub(), right):
            new = altered(node, left=right, right=left)
            yield change(new, "wrong sign", "CODE has the wrong sign. Check its order.")
        case ast.BinOp(op=ast.FloorDiv()):
            yield change(
                altered(node, op=ast.Div()), "integers", "In CODE, `//` drops the fraction."
            )
        case ast.BinOp(left, ast.Mult()):
            advice = "In CODE, `*` multiplies entry by entry. A matrix product is `@`."
            yield change(altered(node, op=ast.MatMult()), "* for @", advice)
            if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Mult):
                both = altered(node, op=ast.MatMult(), left=altered(left, op=ast.MatMult()))
                yield change(both, "* for @", advice)
        case ast.BinOp(left, ast.MatMult(), right):
            advice = "In CODE, `@` sums over an axis. Entry by entry, the product is `*`."
            yield change(altered(node, op=ast.Mult()), "@ for *", advice)
            advice = "CODE is one number for two vectors. Their matrix is `np.outer`."
            new = code_of(f"{NP}.outer({SMALL}({{}}), {{}})", left, right)
            yield change(new, "inner for outer", advice)
            advice = "The order of a matrix product matters: check it in CODE."
            yield change(altered(node, left=right, right=left), "order of a product", advice)
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr() as op):
            other = ast.BitOr() if isinstance(op, ast.BitAnd) else ast.BitAnd()
            yield change(
                altered(node, op=other), "and for or", "Check CODE: `&` is both, `|` either."
            )
        case ast.BoolOp(op):
            word = ast.Or() if isinstance(op, ast.And) else ast.And()
            yield change(altered(node, op=word), "and for or", "Check CODE: both, or either?")
        case ast.Tuple([only], ast.Load()):
            yield change(only, "stray comma", "The comma at the end of CODE makes it a tuple.")
        case ast.Tuple([first, second]):
            advice = f"In {definition.place(node)}, {quoted(first)} and {quoted(second)}"
            new = altered(node, elts=[second, first])
            yield change(new, "wrong order", f"{advice} are in the wrong order.")
            for one, rest in ((first, second), (second, first)):
                if getattr(one, "value", None) == 1:
                    yield change(rest, "axis too many", "The 1 in CODE makes an axis too many.")
        case ast.Attribute(_, name, ast.Load()) if name in REDUCING | {"copy"}:
            advice = "CODE is the method itself. Call it, with round brackets."
            yield change(code_of("{}()", node), "not called", advice)


def of_limits(node: Any, _: Definition) -> Iterator[Alteration]:
    if isinstance(node, ast.Compare):
        for other in COMPARISONS.get(type(node.ops[0]), ()):
            advice = f"The comparison {quoted(node)} is not quite the one that you need."
            yield Alteration(
                node, altered(node, ops=[other(), *node.ops[1:]]), "comparison", advice
            )
    if (name := called_name(node)) in ("range", "arange", "linspace"):
        advice = f"{quoted(node)} is off by one. Write out its first and its last value."
        for limit in node.args[2:3] if name == "linspace" else node.args[:2]:
            for step in ("{} + 1", "{} - 1"):
                yield Alteration(limit, code_of(step, limit), "off by one", advice)


def of_positions(node: Any, _: Definition) -> Iterator[Alteration]:
    if isinstance(node, ast.Subscript):
        for index in getattr(node.slice, "elts", [node.slice]):
            ends = [index.lower, index.upper] if isinstance(index, ast.Slice) else [index]
            for end in filter(None, ends):
                advice = f"In {quoted(node)}, {quoted(end)} is off by one. Positions start at 0."
                for step in ("{} + 1", "{} - 1"):
                    yield Alteration(end, code_of(step, end), "off by one", advice)


def of_axes(node: Any, _: Definition) -> Iterator[Alteration]:
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice | ast.Tuple):
        advice = f"{quoted(node)} picks one entry. A range of entries takes a colon."
        for piece in (ast.Slice(upper=node.slice), ast.Slice(lower=node.slice)):
            yield Alteration(node, altered(node, slice=piece), "colon missing", advice)
    for data in node.args[:1] if called_name(node) in ("cov", "score_samples") else ():
        advice = f"{quoted(node.func)} takes {quoted(data)} the other way round: see `.T`."
        yield Alteration(data, code_of("{}.T", data), "transposed", advice)
    sides = [node.left, node.right] if isinstance(node, ast.BinOp) else []
    for side in (side for side in sides if not isinstance(side, ast.Constant | ast.BinOp)):
        advice = (
            f"In {quoted(node)}, the axes of {quoted(side)} do not line up with the other side."
        )
        if not isinstance(node.op, ast.MatMult):
            step = " It needs one more, at the end: see `np.newaxis`."
            yield Alteration(
                side, code_of(SMALL + "({})[..., None]", side), "axis missing", advice + step
            )
        yield Alteration(
            side, code_of("{}.T", side), "transposed", f"{advice} Its transpose would."
        )


def of_brackets(node: Any, _: Definition) -> Iterator[Alteration]:
    match node:
        case ast.Call(args=[ast.BinOp(inside) as whole]):
            new = altered(whole, left=altered(node, args=[inside]))
            advice = f"In {quoted(node)}, the last bracket closes too late."
            yield Alteration(node, new, "brackets", advice)
        case ast.BinOp(ast.Call(args=[inside]) as call):
            new = altered(call, args=[altered(node, left=inside)])
            advice = f"In {quoted(node)}, the bracket of `{called_name(call)}` closes too early."
            yield Alteration(node, new, "brackets", advice)
    if not isinstance(node, ast.BinOp):
        return
    left, right = node.left, node.right
    advice = f"Check the brackets in {quoted(node)}: Python works out {{}} first."
    # A larger exponent, or a larger integer under one, could take Python for ever.
    if isinstance(left, ast.BinOp) and not isinstance(node.op, ast.Pow):  # noqa: SIM102
        if not isinstance(left.op, ast.Pow) or isinstance(node.op, ast.Div):
            new = altered(left, right=altered(node, left=left.right))
            yield Alteration(node, new, "brackets", advice.replace("{}", quoted(left)))
    if isinstance(right, ast.BinOp) and not isinstance(node.op, ast.Pow):  # noqa: SIM102
        if not (isinstance(right.op, ast.Pow) and isinstance(right.left, ast.Constant)):
            new = altered(right, left=altered(node, right=right.left))
            yield Alteration(node, new, "brackets", advice.replace("{}", quoted(right)))
