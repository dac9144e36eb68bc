"""Works out the footprint of each top-level statement of a notebook, in order."""

import ast
from collections.abc import Callable, Iterable
from contextlib import nullcontext

from mlcourse.engine.skipping import magics
from mlcourse.engine.skipping.assignments import AssignmentReader
from mlcourse.engine.skipping.imports import Importer, Sources
from mlcourse.engine.skipping.things import (
    Library,
    Unfathomable,
    Value,
    parts,
    things,
)
from mlcourse.engine.skipping.tracker import Footprint, Tracker


class StatementReader(AssignmentReader):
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

    def read_magic(self, node: ast.Call) -> Value | None:
        return magics.read(self, node)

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
    _AsyncFor = _AsyncWith = AssignmentReader._Await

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

    def _Import(self, node: ast.Import) -> None:
        for alias in node.names:
            whole, top = self.importer.module(alias.name), alias.name.partition(".")[0]
            _refuse_if_put_off(node, whole)
            self.bind(alias.asname or top, whole if alias.asname else self.importer.module(top))

    def _ImportFrom(self, node: ast.ImportFrom) -> None:
        name = self.importer.absolute(node, self.scope)
        _refuse_if_put_off(node, module := self.importer.module(name))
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


def _refuse_if_put_off(node: ast.Import | ast.ImportFrom, module: Value) -> None:
    """After a `lazy import`, of Python 3.15, a module beside the notebook may run at any time."""
    if getattr(node, "is_lazy", False) and things(module):
        raise Unfathomable
