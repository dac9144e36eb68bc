"""Cut a function out of its module, along with the imports and helpers that it needs."""

import ast
import functools
import re
import symtable
import textwrap
from collections.abc import Callable, Collection
from pathlib import Path

from mlcourse import code


@functools.cache
def _definitions(module: str) -> list[tuple[set[str], str]]:
    """Return each top-level statement with the names it binds: one import each, no registering."""
    found = []
    for text in code.statements(module):
        match ast.parse(text).body[0]:
            case ast.Import(names=names):
                found += [ast.unparse(ast.Import([alias])) for alias in names]
            case ast.ImportFrom(module=source, names=names):
                found += [ast.unparse(ast.ImportFrom(source, [alias], 0)) for alias in names]
            case ast.FunctionDef(lineno=line) if text.startswith("@TASK"):
                found.append(text.split("\n", line - 1)[-1])
            case _:
                found.append(text)
    return [(code.bound_names(text), text) for text in found]


def _globals_read(source: str) -> set[str]:
    names: set[str] = set()
    tables = [symtable.symtable(source, "<excerpt>", "exec")]
    while tables:
        table = tables.pop()
        names |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        tables += table.get_children()
    return names


def _needed_by(source: str, module: str, given: Collection[str]) -> list[str]:
    """Return the module's statements that the source relies on, in the module's order."""
    needed: set[str] = set()
    pending = [source]
    while pending:
        names = _globals_read(pending.pop()).difference(given)
        new = {text for bound, text in _definitions(module) if bound & names} - needed
        needed |= new
        pending += new
    return [text for _, text in _definitions(module) if text in needed]


def _definition(module: str, name: str) -> str:
    return [text for bound, text in _definitions(module) if name in bound][-1]


def _joined(statements: list[str]) -> str:
    spaced = (f"\n{text}\n" if text.startswith(("def ", "@")) else text for text in statements)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(spaced)).strip()


def standalone_source(
    function: Callable, name: str, given: Collection[str], edit: Callable[[str], str] = str
) -> str:
    """Return code that defines the function under a new name, given only the `given` names."""
    module = Path(function.__code__.co_filename).read_text(encoding="utf-8")
    own = _definition(module, function.__name__)
    own = re.sub(rf"(?<![\w.]){function.__name__}\(", f"{name}(", own)
    source = edit(_joined([*_needed_by(own, module, [*given, name]), own]))
    return _joined([*_needed_by(source, module, [*given, *code.bound_names(source)]), source])


def solution_body(module: str, name: str, given: Collection[str], notebook: Collection[str]) -> str:
    """Return a function's body without its docstring, after whatever the notebook lacks for it."""
    own = _definition(module, name)
    node = ast.parse(own).body[0]
    assert isinstance(node, ast.FunctionDef)
    first = node.body[0]
    start = first.end_lineno if ast.get_docstring(node) else first.lineno - 1
    body = textwrap.dedent("\n".join(own.split("\n")[start:])).strip("\n")
    parameters = ", ".join(arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg))
    bare = f"def {name}({parameters}):\n{textwrap.indent(body, '    ')}"
    known = {text for cell in notebook if code.parse(cell) for _, text in _definitions(cell)}
    preamble = _joined([text for text in _needed_by(bare, module, given) if text not in known])
    return f"{preamble}\n\n{body}".lstrip("\n")
