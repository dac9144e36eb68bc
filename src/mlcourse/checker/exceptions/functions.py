"""A call that fails: what the function expects, and what it was given."""

import ast
import builtins
import inspect
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from ..calling import is_local
from ..kinds.base import Cause
from ..kinds.tables import is_table
from ..sources import called_name, quoted
from .scene import UNKNOWN, Scene
from .wording import alike, counted, described, either, is_number, listed, public, shape_of

DOCUMENTED = re.compile(r"^\s*(\w+(?:, \w+)*) : (.*shape \(.*)$", re.MULTILINE)
KEYWORDS = {"n": "size", "shape": "size", "size": "shape", "mean": "loc", "mu": "loc"}
KEYWORDS |= {
    "std": "scale",
    "sigma": "scale",
    "dim": "axis",
    "columns": "subset",
    "seed": "random_state",
}


def misused_function(scene: Scene) -> Iterator[Cause]:
    """Blame the call, and not the function, where the arguments break what it documents."""
    if scene.caller and not isinstance(scene.error, RecursionError):
        yield from misused_function(scene.caller)
    if not isinstance(call := scene.node, ast.Call) or not scene.step.tb_next:
        return
    function = scene.value(call.func)
    if not (passed := bound(function, call)):
        return
    sizes: dict[str, tuple[int, str]] = {}
    for name, shapes in _documented_shapes(function).items():
        if name not in passed or (shape := shape_of(scene.value(passed[name]))) is None:
            continue
        fitting = [axes for text, axes in shapes.items() if len(axes) == len(shape)]
        start = f"{quoted(call.func)} takes `{name}` of shape {' or '.join(shapes)}"
        found = f"{start}, but {scene.fact(passed[name])}"
        if not fitting:
            keep = " The fault lies in what you pass: keep its asserts." * is_local(function)
            yield Cause("wrong shape passed", f"{found}.{scene.made(passed[name])}{keep}")
        for axis, size in zip(fitting[0], shape, strict=True):
            known, first = sizes.setdefault(axis, (size, name))
            if known != size and axis.isidentifier():
                advice = f"{quoted(call.func)} needs the same {axis} in `{first}` and `{name}`, but"
                advice += f" {scene.fact(passed[first])}, and {scene.fact(passed[name])}."
                yield Cause("wrong shape passed", advice)


def _documented_shapes(function: Any) -> dict[str, dict[str, list[str]]]:
    """Return each parameter's allowed shapes from a NumPy-style docstring, with their axes."""
    text = (inspect.getdoc(function) or "").partition("\nReturns\n")[0]
    return {
        name: {shape: re.findall(r"[^(), ][^(),]*", shape) for shape in shapes}
        for names, line in DOCUMENTED.findall(text)
        if (shapes := re.findall(r"\([^()]*\)", line.partition("shape")[2])) and "..." not in line
        if not re.search(r"\b(or|of) (float|int|scalar|None)\b(?!,? shape)|^(float|int)\b", line)
        for name in names.split(", ")
    }


def bound(function: Any, call: ast.Call) -> dict[str, Any]:
    """Return the code that each parameter was given, if that can be told."""
    if not any(isinstance(argument, ast.Starred) for argument in call.args):
        with suppress(TypeError, ValueError):
            named = {str(keyword.arg): keyword.value for keyword in call.keywords}
            return inspect.signature(function).bind(*call.args, **named).arguments
    return {}


def not_a_function(scene: Scene) -> Iterator[Cause]:
    call = scene.node
    if not isinstance(call, ast.Call) or callable(value := scene.value(call.func)):
        return
    if value is UNKNOWN:
        return
    name = called_name(call)
    start = f"{scene.fact(call.func)}, and round brackets after it try to call it."
    if isinstance(call.func, ast.Constant):
        start = f"{quoted(call)} tries to call a number."
    hidden = vars(builtins).get(name) or scene.frame.f_globals.get(name)
    if isinstance(call.func, ast.Name) and callable(hidden):
        advice = f"{scene.fact(call.func)}, which hides the function of that name."
        yield Cause("function hidden", f"{advice} Rename the variable.{scene.made(call.func)}")
    elif isinstance(value, ModuleType):
        yield Cause("module called", f"{start} Name one of its functions, after a dot.")
    elif not call.args and not call.keywords:
        yield Cause("not a function", f"{start} Leave them out.")
    elif is_number(value):
        yield Cause("missing *", f"{start} A product needs its `*`, even before a bracket.")
    elif isinstance(value, np.ndarray | list | tuple | dict | str) or is_table(value):
        step = "Picking entries takes square brackets"
        step += ", and a product its `*`." if isinstance(value, np.ndarray) else "."
        yield Cause("data called", f"{start} {step}")
    elif hasattr(scene.value(getattr(call.func, "value", call.func)), f"set_{name}"):
        yield Cause("not a function", f"{start} If you want to set it, that is `.set_{name}`.")
    elif hasattr(value, "__getitem__"):
        yield Cause("brackets", f"{start} If you want to pick from it, use square brackets.")
    else:
        methods = [m for m in public(value) if callable(getattr(type(value), m, None))]
        some = f": it has {listed(methods, '`{}`', 20)}" if len(methods) <= 20 else ""
        yield Cause("object called", f"{start} Call one of its methods after a dot{some}.")


def wrong_arguments(scene: Scene) -> Iterator[Cause]:
    call = scene.node
    if not isinstance(scene.error, TypeError | AttributeError) or not isinstance(call, ast.Call):
        return
    function, code = scene.value(call.func), quoted(call.func)
    usage = usage_of(function, call)
    unknown = (k.arg for k in call.keywords if k.arg and f"'{k.arg}'" in scene.message)
    if "keyword" in scene.message and (keyword := next(unknown, "")):
        documented = re.findall(r"\b(\w+)(?==| : )", f"{usage} {function.__doc__}")
        near = [KEYWORDS[keyword]] if KEYWORDS.get(keyword) in documented else []
        near = near or alike(keyword, dict.fromkeys(documented), 0.75)
        near = near or [name for name in documented if name.endswith(keyword)][:1]
        meant = f" Did you mean {either(near)}?" if near else ""
        yield Cause("unknown keyword", f"{code} has no argument `{keyword}`.{meant}{usage}")
    passed: list[Any] = []
    for argument in call.args:
        passed += scene.value(argument.value) if isinstance(argument, ast.Starred) else [argument]
    if re.search(r"argument|takes|operands", scene.message) and not _is_deep(scene):
        with suppress(ValueError):
            signature = inspect.signature(function)
            try:
                signature.bind(*passed, **{str(k.arg): k for k in call.keywords})
            except TypeError as error:
                given = counted(len(passed) + len(call.keywords), "argument")
                # Python names the last parameter as missing, though it may be any of them.
                why = "is too few" if "missing" in str(error) else f"does not fit: {error}"
                advice = f"You give {code} {given}, which {why}.{usage}"
                if inspect.ismethod(function) and is_local(function.__func__):
                    first = function.__func__.__code__.co_varnames[:1]
                    advice += " A method's `def` must start with `self`." * (first != ("self",))
                yield Cause("wrong number of arguments", advice)


def _is_deep(scene: Scene) -> bool:
    inner = scene.step.tb_next
    return bool(inner and inner.tb_next and inner.tb_next.tb_next)


def usage_of(function: Any, call: ast.Call) -> str:
    """Return a sentence with the function's first parameters, from itself or its docstring."""
    name = called_name(call)
    try:
        parameters = [
            str(p.replace(default=p.empty, annotation=p.empty))
            + "=..." * (p.default is not p.empty)
            for p in inspect.signature(function).parameters.values()
        ]
    except (TypeError, ValueError):
        found = re.search(rf"\b{name}\((.*?)\)", (function.__doc__ or "")[:200])
        parameters = found[1].split(", ") if found and found[1] else []
    parameters = [] if parameters[:1] == ["*args"] else parameters
    return f" It is called as `{name}({listed(parameters, '{}', 7)})`." if parameters else ""


def refused_call(scene: Scene) -> Iterator[Cause]:
    """Say what a function was given, by parameter, when no more is known of why it failed."""
    call = scene.node
    if not isinstance(call, ast.Call) or (function := scene.value(call.func)) is UNKNOWN:
        return
    named = {id(code): name for name, code in bound(function, call).items()}
    given = [
        described(scene.value(code)) + (f" as `{named[id(code)]}`" if id(code) in named else "")
        for code in scene.operands()[:4]
    ]
    if given:
        advice = f"{quoted(call.func)} cannot work with what you give it: {'; '.join(given)}."
        made = next(filter(None, map(scene.made, scene.operands())), "")
        yield Cause("", f"{advice}{usage_of(function, call)}{made}")
    elif owner := getattr(call.func, "value", None):
        yield Cause("", f"{quoted(call)} fails, and {scene.fact(owner)}.{scene.made(owner)}")


def changed_def(error: BaseException, given: Collection[str]) -> Iterator[Cause]:
    """Yield the cause when a case's own call does not fit the student's `def`."""
    refusing = re.match(r"(?:[\w<>]+\.)*(\w+)\(\) (takes|missing|got) ", str(error))
    if isinstance(error, TypeError) and refusing:
        lines = [line for line in given if line.startswith(f"def {refusing[1]}(")]
        step = f"It must be `{lines[0]}`" if len(lines) == 1 else "Compare it with the problem."
        advice = f"Your `def` line of `{refusing[1]}` does not fit the check's call. {step}"
        yield Cause("def changed", advice)
