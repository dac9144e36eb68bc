"""The statements that bind a name, or store into an object."""

import ast
from typing import Any

from mlcourse.engine.skipping.definitions import DefinitionReader, add_methods
from mlcourse.engine.skipping.things import (
    NOTHING,
    Class,
    Function,
    Library,
    Module,
    Unfathomable,
    Value,
    items,
    things,
)

WATCHED = ("value", "index", "options")  # Setting one on a widget calls its observers.


class AssignmentReader(DefinitionReader):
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
                if name in WATCHED and "import ipywidgets" in self.tracker.hidden.variables:
                    raise Unfathomable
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
                add_methods(thing, name, value)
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
        self.read_annotation(node.annotation)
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
