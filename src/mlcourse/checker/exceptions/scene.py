"""The failing line: which operation in it failed, on what values, and where those were made."""

import ast
import dis
import sys
from collections.abc import Collection, Iterator
from functools import cached_property
from types import ModuleType, TracebackType
from typing import Any

from ..sources import called_name, first_line, header, parsed, quoted, written_at
from .wording import Unknown, columns_of, described, shape_of

UNKNOWN = Unknown()
MOST_VALUES = 7
# Evaluating one of these again would give another value, or alter the student's data.
NOT_REPEATABLE = set(
    """pop popitem popleft next input open read readline append extend insert remove add update
    clear setdefault shuffle send write fit partial_fit""".split()
)
NODES: list[tuple[tuple[str, ...], Any]] = [  # What an instruction stands for, by its name.
    (("CALL", "PRECALL"), ast.Call),
    (("BINARY", "STORE_S", "DELETE_SUBSCR"), ast.Subscript | ast.BinOp | ast.AugAssign),
    (("COMPARE", "CONTAINS"), ast.Compare),
    (("UNARY_NEGATIVE", "UNARY_INVERT"), ast.UnaryOp),
    (("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"), ast.Attribute),
    (("LOAD",), ast.Name),
]


class Scene:
    """The last of the student's frames in a traceback. `steps` are all of them."""

    def __init__(self, error: BaseException, steps: list[TracebackType], given: Collection[str]):
        self.error, self.message, self.given, self._steps = error, str(error), given, steps
        self.step = steps[-1]
        self.frame = self.step.tb_frame
        self.file = self.frame.f_code.co_filename
        # Before Python 3.12 a comprehension has a frame of its own, inside the function's.
        inner = self.frame.f_code.co_name.endswith(("comp>", "expr>")) and self.caller
        self.locals: dict[str, Any] = (inner.locals if inner else {}) | dict(self.frame.f_locals)
        self.variables = self.frame.f_globals | self.locals
        self._known: dict[ast.AST, Any] = {}
        tree = parsed(self.file)
        self.parents = {child: up for up in ast.walk(tree) for child in ast.iter_child_nodes(up)}
        self.node, self.statement = self._failing(tree)  # No node if a loop or a test failed.
        self.function = self.around(self.statement, ast.FunctionDef) or tree

    @cached_property
    def caller(self) -> "Scene | None":
        """The student's line that led here, if there is one."""
        return Scene(self.error, self._steps[:-1], self.given) if self._steps[:-1] else None

    @property
    def is_given(self) -> bool:
        """Whether the failing statement came with the notebook."""
        return first_line(self.statement, self.file) in self.given

    def _failing(self, tree: ast.AST) -> tuple[Any, Any]:
        line = self.step.tb_lineno
        if sys.version_info < (3, 11):  # Its code objects know only the line.
            import executing

            found = executing.Source.executing(self.step).node
            same = (n for n in ast.walk(tree) if found and _is_same(n, found))
            return next(same, None), written_at(tree, line)
        run = (i for i in dis.get_instructions(self.frame.f_code) if i.offset <= self.step.tb_lasti)
        *_, instruction = run
        kind = next((k for starts, k in NODES if instruction.opname.startswith(starts)), ())
        at: Any = instruction.positions
        ending = [
            node
            for node in ast.walk(tree)
            if isinstance(node, kind)
            and (node.end_lineno, node.end_col_offset) == (at.end_lineno, at.end_col_offset)
            and (node.lineno, node.col_offset) <= (at.lineno, at.col_offset)
        ]
        return ending[-1] if ending else None, written_at(tree, line, at.col_offset)

    def around(self, node: ast.AST, kind: Any) -> Any:
        """Return the nearest node of that kind which holds this one, or None."""
        parent = self.parents.get(node)
        return parent if parent is None or isinstance(parent, kind) else self.around(parent, kind)

    def value(self, node: ast.AST) -> Any:
        """Return what a part of the failing line is worth, or UNKNOWN."""
        if node not in self._known:
            self._known[node] = UNKNOWN
            if all(map(self._is_repeatable, ast.walk(node))):
                try:
                    self._known[node] = eval(f"({ast.unparse(node)})", dict(self.variables))
                except Exception:
                    return UNKNOWN
        return self._known[node]

    def _is_repeatable(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            on_module = isinstance(node.func, ast.Attribute) and isinstance(
                self.value(node.func.value), ModuleType
            )
            return on_module or called_name(node) not in NOT_REPEATABLE
        return node is not self.node or isinstance(node, ast.Subscript | ast.Compare)

    def operands(self) -> list[ast.expr]:
        """Return the parts that the failing operation worked on."""
        match self.node:
            case ast.Call(args=args, keywords=keywords):
                return [*args, *(keyword.value for keyword in keywords)]
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                return [left, right]
            case ast.Compare(left, _, others):
                return [left, *others]
            case ast.Subscript(part) | ast.Attribute(part) | ast.UnaryOp(_, part):
                return [part]
        return []

    def assignments(self, name: str) -> Iterator[Any]:
        """Yield the statements of the function that set a variable."""
        for node in ast.walk(self.function):
            if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
                yield self.around(node, ast.stmt | ast.comprehension)

    def origin(self, node: ast.AST) -> Any:
        """Return the statement that gave a variable its value, if only one can have."""
        if not isinstance(node, ast.Name):
            return None
        loop = self.around(self.statement, ast.For | ast.While)
        repeated = set(ast.walk(loop)) if loop else set()
        setters = [
            setter
            for setter in self.assignments(node.id)
            if isinstance(setter, ast.comprehension)
            or setter.lineno < self.statement.lineno
            or setter in repeated
        ]
        if len(setters) > 1 and all(self.parents[s] is self.function for s in setters):
            return max(setters, key=lambda setter: setter.lineno)
        holding = [s for s in setters if isinstance(s, ast.For) and self.statement in ast.walk(s)]
        return (holding or setters)[0] if len(holding or setters) == 1 else None

    def made(self, node: ast.AST) -> str:
        """Return a sentence on where a variable's value comes from, or nothing."""
        while isinstance(node, ast.Subscript):
            node = node.value
        origin = self.origin(node)
        if origin is None or isinstance(origin, ast.comprehension):
            return ""
        line = first_line(origin, self.file)
        return "" if line in self.given else f" {quoted(node)} comes from `{line[:80]}`."

    def arrays_made(self, node: ast.AST) -> str:
        """Return where the first two arrays in an expression come from."""
        arrays = [part for part in ast.walk(node) if _is_name(part) and shape_of(self.value(part))]
        return "".join(list(dict.fromkeys(filter(None, map(self.made, arrays))))[:2])

    def fact(self, node: ast.AST) -> str:
        """Return words such as "`x` is an array of shape (3,)"."""
        return f"{quoted(node)} is {described(self.value(node))}"

    def values(self) -> str:
        """Return a line for each operand that failed, and for each variable on the line."""
        parts = (part for top in header(self.statement) for part in ast.walk(top))
        read = [p for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Load)]
        read.sort(key=lambda name: (name.lineno, name.col_offset))
        lines = {}
        for node in [*self.operands(), *read]:
            value = self.value(node)
            is_tool = callable(value) or isinstance(value, ModuleType)
            if value is not UNKNOWN and not is_tool and any(map(_is_name, ast.walk(node))):
                lines[quoted(node)[1:-1]] = described(value) + columns_of(value)
        return "\n".join([f"{code}: {words}" for code, words in lines.items()][:MOST_VALUES])


def _is_name(node: ast.AST) -> bool:
    return isinstance(node, ast.Name)


def _is_same(one: ast.AST, other: ast.AST) -> bool:
    place = ("__class__", "lineno", "col_offset", "end_lineno", "end_col_offset")
    return all(getattr(one, key, None) == getattr(other, key, None) for key in place)
