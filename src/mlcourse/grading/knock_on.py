"""Follow a failure to the names and files that it may have spoilt, by what the code mentions."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from mlcourse import code

FILE_NAME = re.compile(r"[\w-]+\.[A-Za-z]\w*")
FILLING_METHODS = {"append", "extend", "insert", "add", "update", "sort", "fit", "partial_fit"}
BINDING = re.compile(r"^(?:def|class) +(\w+)|^(\w+) *=", re.MULTILINE)


def products(sources: Iterable[str]) -> dict[str, set[str]]:
    """Return, for each name, those that the cells make directly from it."""
    made_from: dict[str, set[str]] = defaultdict(set)
    for text in (text for source in sources for text in code.statements(source)):
        for name in mentions(text):
            made_from[name] |= _names_set_by(text)
    return made_from


def spread(made_from: Mapping[str, set[str]], spoilt: frozenset[str]) -> set[str]:
    """Add what is made from spoilt names, directly or not."""
    found, pending = set(spoilt), list(spoilt)
    while pending:
        new = made_from.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found


def made_by(source: str) -> frozenset[str]:
    """Return the variables that the code sets or fills, and the files that it may write."""
    names = (name for text in code.statements(source) for name in _names_set_by(text))
    return frozenset([*names, *FILE_NAME.findall(" ".join(_strings(source)))])


@functools.lru_cache(maxsize=4096)
def mentions(source: str) -> set[str]:
    """Return the global names and modules that the code uses, and the names in its strings."""
    strings = " ".join(_strings(source))
    modules = {word for module in code.imported_modules(source) for word in module.split(".")}
    named = re.findall(r"\w+", strings) + FILE_NAME.findall(strings)
    return {*code.globals_read(source), *modules, *named}


@functools.lru_cache(maxsize=4096)
def _names_set_by(statement: str) -> set[str]:
    if (tree := code.parse(statement)) is None:  # Another version of Python may understand it.
        return {defined or assigned for defined, assigned in BINDING.findall(statement)}
    return code.bound_names(statement) | code.globals_read(statement) & set(_filled(tree))


def _filled(tree: ast.AST) -> Iterator[str]:
    """Yield the `x` of `x[0] = 1`, `x.y = 1` and `x.append(1)`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute | ast.Subscript) and (
            isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in FILLING_METHODS
        ):
            owner = node.value
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            if isinstance(owner, ast.Name) and owner.id not in ("np", "plt", "pd"):
                yield owner.id


def _strings(source: str) -> list[str]:
    """Return the code's strings, without docstrings."""
    nodes = list(ast.walk(code.parse(source) or ast.Pass()))
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    constants = (n for n in nodes if isinstance(n, ast.Constant) and id(n) not in docstrings)
    return [node.value for node in constants if isinstance(node.value, str)]
