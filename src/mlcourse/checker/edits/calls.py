"""Changes to a call: its function, its arguments, and what is taken from its result."""

import ast
import builtins
from collections.abc import Iterator
from typing import Any

from ..sources import called_name, quoted
from .alteration import NP, Alteration, Definition, altered, code_of

MIXED_UP = [
    pair.split(":")
    for pair in """min:argmin max:argmax argmin:min argmax:max min:max max:min argmin:argmax
    argmax:argmin sum:mean mean:sum sum:prod prod:sum sum:cumsum cumsum:sum std:var var:std
    log10:log log2:log argsort:sort sort:argsort empty:zeros ones:zeros zeros:ones pdf:cdf cdf:pdf
    cdf:ppf ppf:cdf pdf:ppf pdf:logpdf logpdf:pdf dot:outer inner:outer keys:values values:keys
    any:all all:any score:score_samples extend:append append:extend size:count count:size e:exp
    abs:linalg.det norm:det inv:det det:inv trace:linalg.det arange:linspace len:sum exp:log
    log:exp sqrt:square square:sqrt unique:sort normal:uniform random:random_base2 upper:lower
    lstrip:strip rstrip:strip isna:notna reindex:set_index logical_or:logical_and
    intersect1d:logical_and dot:multiply multiply:dot invert:linalg.inv randn:rand
    sample:score_samples""".split()
]
REDUCING = {"sum", "mean", "average", "prod", "std", "var", "cumsum", "logsumexp", "softmax"}
REDUCING |= {"max", "min", "argmax", "argmin"}
DRAWING = {"uniform", "random", "normal", "randint", "integers", "choice", "binomial"}


def of_false_calls(node: Any, definition: Definition) -> Iterator[Alteration]:
    """Yield what round brackets may have stood for, after something that is no function."""
    if not isinstance(node, ast.Call):
        return
    before, name = node.func, called_name(node)
    if name in (*definition.variables, "norm", "multivariate_normal"):
        for method in ("pdf", "logpdf"):
            advice = f"{quoted(before)} is a distribution. You need its `.{method}`."
            new = altered(node, func=ast.Attribute(before, method, ast.Load()))
            yield Alteration(node, new, "object called", advice)
    if len(node.args) == 1 and name in (*definition.variables, "", "pi"):
        advice = f"In {quoted(node)}, you mean to pick entries: write square brackets."
        yield Alteration(node, ast.Subscript(before, node.args[0], ast.Load()), "brackets", advice)
        product = ast.BinOp(before, ast.Mult(), node.args[0])
        advice = f"In {quoted(node)}, you mean to multiply: write the `*`."
        yield Alteration(node, product, "missing *", advice)
        advice = f"In {quoted(node)}, {quoted(before)} holds the values already."
        yield Alteration(node, before, "not a function", advice)


def of_functions(node: Any, _: Definition) -> Iterator[Alteration]:
    if not isinstance(node, ast.Call):
        return
    name = called_name(node)
    for other in (new for old, new in MIXED_UP if old == name):
        on_owner = isinstance(node.func, ast.Attribute) and "." not in other
        new = altered(node.func, attr=other) if on_owner else code_of(f"{NP}.{other}")
        advice = f"In {quoted(node)}, `{name}` is not the function that you need."
        yield Alteration(node.func, new, "wrong function", f"{advice} What does it give?")
    match node.args:
        case [first, second, third] if name in ("dot", "matmul"):
            advice = f"{quoted(node)} multiplies only two, and overwrites the third. `@` can chain."
            new = code_of("{} @ {} @ {}", first, second, third)
            yield Alteration(node, new, "too many operands", advice)
        case [keys, values] if name == "dict":
            advice = f"{quoted(node)} takes one sequence of pairs, which `zip` makes."
            new = code_of("dict(zip({}, {}))", keys, values)
            yield Alteration(node, new, "zip missing", advice)
        case [ast.Call(args=[data]) as inner]:
            advice = f"In {quoted(node)}, `{name}` must come before `{called_name(inner)}`."
            new = altered(inner, args=[altered(node, args=[data])])
            yield Alteration(node, new, "order of steps", advice)


def of_options(node: Any, definition: Definition) -> Iterator[Alteration]:
    if not isinstance(node, ast.Call):
        return
    name, code = called_name(node), quoted(node)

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
    if name in DRAWING:
        for size in definition.unused:
            advice = f"{code} does not draw as many numbers as you need. See its `size`."
            yield Alteration(node, given("size", size), "wrong number of draws", advice)


def of_arguments(node: Any, _: Definition) -> Iterator[Alteration]:
    if not isinstance(node, ast.Call):
        return
    name, code, arguments = called_name(node), quoted(node), node.args
    for first in range(len(arguments) - 1) if name != "range" else ():
        one, other, *rest = arguments[first:]
        new = altered(node, args=[*arguments[:first], other, one, *rest])
        advice = f"In {code}, {quoted(one)} and {quoted(other)} are in the wrong order."
        yield Alteration(node, new, "arguments swapped", advice)
    keyword = "size" if name in DRAWING else "ddof" if name in ("std", "var") else ""
    if arguments and keyword:
        named = [*node.keywords, ast.keyword(keyword, arguments[-1])]
        advice = f"In {code}, {quoted(arguments[-1])} is not taken as the `{keyword}`. Name it."
        new = altered(node, args=arguments[:-1], keywords=named)
        yield Alteration(node, new, "keyword missing", advice)
    for option in node.keywords:
        without = altered(node, keywords=[other for other in node.keywords if other is not option])
        advice = f"In {code}, {quoted(option)} is at fault: your answer passes without it."
        yield Alteration(node, without, "wrong keyword", advice)
        advice = f"In {code}, `{option.arg}` is not the parameter for {quoted(option.value)}."
        new = altered(without, args=[*arguments, option.value])
        yield Alteration(node, new, "wrong keyword", advice)


def of_results(node: Any, definition: Definition) -> Iterator[Alteration]:
    """Yield the changes for a tuple that is used in place of one of its members."""
    is_helper = isinstance(getattr(node, "func", 0), ast.Name)
    is_helper = is_helper and called_name(node) not in (*vars(builtins), *definition.variables)
    is_shape = isinstance(node, ast.Attribute) and node.attr == "shape"
    is_whole = not isinstance(definition.parents.get(node), ast.Subscript)
    if is_whole and (is_helper or is_shape or called_name(node) in ("where", "nonzero")):
        advice = f"In {definition.place(node)}, you take all that {quoted(node)} gives."
        for pick in ("{}[0]", "{}[1]"):
            new = code_of(pick, node)
            yield Alteration(node, new, "index missing", f"{advice} You need one item of it.")
