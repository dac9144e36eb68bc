"""Works out the footprint of each top-level statement of a notebook, in order."""

import ast
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

from mlcourse import code
from mlcourse.engine.skipping import magics
from mlcourse.engine.skipping.accesses import AccessReader
from mlcourse.engine.skipping.imports import Importer, Sources
from mlcourse.engine.skipping.own_calls import CONSTRUCTORS
from mlcourse.engine.skipping.things import (
    NOTHING,
    Arguments,
    Class,
    Function,
    Library,
    Module,
    Scope,
    Unfathomable,
    Value,
    classes_of,
    items,
    parts,
    things,
)
from mlcourse.engine.skipping.tracker import Footprint, Tracker

# Classes that inherit from these are no more than data, so no library calls their methods.
PLAIN_BASES = ("builtins.", "typing.", "abc.", "enum.", "collections.")


class StatementReader(AccessReader):
    def __init__(self, sources: Sources, answers: tuple[str, ...]) -> None:
        # Our checker passes its own data to the answers, so they seldom share any with a cell.
        super().__init__(Tracker(coarse=sources.checked), answers)
        self.importer = Importer(self.tracker, sources, self.read_block)

    def footprint_of(self, action: Callable[[], object], certain: bool) -> Footprint:
        """Return what the action does. Unless it is `certain` to succeed, it replaces nothing."""
        tracker = self.tracker
        tracker.begin()
        while True:
            growth = tracker.growth
            with nullcontext() if certain and not tracker.round else tracker.maybe():
                action()
            with tracker.maybe():
                self.calls.settle()
            if growth == tracker.growth or not tracker.circular:
                return tracker.end()
            tracker.round += 1

    def read_top_level(self, node: ast.stmt, last: bool) -> None:
        if last and isinstance(node, ast.Expr):  # Its value goes into `_` and `Out`.
            self.tracker.mutate([self.tracker.outputs], self.read(node.value))
        else:
            self.read(node)

    def read_block(self, body: Iterable[ast.stmt], scope: Scope | None = None) -> None:
        outer, self.scope = self.scope, scope or self.scope
        for statement in body:
            self.read(statement)
        self.scope = outer

    def read_magic(self, node: ast.Call) -> Value | None:
        return magics.read(self, node)

    def bind(self, name: str, value: Value) -> None:
        self.tracker.bind(self.scope.home_of(name), name, value)

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.bind(name, value)
            case ast.Tuple(targets) | ast.List(targets):
                for part in targets:
                    self.assign(part, items(value))
            case ast.Starred(rest):
                self.assign(rest, frozenset([self.tracker.new(target, value, container=True)]))
            case ast.Subscript(owner, key):
                changed = self.read(owner)
                self.tracker.mutate(changed, value | self.read(key))
                self._patch_libraries(changed, value)
            case ast.Attribute(owner, name):
                self._patch_libraries(changed := self.read(owner), value)
                for thing in things(changed):
                    self._set_attribute(thing, name, value)

    def _set_attribute(self, thing: Any, name: str, value: Value) -> None:
        if isinstance(thing, Module):
            self.tracker.update(thing.scope, name, value)
        elif isinstance(thing, Function | Class):
            self.tracker.write(thing)
            self.tracker.store(thing, value)
            if isinstance(thing, Class):
                _add_methods(thing, name, value)
        else:
            self.tracker.mutate([thing], value)

    def _patch_libraries(self, owner: Value, value: Value) -> None:
        for library in (item for item in owner if isinstance(item, Library)):
            if library.path.startswith("matplotlib") and "rcParams" in library.path:
                self.tracker.write(self.tracker.style)
            elif not things(owner) or library.path.count(".") < 2:
                self.tracker.mutate([self.tracker.settings], value)

    def _Assign(self, node: ast.Assign) -> None:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(sources)) if len(targets) == len(
                sources
            ):
                if not any(isinstance(part, ast.Starred) for part in [*targets, *sources]):
                    for target, value in zip(targets, [*map(self.read, sources)], strict=True):
                        self.assign(target, value)
                    return
        value = self.read(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        self.read(node.annotation)
        if node.value:
            self.assign(node.target, self.read(node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        old, operand = self.read(node.target), self.read(node.value)
        self.tracker.mutate(
            old, items(operand) if isinstance(node.op, ast.Add | ast.BitOr) else NOTHING
        )
        self.assign(node.target, old | self.combine(node, old | operand))

    def _Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.read(target)
            with self.tracker.maybe():
                self.assign(target, NOTHING)

    def _Return(self, node: ast.Return) -> None:
        value = self.read(node.value)
        if self.frame:
            self.tracker.put(self.frame.returns, value)

    def _Raise(self, node: ast.Raise) -> None:
        self.read(node.cause)
        self.tracker.store(self.tracker.raised, self.read(node.exc))

    def _If(self, node: ast.If) -> None:
        match node.test:
            case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
                if self.scope.module is not self.tracker.notebook.scope:
                    return self.read_block(node.orelse)
        self.read(node.test)
        return self._each_maybe(node.body, node.orelse)

    def _each_maybe(self, *blocks: Iterable[ast.stmt]) -> None:
        for block in filter(None, blocks):
            with self.tracker.maybe():
                self.read_block(block)

    def _For(self, node: ast.For) -> None:
        with self.tracker.loop((node, self.scope)):
            for target, value in self.loop_values(node.target, node.iter):
                self.assign(target, value)
            self.read_block(node.body)
        self._each_maybe(node.orelse)

    def _While(self, node: ast.While) -> None:
        with self.tracker.loop((node, self.scope)):
            self.read(node.test)
            self.read_block(node.body)
        self._each_maybe(node.orelse)

    def _With(self, node: ast.With) -> None:
        library = self.calls.library
        outer = library.containing_warnings
        for item in node.items:
            manager = self.read(item.context_expr)
            self.tracker.mutate(manager)
            library.containing_warnings |= "catch_warnings(" in ast.unparse(item.context_expr)
            if item.optional_vars:
                self.assign(item.optional_vars, manager | parts(manager))
        self._each_maybe(node.body)  # A manager may swallow an exception.
        library.containing_warnings = outer

    def _Try(self, node: ast.Try) -> None:
        self._each_maybe(node.body + node.orelse)
        for handler in node.handlers:
            with self.tracker.maybe():
                self.read(handler.type)
                if handler.name:
                    error = self.tracker.new(handler, parts([self.tracker.raised]))
                    self.bind(handler.name, frozenset([error]))
                self.read_block(handler.body)
        self.read_block(node.finalbody)

    _TryStar = _Try
    _AsyncFor = _AsyncWith = AccessReader._Await

    def _Match(self, node: ast.Match) -> None:
        subject = self.read(node.subject)
        for case in node.cases:
            with self.tracker.maybe():
                self.read(case.pattern)
                for part in ast.walk(case.pattern):
                    if name := getattr(part, "name", None) or getattr(part, "rest", None):
                        self.bind(name, subject | parts(subject))
                self.read(case.guard)
                self.read_block(case.body)

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        parameters = [part for part in ast.walk(node.args) if isinstance(part, ast.arg)]
        for annotation in [node.returns, *(parameter.annotation for parameter in parameters)]:
            self.read(annotation)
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
            _add_methods(kind, name, value)
            functions = [item for item in value if isinstance(item, Function)]
            tracker.store(kind, value.difference(functions) | parts(functions))
        for statement in node.body:  # A setter takes the name of its property, and both count.
            if isinstance(statement, ast.FunctionDef) and statement.decorator_list:
                _add_methods(kind, statement.name, self._Lambda(statement))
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

    def _Import(self, node: ast.Import) -> None:
        for alias in node.names:
            whole, top = self.importer.module(alias.name), alias.name.partition(".")[0]
            self.bind(alias.asname or top, whole if alias.asname else self.importer.module(top))

    def _ImportFrom(self, node: ast.ImportFrom) -> None:
        name = self.importer.absolute(node, self.scope)
        module = self.importer.module(name)
        for alias in node.names:
            if alias.name == "*":
                self.importer.open_up(module, self.scope)
            else:
                self.importer.submodule(name, alias.name)
                [source] = module
                if isinstance(source, Library):
                    value: Value = frozenset([Library(f"{source.path}.{alias.name}")])
                else:
                    value = self.attribute(alias, module, alias.name)
                self.bind(alias.asname or alias.name, value)


def _add_methods(kind: Class, name: str, value: Value) -> None:
    for function in (item for item in value | parts(value) if isinstance(item, Function)):
        kind.methods.setdefault(name, set()).add(function)
        plain = function.has_decorator("staticmethod") or function.has_decorator("classmethod")
        decorated = getattr(function.node, "decorator_list", []) and not plain
        if decorated or (name.startswith("__") and name not in (*CONSTRUCTORS, "__call__")):
            kind.implicit.add(function)
