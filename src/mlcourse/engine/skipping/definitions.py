"""The statements that define a function or a class."""

import ast
from collections.abc import Iterable

from mlcourse import code
from mlcourse.engine.skipping.accesses import AccessReader
from mlcourse.engine.skipping.own_calls import CONSTRUCTORS
from mlcourse.engine.skipping.things import (
    NOTHING,
    Arguments,
    Class,
    Function,
    Library,
    Scope,
    Unfathomable,
    Value,
    classes_of,
    parts,
    things,
)

# Classes that inherit from these are no more than data, so no library calls their methods.
PLAIN_BASES = ("builtins.", "typing.", "abc.", "enum.", "collections.")


class DefinitionReader(AccessReader):
    def read_block(self, body: Iterable[ast.stmt], scope: Scope | None = None) -> None:
        outer, self.scope = self.scope, scope or self.scope
        for statement in body:
            self.read(statement)
        self.scope = outer

    def bind(self, name: str, value: Value) -> None:
        self.tracker.bind(home := self.scope.home_of(name), name, value)
        if (home, name) in self.tracker.annotating:
            self.tracker.write(self.tracker.settings)

    def read_annotation(self, node: ast.AST | None) -> Value:
        """Python evaluates one only when asked to, so all later values of its names count."""
        for part in ast.walk(node) if node else ():
            if isinstance(part, ast.Name):
                self.tracker.annotating.add((self.scope.home_of(part.id), part.id))
        return self.read(node)

    def _TypeAlias(self, node: ast.TypeAlias) -> None:
        self.bind(
            node.name.id, frozenset([self.tracker.new(node, self.read_annotation(node.value))])
        )

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        parameters = [part for part in ast.walk(node.args) if isinstance(part, ast.arg)]
        for annotation in [node.returns, *(parameter.annotation for parameter in parameters)]:
            self.read_annotation(annotation)
        self._define(node, self._Lambda(node))

    _AsyncFunctionDef = _FunctionDef

    def _ClassDef(self, node: ast.ClassDef) -> None:
        tracker, kind = self.tracker, self.tracker.once((node, self.scope), Class)
        bases = NOTHING.union(*map(self.read, node.bases + [k.value for k in node.keywords]))
        tracker.link(kind, things(bases))
        paths = [base.path for base in bases if isinstance(base, Library)]
        kind.foreign = any(not path.startswith(PLAIN_BASES) for path in paths)
        own = frozenset(code.names_bound_by(node.body))
        body = tracker.once((kind, "body"), lambda: Scope(self.scope, own, is_class=True))
        self.read_block(node.body, body)
        for name, value in body.variables.items():
            add_methods(kind, name, value)
            functions = [item for item in value if isinstance(item, Function)]
            tracker.store(kind, value.difference(functions) | parts(functions))
        for statement in node.body:  # A setter takes the name of its property, and both count.
            if isinstance(statement, ast.FunctionDef) and statement.decorator_list:
                add_methods(kind, statement.name, self._Lambda(statement))
        if "__del__" in kind.methods:  # It may be called at any time.
            raise Unfathomable
        self._tell_bases(node, kind)
        self._define(node, frozenset([kind]))

    def _tell_bases(self, node: ast.ClassDef, kind: Class) -> None:
        """A class knows its subclasses, and it or its metaclass may act on each new one."""
        ancestors = classes_of([kind])
        self.tracker.write(*ancestors)
        hooks = {hook for base in ancestors for hook in base.methods.get("__init_subclass__", ())}
        self.calls.call(node, frozenset(hooks), Arguments([frozenset([kind])]))
        if any(k.arg == "metaclass" and things(self.read(k.value)) for k in node.keywords):
            raise Unfathomable

    def _define(self, node: ast.FunctionDef | ast.ClassDef, value: Value) -> None:
        for decorator in reversed(node.decorator_list):
            if not (
                isinstance(decorator, ast.Attribute) and decorator.attr in ("setter", "deleter")
            ):
                value = self.calls.call(
                    (decorator, "applied"), self.read(decorator), Arguments([value])
                )
        self.bind(node.name, value)


def add_methods(kind: Class, name: str, value: Value) -> None:
    for function in (item for item in value | parts(value) if isinstance(item, Function)):
        kind.methods.setdefault(name, set()).add(function)
        plain = function.has_decorator("staticmethod") or function.has_decorator("classmethod")
        decorated = getattr(function.node, "decorator_list", []) and not plain
        if decorated or (name.startswith("__") and name not in (*CONSTRUCTORS, "__call__")):
            kind.implicit.add(function)
