"""Cut a definition out of its module, along with the imports and helpers that it needs."""

import ast
import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from mlcourse import code
from mlcourse.errors import UsageError


@functools.cache
def _definitions(module: str) -> list[tuple[set[str], str]]:
    """Return each top-level statement with the names that it binds or goes on to build up."""
    found: list[tuple[set[str], str]] = []
    siblings: dict[str, set[str]] = {}  # Of each variable: all that were bound with it.
    latest: set[str] = set()
    for text in code.statements(module):
        match node := ast.parse(text).body[0]:
            case ast.Import(names=names):
                texts = [ast.unparse(ast.Import([alias])) for alias in names]
            case ast.ImportFrom(module=source, names=names):
                texts = [ast.unparse(ast.ImportFrom(source, [alias], 0)) for alias in names]
            case ast.FunctionDef() | ast.ClassDef():
                texts, latest = [_unregistered(text, node)], set()
            case ast.If() if "__name__" in ast.unparse(node.test):
                continue
            case _:
                bound = code.bound_names(text)
                # A call such as `plt.xlabel(...)` belongs to the variable that was made last.
                changed = [siblings.get(root, set() if bound else latest) for root in _roots(node)]
                found.append((bound.union(*changed), text))
                siblings |= dict.fromkeys(bound, bound)
                latest = bound or latest
                continue
        found += [(code.bound_names(each), each) for each in texts]
    return found


def _unregistered(text: str, node: ast.FunctionDef | ast.ClassDef) -> str:
    """Return a definition without the decorator that makes it a style or a mistake."""
    lines = text.split("\n")
    for decorator in reversed(node.decorator_list):
        called = decorator.func if isinstance(decorator, ast.Call) else decorator
        if isinstance(called, ast.Attribute) and called.attr in ("style", "mistake"):
            del lines[decorator.lineno - 1 : decorator.end_lineno]
    return "\n".join(lines)


def _roots(statement: ast.AST) -> set[str]:
    """Return the x of each `x[...] = ...`, `x.a = ...` and bare `x.method(...)` in a statement."""
    roots = set()
    for node in ast.walk(statement):
        stores = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        target: Any = node if stores else None
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        if isinstance(target, ast.Attribute | ast.Subscript):
            roots.update(re.findall(r"^\w+", ast.unparse(target)))
    return roots


def _needed_by(source: str, module: str, given: Collection[str]) -> list[str]:
    """Return the module's statements that the source relies on, in the module's order."""
    needed: set[str] = set()
    pending = [source]
    while pending:
        names = code.globals_read(pending.pop()).difference(given)
        new = {text for bound, text in _definitions(module) if bound & names} - needed
        needed |= new
        pending += new
    return [text for _, text in _definitions(module) if text in needed]


def definition(module: str, name: str) -> str:
    """Return the statement that defines a function or a class."""
    return [text for bound, text in _definitions(module) if name in bound][-1]


def _joined(statements: list[str]) -> str:
    blocks = ("def ", "class ", "@")
    spaced = (f"\n{text}\n" if text.startswith(blocks) else text for text in statements)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(spaced)).strip()


def _without_known(statements: list[str], notebook: Collection[str]) -> list[str]:
    known = {text for cell in notebook if code.parse(cell) for _, text in _definitions(cell)}
    return [text for text in statements if text not in known]


def whole_source(
    module: str, names: Collection[str], given: Collection[str], notebook: Collection[str] = ()
) -> str:
    """Return code that defines the names, given the `given` ones and the notebook's cells."""
    needed = _needed_by("\n".join(names), module, set(given).difference(names))
    return _joined(_without_known(needed, notebook))


def edited_source(
    source: str, module: str, given: Collection[str], edit: Callable[[str], str]
) -> str:
    """Return the source after an edit, with whatever else of the module it needs now."""
    source = edit(source)
    if not code.parse(source):
        raise UsageError(f"A slip makes code that is no Python. Correct its `new`:\n{source}")
    return _joined([*_needed_by(source, module, [*given, *code.bound_names(source)]), source])


def standalone_source(
    answer: Any, name: str, given: Collection[str], edit: Callable[[str], str] = str
) -> str:
    """Return code that defines a function or class under a new name, given the `given` names."""
    members = vars(answer).values() if isinstance(answer, type) else [inspect.unwrap(answer)]
    files = [Path(f.__code__.co_filename) for f in members if inspect.isfunction(f)]
    module = next((file.read_text(encoding="utf-8") for file in files if file.is_file()), "")
    if not any(getattr(answer, "__name__", "") in bound for bound, _ in _definitions(module)):
        raise UsageError("Write each style and mistake as a `def` or a `class` at the top level.")
    own = definition(module, answer.__name__)
    own = re.sub(
        rf"(?<![\w.]){answer.__name__}(?=\()|(?<=^class ){answer.__name__}\b", name, own, flags=re.M
    )
    source = _joined([*_needed_by(own, module, [*given, name]), own])
    return edited_source(source, module, given, edit)


def function_body(
    function: ast.FunctionDef,
    text: str,
    module: str,
    given: Collection[str],
    notebook: Collection[str],
) -> str:
    """Return the body of a function in `text`, after whatever the notebook lacks for it."""
    first = function.body[0]
    start = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
    body = textwrap.dedent("\n".join(text.split("\n")[start : function.end_lineno])).strip("\n")
    body = body or "pass"
    bare = f"def _({', '.join(parameters(function))}):\n{textwrap.indent(body, '    ')}"
    preamble = _joined(_without_known(_needed_by(bare, module, given), notebook))
    return f"{preamble}\n\n{body}".lstrip("\n")


def parameters(function: ast.FunctionDef) -> list[str]:
    return [arg.arg for arg in ast.walk(function.args) if isinstance(arg, ast.arg)]
