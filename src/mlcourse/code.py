"""Questions about the Python in a cell, answered without running it."""

import ast
import functools
import re
import symtable
import threading
import warnings
from collections.abc import Iterable

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_TOP_LEVEL = re.compile(r"\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")
MOST_PIECES, LONGEST_RUN = 500, 5  # These bound the work on a cell that is mostly errors.
_WRAPPER = re.compile(r"\A(\s*)%%(time|timeit|capture|prun) *$", re.MULTILINE)  # Around code.
# Alone in a cell, these magics need no percent sign. Some of them are valid Python too.
_BARE_MAGIC = re.compile(
    r"\s*(cat|cd|conda|cp|env|load_ext|ls|matplotlib|mkdir|mv|pip|pwd|pylab|reset|rm|run|time"
    r"|timeit|who|whos)( +[^ =(\[,].*)?\s*"
)
_ONE_AT_A_TIME = threading.Lock()  # All threads share the warning filters.


@functools.lru_cache(maxsize=1024)
def _translate(source: str) -> tuple[str, ast.Module | None]:
    """Return the cell as plain Python, and its tree unless it has a syntax error."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        try:
            if (bare := _BARE_MAGIC.fullmatch(source)) and "=" not in (bare[2] or "")[:4]:
                source = "%" + source.strip()
            try:
                return source, ast.parse(source)
            except SyntaxError:  # Magics are rare, and IPython is slow to load and to find them.
                from IPython.core.inputtransformer2 import TransformerManager

                python = TransformerManager().transform_cell(source)
                return python, ast.parse(python)
        except SyntaxError, ValueError, RecursionError, MemoryError:
            return source, None


def _parse(source: str) -> tuple[str, ast.Module | None]:
    return _translate(unwrapped(source))


def unwrapped(source: str) -> str:
    """Return the cell with a blank line for a first line such as `%%time`."""
    return _WRAPPER.sub(r"\1", source)


def parse_as_run(source: str) -> ast.Module | None:
    """Return the tree that IPython runs, in which a cell under `%%time` is a single call."""
    return _translate(source)[1]


@functools.lru_cache(maxsize=1024)
def numbered_statements(source: str) -> tuple[str, ...]:
    """Return the text of each statement of `parse_as_run`. A broken cell counts as one."""
    python, tree = _translate(source)
    if tree is None:
        return (source,)
    lines = python.encode(errors="replace").splitlines(keepends=True)
    texts = []
    for node in tree.body:
        own = lines[node.lineno - 1 : node.end_lineno]
        own[-1] = own[-1][: node.end_col_offset]
        texts.append(b"".join(own)[node.col_offset :].decode(errors="replace"))
    return tuple(texts)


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
    return names_bound_by([tree] if (tree := parse(source)) else [])


def names_bound_by(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that the code binds in its own scope."""
    names: set[str] = set()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, Definition):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            pending += ast.iter_child_nodes(node)
    return names


@functools.lru_cache(maxsize=1024)
def words(source: str) -> frozenset[str]:
    """Return all that could be a name, in code, strings and comments alike."""
    return frozenset(re.findall(r"\w+", source))


def globals_read(source: str) -> set[str]:
    """Return the global names that plain Python code uses; none, if it does not compile."""
    names: set[str] = set()
    try:
        tables = [symtable.symtable(source, "<cell>", "exec")]
    except SyntaxError, ValueError, RecursionError:
        return names
    while tables:
        table = tables.pop()
        names |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        tables += table.get_children()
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
