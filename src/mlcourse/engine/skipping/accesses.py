"""The expressions that reach into an object: indexing, attributes and calls."""

import ast
from abc import abstractmethod
from collections.abc import Hashable

from mlcourse.engine.skipping import libraries
from mlcourse.engine.skipping.expressions import ExpressionReader, is_all_variables
from mlcourse.engine.skipping.libraries import Trait
from mlcourse.engine.skipping.things import (
    NOTHING,
    Arguments,
    Item,
    Library,
    Module,
    Unfathomable,
    Value,
    classes_of,
    items,
    parts,
    things,
    words,
)

INTO_FRAMES = {"__globals__", "f_globals", "f_locals", "f_back", "user_ns", "__closure__"}
LOADED_BY_OTHERS = {"matplotlib", "mpl_toolkits", "sklearn", "urllib", "unittest", "IPython"}
LONGEST_PATH = 6
# What `super()` may find in a list, a dict or `object`.
INHERITED = {*libraries.METHODS, "__setitem__", "__delitem__", "__setattr__", "__iadd__"}


class AccessReader(ExpressionReader):
    @abstractmethod
    def read_magic(self, node: ast.Call) -> Value | None:
        """Return the value of a call that IPython made of a magic, or None for any other."""

    def _Subscript(self, node: ast.Subscript) -> Value:
        if isinstance(node.slice, ast.Constant) and is_all_variables(node.value):
            return self.load(str(node.slice.value), self.scope)
        value, key = self.read(node.value), self.read(node.slice)
        if Library("sys.modules") in value:
            if words(key) != ["__main__"]:
                raise Unfathomable
            return frozenset([self.tracker.notebook])
        from_library = [item.path for item in value if isinstance(item, Library)]  # As `np.r_[:]`.
        if any(path.endswith("rcParams") for path in from_library):
            self.tracker.read([self.tracker.style])
        if from_library or isinstance(node.slice, ast.Slice):
            return items(value) | {self.tracker.new(node, items(value), container=not from_library)}
        return items(value)

    def _Attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(node, self.read(node.value), node.attr)

    def attribute(self, site: Hashable, owner: Value, name: str) -> Value:
        found = set(self._named_attribute(owner, name) | self.calls.bound(owner, name))
        objects = frozenset(thing for thing in things(owner) if not isinstance(thing, Module))
        if name in ("shape", "size", "ndim", "dtype") and not classes_of(objects):
            return frozenset(found)
        found |= objects | parts(objects) | (classes_of(objects) if name == "__class__" else set())
        acts = name in libraries.NAMES or libraries.METHODS.get(name) is Trait.CHANGES
        if objects and acts and not classes_of(objects) and name != "start":
            # It may be a method such as `history.append`, which someone will call.
            found.add(method := self.tracker.new_apart((site, name), objects))
            method.resume = lambda: self.calls.library.method(site, objects, name, Arguments())
            self.tracker.read([method])
        return frozenset(found)

    def _named_attribute(self, owner: Value, name: str) -> Value:
        """Return the attribute of those among the owners that are libraries and modules."""
        if name in INTO_FRAMES:
            raise Unfathomable
        found: set[Item] = set()
        for item in owner:
            if isinstance(item, Library):
                # It may be a part of the package, which some other import has loaded.
                loader = "*" if item.path in LOADED_BY_OTHERS else f"{item.path}.{name}"
                self.tracker.load(self.tracker.hidden, f"import {loader}")
                longer = item.path.count(".") < LONGEST_PATH
                found.add(Library(f"{item.path}.{name}") if longer else item)
            elif isinstance(item, Module):
                if name == "__dict__":
                    raise Unfathomable
                found |= self.load(name, item.scope)
        return frozenset(found)

    def _Call(self, node: ast.Call) -> Value:
        if (magic := self.read_magic(node)) is not None:
            return magic
        if is_all_variables(node):
            raise Unfathomable
        if isinstance(node.func, ast.Attribute):
            return self._method_call(node, self.read(node.func.value), node.func.attr)
        callee, arguments = self.read(node.func), self._arguments(node)
        if Library("builtins.super") in callee and self.frame:
            return frozenset(next(iter(self.frame.parameters.values()), NOTHING))
        if callee & {Library("builtins.getattr"), Library("builtins.hasattr")} and node.args[1:]:
            return self._getattr(node, arguments)
        return self.calls.call(node, callee, arguments)

    def _getattr(self, node: ast.Call, arguments: Arguments) -> Value:
        owner, key, *default = [*arguments.positional, NOTHING, NOTHING]
        if (names := words(key)) is None:
            if any(isinstance(item, Library | Module) for item in owner) or arguments.loose:
                raise Unfathomable
            names = ["append", *(name for kind in classes_of(owner) for name in kind.methods)]
        return NOTHING.union(*default, *(self.attribute(node, owner, name) for name in names))

    def _method_call(self, node: ast.Call, owner: Value, name: str) -> Value:
        arguments, callees = self._arguments(node), self._named_attribute(owner, name)
        rest: set[Item] = set()  # The owners for which the method is a library's.
        inherited = name in INHERITED and _is_super(node.func)
        for thing in things(owner):
            methods = self.calls.bound(frozenset([thing]), name)
            callees |= methods
            if not isinstance(thing, Module) and (
                not methods or inherited or self.tracker.world in parts([thing])
            ):
                rest.add(thing)
        result = self.calls.call(node, callees, arguments) if not rest else NOTHING
        if rest or not callees:
            with self.tracker.maybe():
                result |= self.calls.call(node, callees, arguments)
                result |= self.calls.library.method(node, frozenset(rest), name, arguments)
        return result

    def _arguments(self, node: ast.Call) -> Arguments:
        arguments, starred = Arguments(), False
        for argument in node.args:
            if starred := starred or isinstance(argument, ast.Starred):
                arguments.loose |= self.read(argument)
            else:
                arguments.positional.append(self.read(argument))
        for keyword in node.keywords:
            if keyword.arg:
                arguments.named[keyword.arg] = self.read(keyword.value)
            else:
                arguments.loose |= items(self.read(keyword.value))
                arguments.any_keyword = True
        return arguments


def _is_super(method: ast.expr) -> bool:
    match method:
        case ast.Attribute(ast.Call(ast.Name("super"))):
            return True
    return False
