"""Questions about the Python in a cell, answered without running it."""

import ast
import functools
import re
import warnings

from IPython.core.inputtransformer2 import TransformerManager

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_TRANSFORMER = TransformerManager()
_TOP_LEVEL = re.compile(r"\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")
MOST_PIECES, LONGEST_RUN = 500, 5  # These bound the work on a cell that is mostly errors.
_WRAPPER = re.compile(r"\A\s*%%(time|timeit|capture|prun) *$", re.MULTILINE)  # Around plain code.


@functools.lru_cache(maxsize=1024)
def _parse(source: str) -> tuple[str, ast.Module | None]:
    """Return the cell as plain Python, and its tree unless it has a syntax error."""
    source = _WRAPPER.sub("", source)
    with warnings.catch_warnings(action="ignore"):
        try:
            try:
                return source, ast.parse(source)
            except SyntaxError:  # Magics are rare, and looking for them is slow.
                python = _TRANSFORMER.transform_cell(source)
                return python, ast.parse(python)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return source, None


def parse(source: str) -> ast.Module | None:
    return _parse(source)[1]


def statements(source: str) -> list[str]:
    """Return the cell's top-level statements as plain Python. A broken one stays as it is."""
    python, tree = _parse(source)
    if tree is None:
        return _around_errors(source)
    spans: list[list[int]] = []
    for node in tree.body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if spans and first <= spans[-1][1]:  # Joined by a semicolon.
            first = spans.pop()[0]
        spans.append([first, node.end_lineno or first])
    lines = python.split("\n")
    return ["\n".join(lines[first - 1 : last]) for first, last in spans]


def _around_errors(source: str) -> list[str]:
    """Split a cell that does not parse at its unindented lines, and join up the pieces that do."""
    pieces = _TOP_LEVEL.split(source.replace("\N{NO-BREAK SPACE}", " "))
    found: list[str] = []
    if len(pieces) > MOST_PIECES:
        return [source]
    while pieces:
        runs = ("\n".join(pieces[:n]) for n in range(1, min(len(pieces), LONGEST_RUN) + 1))
        count, text = next(((n, t) for n, t in enumerate(runs, 1) if parse(t)), (1, ""))
        found += statements(text) if text else [pieces[0]]
        pieces = pieces[count:]
    return found


def functions(source: str) -> list[str]:
    """Return the names that the cell defines with a top-level `def`, even if it has an error."""
    if "def" in source and (tree := parse(source)):
        return [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    return re.findall(r"^def +(\w+)", source, re.MULTILINE)


def is_stub(source: str) -> bool:
    """Return whether the code still raises NotImplementedError, and returns nothing."""
    if "NotImplementedError" not in source or not (tree := parse(source)):
        return False
    kinds = {type(node) for node in ast.walk(tree)}
    return ast.Raise in kinds and kinds.isdisjoint({ast.Return, ast.Yield})


def bound_names(source: str) -> set[str]:
    """Return the global names that the cell assigns, defines or imports."""
    names: set[str] = set()
    pending: list[ast.AST] = [tree] if (tree := parse(source)) else []
    while pending:
        node = pending.pop()
        if isinstance(node, Definition):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            pending += ast.iter_child_nodes(node)
    return names


def imported_modules(source: str) -> list[str]:
    """Return the modules that the code may import. `from a import b` gives both a and a.b."""
    modules: list[str] = []
    for node in ast.walk(parse(source) or ast.Pass()):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return modules
