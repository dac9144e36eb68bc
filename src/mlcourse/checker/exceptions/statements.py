"""Loops, conditions, unpacking and asserts that fail, and values that are None or never called."""

import ast
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from ..calling import is_local
from ..kinds.base import Cause
from ..kinds.tables import is_table
from ..sources import called_name, header, quoted
from .scene import UNKNOWN, Scene
from .wording import counted, described, is_function, shape_of

IN_PLACE = set("sort append extend reverse shuffle update insert remove fill resize add".split())


def raised_on_purpose(scene: Scene) -> Iterator[Cause]:
    statement = scene.statement
    if isinstance(scene.error, RecursionError):
        advice = f"`{scene.frame.f_code.co_name}` is called again and again, and never returns."
        yield Cause("endless recursion", f"{advice} Does it call itself, with no case that ends?")
    asserts = isinstance(statement, ast.Assert) and isinstance(scene.error, AssertionError)
    if not (asserts or isinstance(statement, ast.Raise)) or scene.node:
        return
    test = statement.test if asserts else getattr(scene.around(statement, ast.If), "test", None)
    names = {n.id: n for n in ast.walk(test or statement) if isinstance(n, ast.Name)}
    data = [n for n in names.values() if n.id in scene.locals]
    facts = f" Here {', and '.join(map(scene.fact, data[:3]))}." if data else ""
    if scene.caller and isinstance(scene.caller.node, ast.Call):
        advice = f"{quoted(scene.caller.node.func)} refuses what your call"
        step = " The fault lies in what you pass: keep the assert." * scene.is_given
        yield Cause(
            "wrong value passed", f"{advice} {quoted(scene.caller.node)} gives.{facts}{step}"
        )
    if scene.is_given:
        made = "".join(map(scene.made, data))
        step = made or " Does your code above it change a value?"
        yield Cause("given assert fails", f"This line holds for the check's input.{facts}{step}")
    word = "assert" if asserts else "raise"
    advice = f"Your own `{word}` stops the function, on an input that the problem allows."
    yield Cause("own assert fails", f"{advice}{facts} Is its condition right, and what it tests?")


def not_a_value(scene: Scene) -> Iterator[Cause]:
    """Yield the cause if the failing operation was given None, or a function in place of data."""
    node, parts = scene.node, scene.operands() or _looped_or_unpacked(scene)
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
        parts = [*parts, scene.statement.value]
    if isinstance(node, ast.Subscript) and is_function(scene.value(node.slice)):
        parts = [node.slice]
    if isinstance(node, ast.Call):
        if scene.value(node.func) is None and ast.unparse(node.func).endswith(".newaxis"):
            return  # It is None by design.
        parts = [node.func, *parts] if scene.value(node.func) is None else parts
        parts = [inner for part in parts for inner in getattr(part, "elts", [part])]
        owner = getattr(node.func, "value", None)
        if owner and isinstance(scene.value(owner), type) and scene.made(owner):
            advice = f"{quoted(owner)} is the class itself, not an object of it.{scene.made(owner)}"
            yield Cause("not called", f"{advice} Make one, with round brackets.")
    for part in parts:
        value, code = scene.value(part), quoted(part)
        blamed = not isinstance(node, ast.Call) or _is_blamed(scene, value)
        made = "" if isinstance(part, ast.Subscript) else scene.made(part)
        if value is None and blamed and not isinstance(part, ast.Constant):
            yield Cause("None", f"{code} is None.{made}{_why_none(scene, part)}")
        if not (is_function(value) or isinstance(value, type)) or not blamed:
            continue
        if isinstance(node, ast.Attribute) and isinstance(value, type):
            continue
        on_owner = hasattr(getattr(value, "__self__", 0), getattr(node, "attr", ""))
        if on_owner and isinstance(part, ast.Attribute) and part.attr != "copy":
            advice = f"{code} is a method, with no `.{node.attr}`. The object before it has one."
            yield Cause("no such attribute", advice)
        kind = "class" if isinstance(value, type) else "function"
        if isinstance(node, ast.Subscript) and part is node.value and not scene.made(part):
            advice = f"{code} is a {kind}, so it takes round brackets, not square ones."
            yield Cause("brackets", advice)
        if isinstance(part, ast.Name) and part.id not in scene.locals:
            advice = f"{code} is a {kind} here, as your function has no variable of that name."
            yield Cause("not called", f"{advice} To call it, add round brackets and its arguments.")
        advice = f"{code} is the {kind} itself, not its result.{scene.made(part)}"
        yield Cause("not called", f"{advice} Call it, with round brackets.")


def _is_blamed(scene: Scene, value: Any) -> bool:
    """Return whether a call's error is about this argument, as some take None or a function."""
    if value is None:
        return "None" in scene.message or "dimension" in scene.message
    return type(value).__name__ in scene.message and not isinstance(value, type)


def _why_none(scene: Scene, node: ast.expr) -> str:
    call = getattr(scene.origin(node), "value", node)
    if isinstance(call, ast.Name):  # Several lines set it, of which one may be known to give None.
        sources = (getattr(setter, "value", call) for setter in scene.assignments(call.id))
        call = next((source for source in sources if called_name(source) in IN_PLACE), call)
    if not isinstance(call, ast.Call):
        return ""
    name = called_name(call)
    if is_local(scene.value(call.func)):
        return f" `{name}` gave nothing back: does it reach a `return`?"
    if name in IN_PLACE or any(keyword.arg == "inplace" for keyword in call.keywords):
        return f" `{name}` changes its data in place, and returns nothing."
    return {
        "get": " `get` gives None for a missing key, unless you pass it a default.",
        "seed": " `seed` returns nothing. A generator is made by `default_rng` or `RandomState`.",
        "print": " `print` shows a value, and returns nothing.",
    }.get(name, "")


def _bindings(scene: Scene) -> Iterator[tuple[ast.expr, ast.expr, bool]]:
    """Yield each target on the line, the code that feeds it, and whether that is looped over."""
    statement = scene.statement
    if isinstance(statement, ast.For):
        yield statement.target, statement.iter, True
    for node in (node for top in header(statement) for node in ast.walk(top)):
        if isinstance(node, ast.comprehension):
            yield node.target, node.iter, True
    if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Tuple | ast.List):
        yield statement.targets[0], statement.value, False


def _looped_or_unpacked(scene: Scene) -> list[ast.expr]:
    failed = scene.node is None and "iterable" in scene.message
    return [source for _, source, _ in _bindings(scene)] if failed else []


def unfit_for_statement(scene: Scene) -> Iterator[Cause]:
    if "truth value" in scene.message and not isinstance(scene.node, ast.Call):
        yield from _many_truths(scene)
    if isinstance(scene.error, TypeError) and "unhashable" in scene.message:
        for node in (node for top in header(scene.statement) for node in ast.walk(top)):
            keys = node.keys if isinstance(node, ast.Dict) else []
            for key in filter(None, node.elts if isinstance(node, ast.Set) else keys):
                if not isinstance(scene.value(key), Hashable):
                    advice = "Curly brackets make a set or a dict, whose keys are single values, "
                    yield Cause("unusable key", f"{advice}but {scene.fact(key)}.")
    if scene.node is not None:
        return
    for target, source, loops in _bindings(scene):
        value = scene.value(source)
        if "changed size" in scene.message and loops:
            advice = f"The loop adds to or removes from {quoted(source)} while it runs over it."
            yield Cause("changed in its loop", f"{advice} Loop over a copy, made with `list(...)`.")
        if loops and shape_of(value) == () and "itera" in scene.message:
            step = f" The numbers below it are `range({quoted(source)[1:-1]})`."
            advice = f"A loop needs a sequence, but {scene.fact(source)}.{scene.made(source)}"
            yield Cause("loop over a number", advice + step * isinstance(value, int | np.integer))
        if isinstance(target, ast.Tuple | ast.List) and "unpack" in scene.message:
            yield from _unpacking(scene, target, source, loops)


def _unpacking(scene: Scene, target: Any, source: ast.expr, loops: bool) -> Iterator[Cause]:
    value, wanted = scene.value(source), len(target.elts)
    if value is UNKNOWN:
        return
    start = f"{quoted(target)} takes {counted(wanted, 'value')}, but"
    if loops:
        item = next(iter(value))
        step = " To number the items, use `enumerate`; to pair up sequences, `zip`."
        if isinstance(value, dict) or is_table(value):
            step = " That loop gives the keys alone: see `.items()`, or a table's `.iterrows()`."
        if isinstance(source, ast.Call):
            step = ""
        advice = f"{start} the loop over {quoted(source)} gives {described(item)}.{step}"
        yield Cause("unpacking", advice)
    size = (
        counted(len(value), "value")
        if hasattr(value, "__iter__") and shape_of(value) != ()
        else "one value"
    )
    yield Cause("unpacking", f"{start} {scene.fact(source)}: {size}.{scene.made(source)}")


def _many_truths(scene: Scene) -> Iterator[Cause]:
    def many(node: ast.expr) -> bool:
        value = scene.value(node)
        return is_table(value) or (isinstance(value, np.ndarray) and value.size != 1)

    nodes: list[Any] = [node for top in header(scene.statement) for node in ast.walk(top)]
    tests = [n.test for n in [scene.statement, *nodes] if hasattr(n, "test")]
    tests += [test for n in nodes if isinstance(n, ast.comprehension) for test in n.ifs]
    for node in nodes:
        joins = isinstance(node, ast.BoolOp) and node not in tests
        if joins and (side := next(filter(many, node.values[:-1]), None)):
            word, sign = ("and", "&") if isinstance(node.op, ast.And) else ("or", "|")
            advice = f"`{word}` needs one True or False, but {scene.fact(side)}."
            step = f"it is `{sign}`, with each side in brackets."
            if np.asarray(scene.value(side)).dtype != bool:
                yield Cause("and on arrays", advice)
            yield Cause("and on arrays", f"{advice} Entry by entry, {step}")
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not) and many(node.operand):
            advice = f"`not` needs one True or False, but {scene.fact(node.operand)}."
            step = "To flip each entry, use `~`. To see whether it is empty, use `len`."
            yield Cause("not on an array", f"{advice} {step}")
        if isinstance(node, ast.Compare) and node.ops[1:] and any(map(many, header(node))):
            signs = (getattr(side, "op", None) for side in node.comparators)
            if any(isinstance(sign, ast.BitAnd | ast.BitOr) for sign in signs):
                advice = "`&` and `|` act before `<` and `==`. Put each comparison in brackets."
                yield Cause("brackets around &", advice)
            advice = f"{quoted(node)} chains comparisons, which works only for single numbers."
            yield Cause("chained comparison", f"{advice} Write two, in brackets, with `&`.")
    tests += [side for test in tests if isinstance(test, ast.BoolOp) for side in test.values]
    for test in filter(many, tests):
        advice = f"A condition needs one True or False, but {scene.fact(test)}."
        yield Cause("array as a condition", advice + scene.arrays_made(test))
