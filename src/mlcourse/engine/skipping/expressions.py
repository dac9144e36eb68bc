"""Works out what an expression may give, and notes in the tracker what it does on the way."""

import ast
import builtins
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

from mlcourse import code
from mlcourse.engine.skipping.own_calls import Frame, OwnCalls
from mlcourse.engine.skipping.things import (
    NOTHING,
    SOME_STRING,
    Function,
    Library,
    Scope,
    Unfathomable,
    Value,
    Word,
    classes_of,
    items,
    parts,
    things,
)
from mlcourse.engine.skipping.tracker import Tracker

PAST_OUTPUT = re.compile(r"_{1,3}|_\d+|Out|_oh")
NAMING = re.compile(r"[\w.]{1,80}")
OF_IPYTHON = {
    "__builtins__": "builtins",
    "display": "IPython.display.display",
    "get_ipython": "builtins.get_ipython",
}


class ExpressionReader(ABC):
    """Each method `_Name`, `_Call` and so on reads that kind of node, in the current `scope`."""

    def __init__(self, tracker: Tracker, answers: tuple[str, ...]) -> None:
        self.tracker, self.scope = tracker, tracker.notebook.scope
        self.frame: Frame | None = None
        self.calls = OwnCalls(tracker, self._read_body, answers)

    def read(self, node: Any) -> Value:
        self.tracker.spend()
        return getattr(self, f"_{type(node).__name__}", self._any_node)(node) or NOTHING

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None:
        """Bind a name, or store into an object."""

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
        return value

    def _Name(self, node: ast.Name) -> Value:
        return self.load(node.id, self.scope)

    def _Constant(self, node: ast.Constant) -> Value:
        if node.value is None or (isinstance(node.value, str) and NAMING.fullmatch(node.value)):
            return frozenset([Word(str(node.value))])
        if not isinstance(node.value, str):
            return NOTHING
        if "@" in node.value:
            self.calls.library.named_in_queries.update(re.findall(r"@(\w+)", node.value))
        return SOME_STRING

    def _JoinedStr(self, node: ast.JoinedStr) -> Value:
        self._any_node(node)
        return SOME_STRING

    def _TemplateStr(self, node: ast.TemplateStr) -> Value:
        held = SOME_STRING.union(*map(self.read, node.values))
        return frozenset([self.tracker.new(node, held, container=True)])

    def _Interpolation(self, node: ast.Interpolation) -> Value:
        self.read(node.format_spec)
        return self.read(node.value)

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
                if is_all_variables(call):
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
            self.tracker.store(function, things(value))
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
                tracker.store(result, self.read(part))
            self.scope = outer
            return NOTHING

        with tracker.loop(inner):
            turn()
        if lazy:
            tracker.link(result, things(self.read(node.generators[0].iter)))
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


def is_all_variables(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("globals" | "locals" | "vars" | "dir"), []):
            return True
    return False
