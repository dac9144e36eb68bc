"""Changes to expressions: operators, calls, limits, axes and brackets."""

import ast
from collections.abc import Iterator
from typing import Any

from ..sources import quoted
from .alteration import NP, Alteration, Definition, altered, code_of

MIXED_UP = """min:argmin max:argmax argmin:min argmax:max min:max max:min argmin:argmax
    argmax:argmin sum:mean mean:sum sum:prod prod:sum sum:cumsum cumsum:sum std:var var:std
    log10:log log2:log argsort:sort sort:argsort empty:zeros ones:zeros zeros:ones pdf:cdf cdf:pdf
    cdf:ppf ppf:cdf pdf:logpdf logpdf:pdf dot:outer inner:outer keys:values values:keys any:all
    all:any score:score_samples extend:append append:extend size:count count:size""".split()
REDUCING = set("sum mean prod std var max min argmax argmin logsumexp softmax cumsum".split())
COMPARISONS = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.GtE, ast.NotEq),
    ast.Is: (ast.Eq,),
}


def of_operators(node: Any, _: Definition) -> Iterator[Alteration]:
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
            yield change(code_of(NP + ".outer({}, {})", left, right), "inner for outer", advice)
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
        case ast.Attribute(_, name, ast.Load()) if name in REDUCING | {"copy"}:
            advice = "CODE is the method itself. Call it, with round brackets."
            yield change(code_of("{}()", node), "not called", advice)


def of_calls(node: Any, _: Definition) -> Iterator[Alteration]:
    if not isinstance(node, ast.Call):
        return
    field = "attr" if isinstance(node.func, ast.Attribute) else "id"
    name, code = getattr(node.func, field, ""), quoted(node)

    def given(keyword: str, value: str) -> ast.Call:
        others = [other for other in node.keywords if other.arg != keyword]
        return altered(node, keywords=[*others, ast.keyword(keyword, code_of(value))])

    if name in REDUCING:
        for axis in ("0", "1", "None"):
            advice = f"{code} works along the wrong axis. Check its `axis`, and the shapes."
            yield Alteration(node, given("axis", axis), "wrong axis", advice)
        advice = f"{code} drops an axis, so what remains lines up wrongly. See `keepdims`."
        yield Alteration(node, given("keepdims", "True"), "axis lost", advice)
    if name in ("std", "var", "cov"):
        for ddof in "01":
            advice = f"{code} divides by the wrong one of N and N - 1. See its `ddof`."
            yield Alteration(node, given("ddof", ddof), "N or N - 1", advice)
    if name in ("array", "zeros", "ones", "full") or name.endswith("_like"):
        advice = f"{code} makes an array of integers, which drops the fractions that you store."
        yield Alteration(node, given("dtype", "float"), "integers", advice)
    for other in (pair.split(":")[1] for pair in MIXED_UP if pair.startswith(f"{name}:")):
        new = altered(node.func, attr=other) if field == "attr" else code_of(f"{NP}.{other}")
        advice = f"In {code}, `{name}` is not the function that you need. What does it give?"
        yield Alteration(node.func, new, "wrong function", advice)
    if len(node.args) > 1 and name != "range":
        new = altered(node, args=[node.args[1], node.args[0], *node.args[2:]])
        yield Alteration(
            node, new, "arguments swapped", f"Check the order of the arguments in {code}."
        )


def of_limits(node: Any, _: Definition) -> Iterator[Alteration]:
    if isinstance(node, ast.Compare):
        for other in COMPARISONS.get(type(node.ops[0]), ()):
            advice = f"The comparison {quoted(node)} is not quite the one that you need."
            yield Alteration(
                node, altered(node, ops=[other(), *node.ops[1:]]), "comparison", advice
            )
    name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    if name in ("range", "arange", "linspace"):
        advice = f"{quoted(node)} is off by one. Write out its first and its last value."
        for limit in node.args[2:3] if name == "linspace" else node.args[:2]:
            for step in ("{} + 1", "{} - 1"):
                yield Alteration(limit, code_of(step, limit), "off by one", advice)


def of_axes(node: Any, _: Definition) -> Iterator[Alteration]:
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice | ast.Tuple):
        advice = f"{quoted(node)} picks one entry. A range of entries takes a colon."
        for piece in (ast.Slice(upper=node.slice), ast.Slice(lower=node.slice)):
            yield Alteration(node, altered(node, slice=piece), "colon missing", advice)
    sides = [node.left, node.right] if isinstance(node, ast.BinOp) else []
    for side in (side for side in sides if not isinstance(side, ast.Constant | ast.BinOp)):
        advice = (
            f"In {quoted(node)}, the axes of {quoted(side)} do not line up with the other side."
        )
        if not isinstance(node.op, ast.MatMult):
            step = " It needs one more, at the end: see `np.newaxis`."
            yield Alteration(side, code_of("{}[..., None]", side), "axis missing", advice + step)
        yield Alteration(
            side, code_of("{}.T", side), "transposed", f"{advice} Its transpose would."
        )


def of_brackets(node: Any, _: Definition) -> Iterator[Alteration]:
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
