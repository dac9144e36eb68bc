"""What a call does when it goes into the notebook's own functions and classes."""

import ast
import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from mlcourse import code
from mlcourse.engine.skipping.libraries import Trait
from mlcourse.engine.skipping.library_calls import LibraryCalls
from mlcourse.engine.skipping.things import (
    NOTHING,
    Arguments,
    BoundMethod,
    Class,
    Function,
    Item,
    Library,
    Scope,
    Thing,
    Value,
    Word,
    classes_of,
    parts,
    reach,
    things,
)
from mlcourse.engine.skipping.tracker import Tracker

CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
CHECKS = "checks"  # The start of the path of everything in our checker.
SOME_ANSWER = "an answer"  # Shows that a check depends on the student, whoever that will be.
ONLY_PRINT = {f"{CHECKS}.{name}" for name in ("hint", "self_check", "show_setup", "stand_in")}


@dataclass(eq=False)
class Frame:
    """All the calls of one function within one top-level statement."""

    scope: Scope
    parameters: dict[str, set[Item]] = field(default_factory=dict)
    returns: set[Item] = field(default_factory=set)
    running: bool = False
    read_in: tuple = ()  # The circumstances in which its body was last read.


class OwnCalls:
    def __init__(
        self,
        tracker: Tracker,
        read_body: Callable[[Function, Frame], None],
        answers: tuple[str, ...],
    ) -> None:
        self.tracker, self._read_body, self._answers = tracker, read_body, answers
        self.library = LibraryCalls(self)
        self._calling_back: set[Hashable] = set()

    def call(self, site: Hashable, callee: Value, arguments: Arguments) -> Value:
        if len(callee) == 1:
            return self._call(site, next(iter(callee)), arguments)
        result = NOTHING
        for item in callee:
            with self.tracker.maybe():
                result |= self._call(site, item, arguments)
        return result

    def call_again(self, site: Hashable, callee: Value, arguments: Arguments) -> Value:
        """Call any number of times, as a library does with a function that it is given."""
        result: set[Item] = set()
        if callee and site not in self._calling_back:
            self._calling_back.add(site)
            with self.tracker.loop(site):
                result.update(self.call(site, callee, arguments))
            self._calling_back.remove(site)
        return frozenset(result)

    def _call(self, site: Hashable, callee: Item, arguments: Arguments) -> Value:
        self.tracker.spend()
        match callee:
            case Function():
                return self._enter(callee, arguments)
            case BoundMethod():
                shifted = [frozenset(callee.receivers), *arguments.positional]
                return self._enter(
                    callee.function, Arguments(shifted, arguments.named, arguments.loose)
                )
            case Class():
                return self._construct(site, callee, arguments)
            case Library(path) if path.startswith(f"{CHECKS}."):
                return NOTHING if path in ONLY_PRINT else self._check(site, arguments)
            case Library(path):
                return self.library.function(site, path, arguments)
            case Thing() if methods := self.bound(frozenset([callee]), "__call__"):
                return self.call(site, methods, arguments)
            case Thing():  # A wrapper, or a method that was taken off its object.
                unknown = self.tracker.world in parts([callee])
                traits = Trait.UNKNOWN if unknown else Trait.CHANGES
                return self.library.apply(site, traits, frozenset([callee]), arguments)
        return NOTHING

    def bound(self, receiver: Value, name: str) -> Value:
        """Return the methods of that name which the receiver has from the notebook's classes."""
        found: set[Item] = set()
        for thing in things(receiver):
            is_class = isinstance(thing, Class)
            kinds = classes_of([thing]) | ({thing} if isinstance(thing, Class) else set())
            for function in (f for kind in kinds for f in kind.methods.get(name, ())):
                of_class = function.has_decorator("classmethod")
                if function.has_decorator("staticmethod") or (is_class and not of_class):
                    found.add(function)
                else:
                    make = functools.partial(BoundMethod, function=function)
                    found.add(method := self.tracker.once((thing, function), make))
                    self.tracker.store(method, receivers := kinds if of_class else [thing])
                    self.tracker.put(method.receivers, receivers)
        return frozenset(found)

    def exercise(self, site: Hashable, value: Value) -> None:
        """Use an answer in every way that a test from outside may, with arguments of its own."""
        self.tracker.read(value)
        theirs = self.tracker.new_apart(site)
        returned = self.library.call_back(site, value | {theirs})
        self.tracker.store(theirs, returned | {theirs})

    def settle(self) -> None:
        """Follow up what merely reading an object can set off."""
        tracker = self.tracker
        if patched := parts([tracker.settings]):  # Any code may use what was put into a library.
            tracker.read(patched)
            tracker.mutate(patched)
            self.library.call_back("patched", patched)
        done: set[Thing] = set()
        while waiting := reach(tracker.touched) - done:
            done |= waiting
            for thing in (thing for thing in waiting if not isinstance(thing, Class)):
                given = thing.resume() if thing.resume else NOTHING
                for function in (f for kind in classes_of([thing]) for f in kind.implicit):
                    others = frozenset(t for t in done if not isinstance(t, Function | Class))
                    arguments = Arguments([frozenset([thing])], loose=others - tracker.shared)
                    given |= self._enter(function, arguments)
                    tracker.circular = True
                    if function.has_decorator("cached_property"):
                        tracker.write(thing)
                tracker.circular |= bool(thing.resume)
                tracker.store(thing, given)

    def _check(self, site: Hashable, arguments: Arguments) -> Value:
        """Our checker calls the answer that it is told to, or else all of them."""
        self.tracker.load(self.tracker.notebook.scope, SOME_ANSWER)
        named = {item.text for item in arguments.all if isinstance(item, Word)}
        for name in named.intersection(self._answers) or self._answers:
            self.exercise((site, name), self.tracker.load(self.tracker.notebook.scope, name))
        return NOTHING

    def _construct(self, site: Hashable, kind: Class, arguments: Arguments) -> Value:
        instance = self.tracker.new_apart((site, kind), arguments.all)
        self.tracker.link(instance, [kind])
        value: Value = frozenset([instance])
        self.tracker.read(made := value)  # Even without a name, it may meet an operator.
        if kind.holds or kind.behind:  # A dataclass calls the factories of its fields.
            factories = frozenset(item for item in parts([kind]) if not isinstance(item, Class))
            self.tracker.store(instance, self.library.call_back((site, "fields"), factories))
        for name in CONSTRUCTORS:
            made |= self.call(site, self.bound(value, name), arguments)
        if any(base.foreign for base in classes_of(value)):
            made |= self.library.apply(site, Trait.UNKNOWN, value, arguments)
        return made

    def _enter(self, function: Function, arguments: Arguments) -> Value:
        tracker = self.tracker
        own, declared_global, generates = _facts(function.node)
        frame = tracker.once(function, lambda: Frame(Scope(function.scope, own, declared_global)))
        for name, value in self._match(function, arguments).items():
            tracker.put(frame.parameters.setdefault(name, set()), value)
        tracker.read([function])

        def run() -> Value:
            known = sum(map(len, frame.parameters.values()))
            circumstances = (tracker.round, known, tracker.rebound)
            if frame.running or frame.read_in == circumstances:
                tracker.circular = True  # The next round sees what it does with all that is new.
                return frozenset(frame.returns)
            frame.running, frame.read_in = True, circumstances
            with tracker.maybe():  # It may return early.
                for name, value in frame.parameters.items():
                    tracker.bind(frame.scope, name, frozenset(value))
                    tracker.read(value)
                self._read_body(function, frame)
            frame.running = False
            return frozenset(frame.returns)

        if not generates:
            return run()
        generator = tracker.new_apart((function, "generator"), run(), container=True)
        generator.resume = run
        return frozenset([generator])

    def _match(self, function: Function, arguments: Arguments) -> dict[str, Value]:
        """Return what each parameter may be."""
        signature = function.node.args
        order = [parameter.arg for parameter in signature.posonlyargs + signature.args]
        given = dict(zip(order, arguments.positional, strict=False)) | arguments.named
        matched = {
            name: given[name]
            if name in given
            else arguments.loose | function.defaults.get(name, NOTHING)
            for name in order + [parameter.arg for parameter in signature.kwonlyargs]
        }
        spare = [value for name, value in arguments.named.items() if name not in matched]
        rest = arguments.loose.union(*arguments.positional[len(order) :], *spare)
        for collector in filter(None, (signature.vararg, signature.kwarg)):
            matched[collector.arg] = frozenset(
                [self.tracker.new_apart(collector, rest, container=True)]
            )
        return matched


@functools.lru_cache(maxsize=4096)
def _facts(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda,
) -> tuple[frozenset[str], frozenset[str], bool]:
    """Return a function's local names, those that it declares global, and whether it yields."""
    body = node.body if isinstance(node.body, list) else [node.body]
    inside: list[ast.AST] = []
    pending: list[ast.AST] = list(body)
    while pending:
        inside.append(part := pending.pop())
        if not isinstance(part, code.Definition | ast.Lambda):
            pending += ast.iter_child_nodes(part)
    declared = {name for part in inside if isinstance(part, ast.Global) for name in part.names}
    outer = {name for part in inside if isinstance(part, ast.Nonlocal) for name in part.names}
    parameters = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
    own = (parameters | code.names_bound_by(body)) - declared - outer
    yields = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in inside)
    return frozenset(own), frozenset(declared), yields or isinstance(node, ast.AsyncFunctionDef)
