"""Works out what an expression may give, and notes in the tracker what it does on the way."""

import ast
import builtins
import re
from collections.abc import Hashable
from typing import Any

from mlcourse import code
from mlcourse.engine.skipping import libraries
from mlcourse.engine.skipping.libraries import Trait
from mlcourse.engine.skipping.own_calls import Frame, OwnCalls
from mlcourse.engine.skipping.things import (
    NOTHING,
    SOME_STRING,
    Arguments,
    Function,
    Item,
    Library,
    Module,
    Scope,
    Unfathomable,
    Value,
    Word,
    classes_of,
    items,
    parts,
    things,
    words,
)
from mlcourse.engine.skipping.tracker import Tracker

PAST_OUTPUT = re.compile(r"_{1,3}|_\d+|Out|_oh")
NAMING = re.compile(r"[\w.]{1,80}|.*@.*", re.DOTALL)
INTO_FRAMES = {"__globals__", "f_globals", "f_locals", "f_back", "user_ns", "__closure__"}
OF_IPYTHON = {"display": "IPython.display.display", "get_ipython": "builtins.get_ipython"}
LONGEST_PATH = 6


class ExpressionReader:
    """Each method `_Name`, `_Call` and so on reads that kind of node, in the current `scope`."""

    def __init__(self, tracker: Tracker, answers: tuple[str, ...]) -> None:
        self.tracker, self.scope = tracker, tracker.notebook.scope
        self.frame: Frame | None = None
        self.calls = OwnCalls(tracker, self._read_body, answers)

    def read(self, node: Any) -> Value:
        self.tracker.spend()
        return getattr(self, f"_{type(node).__name__}", self._any_node)(node) or NOTHING

    def assign(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def read_magic(self, node: ast.Call) -> Value | None:
        raise NotImplementedError

    def _read_body(self, function: Function, frame: Frame) -> None:
        outer, self.scope, self.frame = (self.scope, self.frame), frame.scope, frame
        owner, self.tracker.owner = self.tracker.owner, self.tracker.coarse or frame
        if isinstance(function.node, ast.Lambda):
            self.tracker.put(frame.returns, self.read(function.node.body))
        else:
            for statement in function.node.body:
                self.read(statement)
        (self.scope, self.frame), self.tracker.owner = outer, owner

    def _any_node(self, node: ast.AST | None) -> None:
        for child in ast.iter_child_nodes(node) if node else ():
            self.read(child)

    def load(self, name: str, scope: Scope) -> Value:
        tracker, home = self.tracker, scope.home_of(name)
        value = tracker.load(home, name)
        if home.is_class and home.parent:
            return value | self.load(name, home.parent)
        if home is tracker.notebook.scope and PAST_OUTPUT.fullmatch(name):
            tracker.read([tracker.outputs])
            value |= parts([tracker.outputs]) | {tracker.outputs}
        if not home.parent:
            if home.stars:
                tracker.load(home, "*")
            if name not in home.variables:
                value |= {Library(f"{star}.{name}") for star in home.stars}
            built_in = hasattr(builtins, name) or name in OF_IPYTHON
            if built_in and (home, name) not in tracker.footprint.replaces:
                value |= {Library(OF_IPYTHON.get(name, f"builtins.{name}"))}
        for item in value:
            if isinstance(item, Library):
                tracker.load(tracker.hidden, f"import {item.path.partition('.')[0]}")
        return value

    def _Name(self, node: ast.Name) -> Value:
        return self.load(node.id, self.scope)

    def _Constant(self, node: ast.Constant) -> Value:
        if node.value is None or (isinstance(node.value, str) and NAMING.fullmatch(node.value)):
            return frozenset([Word(str(node.value))])
        return SOME_STRING if isinstance(node.value, str) else NOTHING

    def _JoinedStr(self, node: ast.JoinedStr) -> Value:
        self._any_node(node)
        literal = "".join(str(part.value) for part in node.values if isinstance(part, ast.Constant))
        return SOME_STRING | {Word("@")} if "@" in literal else SOME_STRING

    def _List(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        held = NOTHING.union(*map(self.read, node.elts))
        if isinstance(node, ast.Tuple) and not held:
            return NOTHING
        return frozenset([self.tracker.new(node, held, container=True)])

    _Tuple = _Set = _List

    def _Dict(self, node: ast.Dict) -> Value:
        held = NOTHING
        for key, value in zip(node.keys, node.values, strict=True):
            held |= self.read(key) | self.read(value) if key else items(self.read(value))
        return frozenset([self.tracker.new(node, held, container=True)])

    def _Starred(self, node: ast.Starred) -> Value:
        return items(self.read(node.value))

    def _BinOp(self, node: ast.BinOp) -> Value:
        return self.combine(node, self.read(node.left) | self.read(node.right))

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        return self.combine(node, self.read(node.operand))

    def _Compare(self, node: ast.Compare) -> Value:
        match node:
            case ast.Compare(ast.Constant(str(name)), [ast.In() | ast.NotIn()], [call]):
                if _is_all_variables(call):
                    self.load(name, self.scope)
                    return NOTHING
        operands = self.read(node.left)
        with self.tracker.maybe():
            return self.combine(node, operands.union(*map(self.read, node.comparators)))

    def combine(self, site: Hashable, operands: Value) -> Value:
        """Return the result of an operator. One of the notebook's own may return an operand."""
        text = SOME_STRING if any(type(item) is Word for item in operands) else NOTHING
        if not things(operands):
            return text
        instances = [thing for thing in things(operands) if classes_of([thing])]
        return text.union([self.tracker.new(site, parts(operands))], instances, parts(instances))

    def _BoolOp(self, node: ast.BoolOp) -> Value:
        first = self.read(node.values[0])
        with self.tracker.maybe():
            return first.union(*map(self.read, node.values[1:]))

    def _IfExp(self, node: ast.IfExp) -> Value:
        self.read(node.test)
        with self.tracker.maybe():
            value = self.read(node.body)
        with self.tracker.maybe():
            return value | self.read(node.orelse)

    def _NamedExpr(self, node: ast.NamedExpr) -> Value:
        self.assign(node.target, value := self.read(node.value))
        return value

    def _Lambda(self, node: Any) -> Value:
        scope = self.scope.parent if self.scope.is_class and self.scope.parent else self.scope
        scope.captured = True
        function = self.tracker.once((node, scope), lambda: Function(node=node, scope=scope))
        signature = node.args
        last = (signature.posonlyargs + signature.args)[::-1]
        pairs = [*zip(last, signature.defaults[::-1], strict=False)]
        for parameter, default in pairs + [
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
        ]:
            value = self.read(default) | function.defaults.get(parameter.arg, NOTHING)
            function.defaults[parameter.arg] = value
            self.tracker.put(function.holds, things(value))
        return frozenset([function])

    def _Yield(self, node: ast.Yield | ast.YieldFrom) -> Value:
        value = self.read(node.value)
        if self.frame:
            self.tracker.put(self.frame.returns, value if type(node) is ast.Yield else items(value))
        return NOTHING

    _YieldFrom = _Yield

    def _Await(self, node: ast.AST) -> None:
        raise Unfathomable

    def _ListComp(self, node: Any) -> Value:
        tracker, lazy = self.tracker, isinstance(node, ast.GeneratorExp)
        result = (tracker.new_apart if lazy else tracker.new)(node, container=True)
        own = frozenset(code.names_bound_by(loop.target for loop in node.generators))
        inner = tracker.once((node, self.scope), lambda: Scope(self.scope, own))
        first = self.loop_values(node.generators[0].target, node.generators[0].iter)

        def turn() -> Value:
            outer, self.scope = self.scope, inner
            for loop in node.generators:
                pairs = (
                    first
                    if loop is node.generators[0]
                    else self.loop_values(loop.target, loop.iter)
                )
                for target, value in pairs:
                    tracker.read(value)
                    self.assign(target, value)
                for condition in loop.ifs:
                    self.read(condition)
            for part in [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]:
                tracker.put(result.holds, self.read(part))
            self.scope = outer
            return NOTHING

        with tracker.loop(inner):
            turn()
        if lazy:
            tracker.put(result.behind, things(self.read(node.generators[0].iter)))
            result.resume = turn
        return frozenset([result])

    _SetComp = _DictComp = _GeneratorExp = _ListComp

    def loop_values(self, target: ast.expr, source: ast.expr) -> list[tuple[ast.expr, Value]]:
        """Return what a loop assigns. With `zip` and `enumerate`, the targets are kept apart."""
        match target, source:
            case ast.Tuple(targets), ast.Call(
                ast.Name("zip" | "enumerate" as name), sources, options
            ):
                plain = not any(isinstance(n, ast.Starred) for n in [*targets, *sources])
                if plain and self.read(source.func) == {Library(f"builtins.{name}")}:
                    for option in options:
                        self.read(option)
                    if name == "zip" and len(targets) == len(sources):
                        return [
                            p
                            for pair in zip(targets, sources, strict=True)
                            for p in self.loop_values(*pair)
                        ]
                    if name == "enumerate" and len(targets) == 2 and len(sources) == 1:
                        return [(targets[0], NOTHING), *self.loop_values(targets[1], sources[0])]
        return [(target, items(self.read(source)))]

    def _Subscript(self, node: ast.Subscript) -> Value:
        if isinstance(node.slice, ast.Constant) and _is_all_variables(node.value):
            return self.load(str(node.slice.value), self.scope)
        value, key = self.read(node.value), self.read(node.slice)
        if Library("sys.modules") in value:
            if words(key) != ["__main__"]:
                raise Unfathomable
            return frozenset([self.tracker.notebook])
        from_library = any(isinstance(item, Library) for item in value)  # As `np.r_[...]`.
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
        if _is_all_variables(node):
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
        for thing in things(owner):
            methods = self.calls.bound(frozenset([thing]), name)
            callees |= methods
            if not isinstance(thing, Module) and (not methods or self.tracker.world in thing.holds):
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
        return arguments


def _is_all_variables(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("globals" | "locals" | "vars" | "dir"), []):
            return True
    return False
